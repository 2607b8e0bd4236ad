/* Which clangs are installed. The newest is the best: it knows the most of CUDA. */
#include "toolchains/clang/clang.h"

#include "support/path.h"
#include "toolchains/find/discovery.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *clang_read_version(const char *text)
{
    return discovery_version_after(text, "clang version ");
}

unsigned clang_major_version(const struct backend *backend)
{
    const char *version = backend_version(backend);
    return version == NULL ? UINT_MAX : (unsigned)strtoul(version, NULL, 10);
}

/* From the names of its files, since a hit must start no process. 0 when they do not say. */
static unsigned long apparent_version(const char *path)
{
    const char *real = path_real(path);
    const char *dash = strrchr(path_base(path), '-');
    if (dash == NULL && real != NULL)
        dash = strrchr(path_base(real), '-');
    if (dash != NULL || real == NULL)
        return dash == NULL ? 0 : strtoul(dash + 1, NULL, 10);
    struct strvec resources = path_glob(path_folder(path_folder(real)), "lib*/clang/[0-9]*");
    return resources.count == 0 ? 0 : strtoul(path_base(resources.items[0]), NULL, 10);
}

static void add_folder(struct strvec *paths, struct strset *seen, const char *folder)
{
    const char *real = path_real(folder);
    if (real == NULL || !strset_add(seen, real))
        return;
    discovery_add(paths, path_join(folder, "clang++"));
    struct strvec versioned = path_glob(folder, "clang++-[0-9]*");
    for (size_t i = 0; i < versioned.count; i++)
        discovery_add(paths, versioned.items[i]);
}

static void add_newest_first(struct strvec *sorted, const struct strvec *paths)
{
    size_t start = sorted->count;
    struct strvec versions = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *version = text_format("%lu", apparent_version(paths->items[i]));
        size_t at = 0;
        while (at < versions.count && strverscmp(versions.items[at], version) >= 0)
            at++;
        strvec_insert(&versions, at, version);
        strvec_insert(sorted, start + at, paths->items[i]);
    }
}

struct strvec clang_find(const struct backend_query *query, bool all)
{
    (void)query;
    struct strvec sorted = {0};
    struct strvec paths = {0};
    struct strset seen = {0};
    struct strvec folders = path_list(getenv("PATH"));
    for (size_t i = 0; i < folders.count; i++)
        add_folder(&paths, &seen, folders.items[i]);
    add_newest_first(&sorted, &paths);
    if (sorted.count > 0 && !all)
        return STRVEC(sorted.items[0]);

    paths = (struct strvec){0};
    folders = path_glob("/usr/lib", "llvm-[0-9]*/bin");
    if (getenv("CONDA_PREFIX") != NULL)
        strvec_insert(&folders, 0, path_join(getenv("CONDA_PREFIX"), "bin"));
    for (size_t i = 0; i < folders.count; i++)
        add_folder(&paths, &seen, folders.items[i]);
    add_newest_first(&sorted, &paths);
    return sorted;
}
