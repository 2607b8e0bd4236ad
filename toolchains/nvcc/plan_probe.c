/* With -lto, cicc stops before its optimiser, and still writes its stubs and its front end's
 * diagnostics. Neither its IR nor its C rendering of the device code is a sound key alone: the IR
 * has lost branches to __builtin_unreachable, and the C lacks attributes such as __maxnreg__. That
 * the two together decide the PTX is shown by tests/full/device_ir.bats, for the releases and
 * options here. */
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

#include <string.h>

#define DEVICE_C_OPTION "--gen_device_file_name"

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
        tested = text_matches_any(step->argv.items[i], tested_options);
    return tested;
}

/* A local variable's name holds the number of its line in the whole translation unit. */
static bool read_device_c_and_ir(const struct step *probe, struct buffer *text)
{
    static const char local[] = "__cuda_local_var_";
    struct buffer whole = {0};
    if (!file_read(nvcc_step_value(probe, DEVICE_C_OPTION), FILE_READ_LIMIT, &whole))
        return false;
    const char *rest = whole.data;
    for (const char *found = NULL; (found = strstr(rest, local)) != NULL;) {
        found += strlen(local);
        buffer_append(text, rest, (size_t)(found - rest));
        rest = found + strspn(found, "0123456789");
    }
    buffer_append(text, rest, whole.size - (size_t)(rest - whole.data) + 1);
    return file_read(probe->probed_output, FILE_READ_LIMIT, text);
}

/* For -ptx and -cubin nvcc does not ask for it, and cicc writes it only along with the other two.
 */
static void ask_for_device_c(struct step *step)
{
    static const char *const files[][2] = {
        {DEVICE_C_OPTION, ".gpu"}, {"--gen_c_file_name", ".c"}, {"--stub_file_name", ".stub.c"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_with_suffix(step->inputs.items[0], files[i][1]);
        step_add_output(step, path, NULL)->discarded = true;
        strvec_insert(&step->probe_argv, 1, files[i][0]);
        strvec_insert(&step->probe_argv, 2, path);
    }
}

void nvcc_plan_probes(struct plan *plan, unsigned version)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
        const char *output = nvcc_step_value(step, "-o");
        if (step->kind != STEP_DEVICE_COMPILE || step->inputs.count == 0 || output == NULL ||
            !path_is_within(output, plan_folder(plan)) || !is_tested(step, version))
            continue;
        step->probed_output = output;
        step->flatten_input = nvcc_flatten_lines;
        step->read_probe = read_device_c_and_ir;
        step->probe_argv = strvec_copy(&step->argv);
        if (nvcc_step_value(step, DEVICE_C_OPTION) == NULL)
            ask_for_device_c(step);
        /* At -O0 the front end writes other IR than it does for the optimiser. */
        strvec_push(&step->probe_argv, "-lto");
        strvec_push(&step->probe_argv, "-O1");
    }
}
