/* With -lto -O0, cicc stops at unoptimised IR, and still writes its stubs and its front end's
 * diagnostics. That equal IR means equal PTX is shown by tests/full/device_ir.bats, for just the
 * releases and options listed here. */
#include "arena.h"
#include "nvcc_plan.h"

static const unsigned tested_versions[] = {1201, 1300};

static const char *const tested_options[] = {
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

static bool is_tested(const struct step *step, unsigned version)
{
    bool tested = false;
    for (size_t i = 0; i < COUNT_OF(tested_versions); i++)
        tested |= tested_versions[i] == version;
    for (size_t i = 1; tested && i < step->argv.count; i++)
        tested = nvcc_word_matches(step->argv.items[i], tested_options);
    return tested;
}

void nvcc_plan_probes(struct plan *plan, unsigned version)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->count; step++) {

        if (step->kind != STEP_DEVICE_COMPILE || !is_tested(step, version))
            continue;
        step->probed_output = nvcc_step_value(step, "-o");
        step->flatten_input = nvcc_flatten_lines;
        step->probe_argv = strvec_copy(&step->argv);
        strvec_push(&step->probe_argv, "-lto");
        strvec_push(&step->probe_argv, "-O0");
    }
}
