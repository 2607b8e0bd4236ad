/* What nvcc would say, for build systems that take cudacc for it while another compiler works. */
#include "support/path.h"
#include "toolchains/nvcc/nvcc.h"
#include "toolchains/translation.h"

#include <stdlib.h>
#include <string.h>

const char *nvcc_banner(const struct backend *backend)
{
    struct toolkit_info info = {.banner = "\n"};
    if (backend->toolkit != NULL)
        info = toolkit_info(backend->toolkit, backend->cache_dir);
    /* Meson takes the version from after the last V, so nothing may follow. */
    return text_format("nvcc: NVIDIA (R) Cuda compiler driver%s", info.banner);
}

/* CMake finds the link by looking for the text of LIBRARIES in it. */
static void print_step(const struct step *step, const char *libraries, struct buffer *text)
{
    buffer_append_text(text, "#$");
    for (size_t i = 0; i < step->argv.count; i++) {
        buffer_format(text, " %s", text_shell_quote(step->argv.items[i]));
        if (i == 0 && step->kind == STEP_LINK && !text_equal(step->tool, "ar"))
            buffer_format(text, " %s", libraries);
    }
    /* It also learns there which runtime to link, and nvc++ adds that unseen. */
    if (step->kind == STEP_LINK && text_equal(step->tool, "nvc++"))
        buffer_append_text(text, " -lcudadevrt -lcudart_static");
    buffer_append_text(text, "\n");
}

void nvcc_print_steps(const struct backend *backend, const struct plan *plan, struct buffer *text)
{
    const struct toolkit *toolkit = backend->toolkit;
    const char *libraries = "";
    if (toolkit != NULL) {
        struct toolkit_info info = toolkit_info(toolkit, backend->cache_dir);
        struct target_list targets =
            targets_resolve(backend->intent, toolkit, &info, &(struct buffer){0});
        const char *path = getenv("PATH");
        libraries = text_format("\"-L%s/stubs\" \"-L%s\"", toolkit->lib, toolkit->lib);
        buffer_format(text, "#$ _HERE_=%s\n#$ TOP=%s\n", toolkit->bin,
                      text_equal(toolkit->layout, "conda") ? toolkit->home : toolkit->root);
        buffer_format(text, "#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n", toolkit->home);
        buffer_format(text, "#$ PATH=%s:%s\n", toolkit->bin, path == NULL ? "" : path);
        buffer_format(text, "#$ INCLUDES=\"-I%s\"\n", toolkit->include);
        if (info.major >= 13)
            buffer_format(text, "#$ SYSTEM_INCLUDES=\"-isystem\" \"%s/cccl\"\n", toolkit->include);
        buffer_format(text, "#$ LIBRARIES=  %s\n", libraries);
        buffer_format(text, "#$ # device code: -arch compute_%s\n", targets.items[0].arch);
    }
    for (size_t i = 0; i < plan->count; i++)
        if (plan->steps[i].kind != STEP_BUILTIN)
            print_step(&plan->steps[i], libraries, text);
}
