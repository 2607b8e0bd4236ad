#include "toolchains/find/discovery.h"

#include "support/file.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <stdlib.h>
#include <string.h>

bool program_is_launcher(const char *program)
{
    return text_matches_any(path_base(program), TEXTS("cudacc", "ccache", "sccache"));
}

void discovery_add(struct strvec *paths, const char *path)
{
    const char *real = file_is_executable(path) ? path_real(path) : NULL;
    struct strvec chain = path_list(getenv(BACKEND_CHAIN_VARIABLE));
    /* A link to a launcher would only call the next compiler on PATH, which may be cudacc again. */
    if (real == NULL || text_equal(real, path_self()) || program_is_launcher(real) ||
        strvec_contains(&chain, path))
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
    const char *at = strstr(banner, marker);
    if (at == NULL)
        return NULL;
    at += strlen(marker);
    size_t length = strspn(at, "0123456789.");
    return length == 0 ? NULL : text_slice(at, length);
}

const char *backend_search_advice(void)
{
    return "Looked for nvcc, clang++, clang++-NN and nvc++ on PATH, under CUDA_HOME, CUDA_PATH,\n"
           "CONDA_PREFIX, VIRTUAL_ENV and NVHPC_ROOT, and in /usr/local/cuda*, /opt/cuda, /usr,\n"
           "/usr/lib/llvm-*, /opt/nvidia/hpc_sdk, ~/.local and cudacc's own prefix.\n"
           "Install a CUDA toolkit (NVIDIA's, Debian's nvidia-cuda-toolkit, conda's cuda-nvcc or\n"
           "pip's nvidia-cuda-nvcc), or name yours with CUDACC_CUDA_PATH or CUDACC_BACKEND.\n"
           "`cudacc doctor` shows what is found.";
}

const char *backend_version(const struct backend *backend)
{
    const struct strvec argv = STRVEC(backend->path, "--version");
    const char *text = program_output(backend->cache_dir, &argv);
    return text == NULL ? NULL : backend->toolchain->read_version(text);
}

const char *backend_title(const struct backend *backend)
{
    const char *version = backend_version(backend);
    return version == NULL ? backend->toolchain->name
                           : text_format("%s %s", backend->toolchain->name, version);
}
