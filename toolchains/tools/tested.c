/* The options for which tests/full/device_ir.bats shows that equal probes mean equal PTX, and the
 * releases on which the tests cover all the shortcuts. */
#include "support/arena.h"
#include "toolchains/tool.h"

static const char *const cicc_options[] = {
    /* the front end's, whose whole effect is in the IR, the stubs and the diagnostics */
    "--c++[0-9][0-9]", "--gnu_version=*", "--static-host-stub", "--device-hidden-visibility",
    "--display_error_number", "--orig_src_*_name", "--allow_managed", "--*_file_name",
    "--gen_module_id_file", "--frandom-seed", "--extended-lambda", "--relaxed_constexpr",
    "--promote_warnings", "--diag_*", "-w", "-tused",
    /* the back end's, which are the same for the PTX that is reused */
    "--simt-only", "--device-c", "-arch", "-m64", "--no-version-ident", "-ftz=[01]",
    "-prec_div=[01]", "-prec_sqrt=[01]", "-fmad=[01]", "-fast-math", "--gen_div_approx_ftz", "-o",
    "-generate-line-info",
    /* values */
    "[!-]*", NULL};

/* clang-format off */
static const char *const clang_untested_options[] = {
    "-emit-*", "-debug-info-kind=*", "-fopenmp*", "-R*", "-opt-record*", "-fprofile*",
    "-fsanitize*", "-fpass-plugin*", "-load", "-*postop*", "-fembed-*", "-fmodule*",
    "-include-pch", "-*warning-suppression-mappings*", NULL};

static const struct {
    const char *tool;
    const char *const *options;  /* the only ones allowed, or NULL for any */
    const char *const *excluded;
} probed[] = {
    {"cicc", cicc_options, NULL},
    {"clang", NULL, clang_untested_options},
};

static const struct {
    const char *tool;
    unsigned releases[8];
} tested[] = {
    {"cicc", {1201, 1300}},
    {"cudafe++", {1201, 1300}},
    {"gcc", {12}},
    {"clang", {18, 19, 22}},
};
/* clang-format on */

bool tool_suits_probe(const struct step *step)
{
    for (size_t i = 0; i < COUNT_OF(probed); i++) {
        bool holds = text_equal(probed[i].tool, step->tool);
        for (size_t j = 1; holds && probed[i].options != NULL && j < step->argv.count; j++)
            holds = text_matches_any(step->argv.items[j], probed[i].options);
        if (holds)
            return !step_has_argument(step, probed[i].excluded);
    }
    return false;
}

bool tool_is_tested(const struct plan *plan, const struct step *step)
{
    const bool is_host =
        step->kind == STEP_PREPROCESS || (step->kind == STEP_HOST_COMPILE && !step->reads_source);
    const unsigned release = is_host ? plan->host_release : plan->release;
    for (size_t i = 0; i < COUNT_OF(tested); i++)
        for (const unsigned *known = tested[i].releases; *known != 0; known++)
            if (*known == release && text_equal(tested[i].tool, is_host ? "gcc" : step->tool))
                return true;
    return false;
}
