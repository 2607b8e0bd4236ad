/* What clang needs to be told before it works with a given toolkit. */
#include "toolchains/clang/clang.h"

#include "support/file.h"
#include "support/path.h"
#include "toolchains/args/gnu_style.h"

#include <stdlib.h>
#include <string.h>

/* clang searches these ahead of the toolkit's headers. */
static bool other_headers_come_first(const struct toolkit *toolkit)
{
    const char *own = path_real(path_join(toolkit->include, "cuda.h"));
    const char *first = path_real("/usr/local/include/cuda.h");
    if (first == NULL)
        first = path_real("/usr/include/cuda.h");
    return first != NULL && !text_equal(first, own);
}

static void add_system_folder(struct strvec *argv, const char *folder)
{
    if (!file_is_folder(folder))
        return;
    STRVEC_PUSH(argv, "-isystem", folder);
}

void clang_add_toolkit_flags(const struct backend *backend, struct strvec *argv)
{
    const struct toolkit *toolkit = backend->toolkit;
    struct toolkit_info info = toolkit_info(toolkit, backend->cache_dir);
    unsigned version = clang_major_version(backend);
    strvec_push(argv, text_format("--cuda-path=%s", toolkit->home));
    /* Ahead of the C++ library's headers, the C library's would be lost to #include_next. */
    if ((backend->intent != NULL && !text_equal(path_real(toolkit->include), "/usr/include")) ||
        other_headers_come_first(toolkit))
        add_system_folder(argv, toolkit->include);
    add_system_folder(argv, path_join(toolkit->include, "cccl"));
    if (toolkit->math != NULL)
        add_system_folder(argv, path_join(toolkit->math, "include"));
    if (version >= 16 && version < 21)
        add_system_folder(argv, path_installed_config("cudacc/clang/before-21"));
    /* Empty stand-ins for headers that clang includes and a toolkit may lack. */
    STRVEC_PUSH(argv, "-idirafter", path_installed_config("cudacc/clang/fallback"));

    /* Finding no cuda.h in Debian's /usr/lib/cuda, clang would assume the newest CUDA. */
    bool is_older = info.major < 12 || (info.major == 12 && info.minor < 5);
    if (version >= 18 && info.major > 0 && is_older &&
        !file_exists(path_join(toolkit->home, "include/cuda.h")))
        strvec_push(argv,
                    text_format("--cuda-feature=+ptx%s", text_replace(info.ptx_version, ".", "")));
    /* Up to 15, its texture header uses the texture references that CUDA 12 removed. */
    if (version <= 15 && info.major >= 12)
        strvec_push(argv, "-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__");
}

/* If so, clang takes the tools on PATH, which may be another toolkit's. */
static bool hides_its_tools(const struct toolkit *toolkit)
{
    return !file_exists(path_join(toolkit->home, "bin/ptxas"));
}

/* -B does not reach the wrapper that runs nvlink. */
void clang_add_link_variables(const struct toolkit *toolkit, struct strvec *env)
{
    const char *path = getenv("PATH");
    if (hides_its_tools(toolkit))
        strvec_push(env, text_format("PATH=%s:%s", toolkit->bin, path == NULL ? "/usr/bin" : path));
}

void clang_add_workarounds(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *link_env)
{
    const struct toolkit *toolkit = backend->toolkit;
    if (toolkit == NULL)
        return;
    struct intent intent = {0};
    gnu_describe(request, &intent);
    struct toolkit_info info = toolkit_info(toolkit, backend->cache_dir);
    unsigned version = clang_major_version(backend);
    bool has_cuda = intent_find(&intent, "cuda-source") != NULL;

    struct strvec more = {0};
    if (has_cuda)
        clang_add_toolkit_flags(backend, &more);
    else
        strvec_push(&more, text_format("--cuda-path=%s", toolkit->home));
    if (hides_its_tools(toolkit))
        strvec_push(&more, text_format("-B%s/", toolkit->bin));
    /* CUDA 13 dropped the architecture that clang defaults to. */
    if (has_cuda && info.major >= 13 && intent_find(&intent, "arch") == NULL)
        strvec_push(&more, text_format("--offload-arch=sm_%s", info.default_arch));
    /* Up to 18 it claims a __float128 for the device, which a recent libstdc++ then uses. */
    if (has_cuda && version <= 18)
        STRVEC_PUSH(&more, "-Xarch_device", "-U__FLOAT128__", "-Xarch_device",
                    "-U__SIZEOF_FLOAT128__");
    if (intent_find(&intent, "goal") == NULL) {
        strvec_push(&more, text_format("-L%s", toolkit->lib));
        clang_add_link_variables(toolkit, link_env);
    }
    if (version >= 14) {
        strvec_insert(&more, 0, "--start-no-unused-arguments");
        strvec_push(&more, "--end-no-unused-arguments");
    }

    size_t at = strvec_find(argv, "--");
    for (size_t i = 0; i < more.count; i++)
        strvec_insert(argv, at + i, more.items[i]);
}
