/* The releases and options for which tests/full/device_ir.bats shows that equal probes mean equal
 * PTX. Any other is compiled in full. */
#include "support/arena.h"
#include "toolchains/tool.h"

static const char *const cicc_options[] = {
    /* the front end's, whose whole effect is in the IR, the stubs and the diagnostics */
    "--c++[0-9][0-9]", "--gnu_version=*", "--static-host-stub", "--device-hidden-visibility",
    "--display_error_number", "--orig_src_*_name", "--allow_managed", "--*_file_name",
    "--gen_module_id_file", "--frandom-seed", "--extended-lambda", "--relaxed_constexpr",
    "--promote_warnings", "--diag_*", "-w", "-tused",
    /* the back end's, which are the same for the PTX that is reused */
    "--device-c", "-arch", "-m64", "--no-version-ident", "-ftz=[01]", "-prec_div=[01]",
    "-prec_sqrt=[01]", "-fmad=[01]", "-fast-math", "--gen_div_approx_ftz", "-o",
    /* values */
    "[!-]*", NULL};

/* clang-format off */
static const char *const clang_untested_options[] = {
    "-emit-*", "-debug-info-kind=*", "-fopenmp*", "-R*", "-opt-record*", "-fprofile*",
    "-fsanitize*", "-fpass-plugin*", "-load", "-*postop*", "-fembed-*", "-fmodule*",
    "-include-pch", "-*warning-suppression-mappings*", NULL};

static const struct {
    const char *tool;
    unsigned releases[8];        /* CUDA 12.1 is 1201 */
    const char *const *options;  /* the only ones allowed, or NULL for any */
    const char *const *excluded;
} tested[] = {
    {"cicc", {1201, 1300}, cicc_options, NULL},
    {"clang", {18, 19, 22}, NULL, clang_untested_options},
};
/* clang-format on */

bool tool_probe_is_tested(const struct step *step, unsigned release)
{
    for (size_t i = 0; i < COUNT_OF(tested); i++) {
        bool holds = false;
        for (const unsigned *known = tested[i].releases; *known != 0; known++)
            holds |= *known == release && text_equal(tested[i].tool, step->tool);
        for (size_t j = 1; holds && tested[i].options != NULL && j < step->argv.count; j++)
            holds = text_matches_any(step->argv.items[j], tested[i].options);
        if (holds)
            return !step_has_argument(step, tested[i].excluded);
    }
    return false;
}
