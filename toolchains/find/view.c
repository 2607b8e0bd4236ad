#include "toolchains/view.h"

#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The view's bin comes first on PATH, and a toolkit's may be conda's or /usr/bin. */
static const char *const toolkit_programs[] = {
    "bin2c",  "compute-sanitizer", "crt",       "cu++filt",
    "cuda*",  "cuobjdump",         "fatbinary", "ncu*",
    "nsys*",  "nvcc.profile",      "nvdisasm",  "nvlink",
    "nvprof", "nvprune",           "tileiras",  "__nvcc_device_query",
    NULL};

/* Another process may be making the same view. */
static bool link_to(const char *target, const char *folder, const char *name)
{
    return symlink(target, path_join(folder, name)) == 0 || errno == EEXIST;
}

static bool link_entries(const char *from, const char *folder, const char *const *patterns)
{
    struct strvec names = {0};
    bool linked = file_list_folder(from, &names);
    for (size_t i = 0; linked && i < names.count; i++)
        if (text_matches_any(names.items[i], patterns))
            linked = link_to(path_join(from, names.items[i]), folder, names.items[i]);
    return linked;
}

/* Not a link, since clang takes the folder where ptxas really is for the toolkit's. */
static bool add_ptxas(const struct toolkit *toolkit, const char *bin, const char *cudacc)
{
    const struct strvec command = STRVEC(cudacc, toolkit_program(toolkit, "ptxas"));
    const char *script = text_format("#!/bin/sh\nexec %s \"$@\"\n", strvec_shell_quote(&command));
    const char *path = path_join(bin, "ptxas");
    return file_exists(path) || atomic_file_write(path, script, strlen(script), 0777);
}

const struct toolkit *view_toolkit_named(const char *value)
{
    const char *program = value == NULL ? NULL : file_find_program(value, getenv("PATH"));
    if (program == NULL)
        return value == NULL || *value == '\0' ? NULL : toolkit_at(value);
    if (!text_matches_any(path_base(program), TEXTS("nvcc", "ptxas")))
        return NULL;
    return toolkit_behind_view(program) != NULL ? toolkit_at(toolkit_behind_view(program))
                                                : toolkit_of_program(program);
}

bool view_make(const struct toolkit *toolkit, const char *folder, const char *cudacc)
{
    const char *bin = path_join(folder, "bin");
    /* bin is made first, so that it is never a link through which we would write into the toolkit.
     * The last links are for the layouts that keep those parts elsewhere than NVIDIA's does. */
    if (!file_make_folders(bin, 0777))
        return false;
    if (!file_is_plain(bin)) {
        errno = ELOOP;
        return false;
    }
    return link_to(cudacc, bin, "nvcc") && link_to(toolkit->root, bin, TOOLKIT_LINK) &&
           add_ptxas(toolkit, bin, cudacc) && link_entries(toolkit->bin, bin, toolkit_programs) &&
           link_to(toolkit->include, folder, "include") && link_to(toolkit->lib, folder, "lib64") &&
           link_entries(toolkit->root, folder, TEXTS("*")) &&
           link_to(path_join(toolkit->home, "nvvm"), folder, "nvvm");
}
