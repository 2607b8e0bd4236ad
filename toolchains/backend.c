#include "file.h"
#include "path.h"
#include "toolchain.h"

#include <stdlib.h>
#include <string.h>

/* Links to these would only call the next nvcc on PATH, which may be cudacc again. */
static const char *const launchers[] = {"cudacc", "ccache", "sccache", NULL};

static bool is_compiler(const char *path)
{
    if (!file_is_executable(path))
        return false;
    const char *real = path_real(path);
    const struct strvec skipped = strvec_from(launchers);
    const struct strvec chain = path_list(getenv(BACKEND_CHAIN_VARIABLE));
    return real != NULL && !text_equal(real, path_self()) &&
           !strvec_contains(&skipped, path_base(real)) && !strvec_contains(&chain, path);
}

const char *backend_choose(struct request *request, const struct backend_query *query,
                           struct backend *backend)
{
    (void)request;
    struct strvec candidates = {0};
    if (query->is_launcher && strchr(query->compiler, '/') != NULL)
        strvec_push(&candidates, query->compiler);
    if (strchr(query->backend, '/') != NULL)
        strvec_push(&candidates, query->backend);
    if (query->cuda_path != NULL)
        strvec_push(&candidates, path_join(query->cuda_path, "bin/nvcc"));
    const struct strvec folders = path_list(getenv("PATH"));
    for (size_t i = 0; i < folders.count; i++)
        strvec_push(&candidates, path_join(folders.items[i], "nvcc"));
    for (size_t i = 0; i < candidates.count; i++) {
        if (is_compiler(candidates.items[i])) {
            *backend = (struct backend){.toolchain = &nvcc_toolchain, .path = candidates.items[i]};
            return NULL;
        }
    }
    return text_format("no nvcc found; tried %s", strvec_join(&candidates, ", "));
}
