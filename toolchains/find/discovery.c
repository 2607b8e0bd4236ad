#include "toolchains/find/discovery.h"

#include "support/file.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <stdlib.h>
#include <string.h>

/* Links to these would only call the next compiler on PATH, which may be cudacc again. */
static const char *const launchers[] = {"cudacc", "ccache", "sccache", NULL};

void discovery_add(struct strvec *paths, const char *path)
{
    const char *real = file_is_executable(path) ? path_real(path) : NULL;
    struct strvec skipped = strvec_from(launchers);
    struct strvec chain = path_list(getenv(BACKEND_CHAIN_VARIABLE));
    if (real == NULL || text_equal(real, path_self()) ||
        strvec_contains(&skipped, path_base(real)) || strvec_contains(&chain, path))
        return;
    for (size_t i = 0; i < paths->count; i++)
        if (text_equal(path_real(paths->items[i]), real))
            return;
    strvec_push(paths, path);
}

void discovery_add_on_path(struct strvec *paths, const char *name, bool all)
{
    struct strvec folders = path_list(getenv("PATH"));
    size_t before = paths->count;
    for (size_t i = 0; i < folders.count && (all || paths->count == before); i++)
        discovery_add(paths, path_join(folders.items[i], name));
}

const char *discovery_version_after(const char *banner, const char *marker)
{
    const char *at = banner == NULL ? NULL : strstr(banner, marker);
    if (at == NULL)
        return NULL;
    at += strlen(marker);
    size_t length = strspn(at, "0123456789.");
    return length == 0 ? NULL : text_slice(at, length);
}
