#include "toolchains/view.h"

#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <stdlib.h>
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
    return link_to(cudacc, bin, "nvcc") && link_to(cudacc, bin, "ptxas") &&
           link_entries(toolkit->bin, bin, toolkit_programs) &&
           link_to(toolkit->include, folder, "include") && link_to(toolkit->lib, folder, "lib64") &&
           link_entries(toolkit->root, folder, TEXTS("*")) &&
           link_to(path_join(toolkit->home, "nvvm"), folder, "nvvm");
}

struct strvec view_settings(const struct toolkit *toolkit, const char *folder)
{
    static const char *const variables[][2] = {
        {"CUDA_HOME", ""},        /* PyTorch, NCCL, FlashInfer, most Makefiles */
        {"CUDA_PATH", ""},        /* CuPy, Rust's crates, CMake's FindCUDA */
        {"CUDAToolkit_ROOT", ""}, /* CMake's FindCUDAToolkit */
        {"CUDACXX", "/bin/nvcc"}, /* CMake's CUDA language, Meson */
        {"NVCC", "/bin/nvcc"},    /* Rust's cc, CuPy, many Makefiles */
        {"TRITON_PTXAS_PATH", "/bin/ptxas"},
    };
    const char *bin = path_join(folder, "bin");
    const char *path = getenv("PATH") == NULL ? "/usr/bin:/bin" : getenv("PATH");
    struct strvec settings =
        STRVEC(text_format("CUDACC_CUDA_PATH=%s", toolkit->root),
               text_starts(path, text_format("%s:", bin)) ? text_format("PATH=%s", path)
                                                          : text_format("PATH=%s:%s", bin, path));
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        strvec_push(&settings, text_format("%s=%s%s", variables[i][0], folder, variables[i][1]));
    return settings;
}
