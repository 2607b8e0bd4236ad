/* What clang would say of itself, when another compiler stands in for it. Build systems parse it.
 */
#include "toolchains/clang/clang.h"

/* etc/cudacc/identify_as_clang.h gives the same version. */
const char *clang_banner(const struct backend *backend)
{
    return text_format("clang version 19.0.0 (its options only: cudacc translates them for %s)\n",
                       backend_title(backend));
}

void clang_print_steps(const struct backend *backend, const struct plan *plan, struct buffer *text)
{
    const struct toolkit *toolkit = backend->toolkit;
    if (toolkit != NULL) {
        const struct toolkit_info info = toolkit_info(toolkit, backend->cache_dir);
        const struct target_list targets =
            targets_resolve(backend->intent, toolkit, &info, &(struct buffer){0});
        const struct strvec archs = targets_archs(&targets);
        buffer_format(text, "Found CUDA installation: %s, version %u.%u\n", toolkit->home,
                      info.major, info.minor);
        for (size_t i = 0; i < archs.count; i++)
            buffer_format(text, "Device code: -target-cpu sm_%s\n", archs.items[i]);
    }
    translation_print_commands(plan, text);
}
