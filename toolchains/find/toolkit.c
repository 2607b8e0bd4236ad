#include "toolchains/toolkit.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__aarch64__)
#define TARGET "targets/sbsa-linux"
#define MULTIARCH "aarch64-linux-gnu"
#else
#define TARGET "targets/x86_64-linux"
#define MULTIARCH "x86_64-linux-gnu"
#endif

/* The first whose marker and parts are all there names the layout. */
static const struct layout {
    const char *name;
    const char *marker;
    const char *home;
    const char *include;
    const char *lib;
    const char *stub_folder;
} layouts[] = {
    {"conda", "conda-meta", TARGET, TARGET "/include", TARGET "/lib", "bin/crt"},
    {"conda", "conda-meta", NULL, "include", "lib", "bin/crt"},
    {"Debian", "lib/nvidia-cuda-toolkit", "lib/cuda", "include", "lib/" MULTIARCH,
     "lib/nvidia-cuda-toolkit/bin/crt"},
    {"HPC SDK", "../../compilers", NULL, "include", "lib64", "bin/crt"},
    {"NVIDIA", "lib64", NULL, "include", "lib64", "bin/crt"},
    {"pip", "lib", NULL, "include", "lib", "bin/crt"},
};

/* Folders inside a toolkit that people and build systems name as its root. */
static const char *const inner_folders[] = {("/" TARGET), "/lib/cuda", "/lib/nvidia-cuda-toolkit"};

/* Where a toolkit may be inside a Python environment, a site-packages folder or an HPC SDK. */
static const char *const nested_patterns[] = {
    "cu[0-9]*",
    "nvidia/cu[0-9]*",
    "lib*/python3*/*-packages/nvidia/cu[0-9]*",
    "cuda/[0-9]*",
    "Linux_*/[0-9]*.*/cuda/[0-9]*",
};

static const char *const root_variables[] = {
    "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "NVHPC_CUDA_HOME", "NVHPC_ROOT",
};

static const struct toolkit *toolkit_in_layout(const char *root, const struct layout *layout)
{
    if (!file_exists(path_join(root, layout->marker)))
        return NULL;
    struct toolkit *toolkit = arena_alloc(sizeof *toolkit);
    *toolkit = (struct toolkit){
        .layout = layout->name,
        .root = root,
        .home = layout->home == NULL ? root : path_join(root, layout->home),
        .bin = path_join(root, "bin"),
        .include = path_join(root, layout->include),
        .lib = path_join(root, layout->lib),
        .link_stub = text_format("%s/%s/link.stub", root, layout->stub_folder),
    };
    if (!file_exists(path_join(toolkit->include, "cuda_runtime.h")) ||
        !file_is_folder(path_join(toolkit->home, "nvvm/libdevice")))
        return NULL;
    if (text_equal(layout->name, "HPC SDK"))
        toolkit->math = path_real(text_format("%s/../../math_libs/%s", root, path_base(root)));
    return toolkit;
}

static const struct toolkit *toolkit_rooted_at(const char *root)
{
    if (!file_is_executable(path_join(root, "bin/ptxas")) ||
        !file_is_executable(path_join(root, "bin/fatbinary")))
        return NULL;
    const struct toolkit *toolkit = NULL;
    for (size_t i = 0; toolkit == NULL && i < COUNT_OF(layouts); i++)
        toolkit = toolkit_in_layout(root, &layouts[i]);
    return toolkit;
}

/* /usr/local may hold links to most of a toolkit, but not to all that a link needs. */
static const struct toolkit *behind_links(const struct toolkit *toolkit)
{
    const char *nvvm =
        file_exists(toolkit->link_stub) ? NULL : path_real(path_join(toolkit->home, "nvvm"));
    const struct toolkit *whole = nvvm == NULL ? NULL : toolkit_rooted_at(path_folder(nvvm));
    return whole != NULL ? whole : toolkit;
}

const char *toolkit_behind_view(const char *program)
{
    char root[PATH_MAX];
    const ssize_t length =
        readlink(path_join(path_folder(program), TOOLKIT_LINK), root, sizeof root);
    return length <= 0 ? NULL : text_slice(root, (size_t)length);
}

const struct toolkit *toolkit_at(const char *folder)
{
    const char *viewed = toolkit_behind_view(path_join(folder, "bin/nvcc"));
    const char *root = path_real(viewed != NULL ? viewed : folder);
    if (root == NULL)
        return NULL;
    const struct toolkit *toolkit = NULL;
    for (size_t i = 0; toolkit == NULL && i < COUNT_OF(inner_folders); i++)
        if (text_ends(root, inner_folders[i]))
            toolkit = toolkit_rooted_at(text_slice(root, strlen(root) - strlen(inner_folders[i])));
    if (toolkit == NULL)
        toolkit = toolkit_rooted_at(root);

    for (size_t i = 0; toolkit == NULL && i < COUNT_OF(nested_patterns); i++) {
        struct strvec nested = path_glob(root, nested_patterns[i]);
        for (size_t j = 0; toolkit == NULL && j < nested.count; j++)
            toolkit = toolkit_rooted_at(nested.items[j]);
    }
    return toolkit == NULL ? NULL : behind_links(toolkit);
}

const struct toolkit *toolkit_of_program(const char *path)
{
    const char *real = path_real(path);
    return real == NULL ? NULL : toolkit_at(path_folder(path_folder(real)));
}

static void add_places_on_path(struct strvec *places, bool first_only)
{
    struct strvec folders = path_list(getenv("PATH"));
    for (size_t i = 0; i < folders.count && !(first_only && places->count > 0); i++) {
        const char *program = path_join(folders.items[i], "ptxas");
        if (!file_is_executable(program))
            program = path_join(folders.items[i], "nvcc");
        const char *real = file_is_executable(program) ? path_real(program) : NULL;
        if (real != NULL && !text_equal(real, path_self()))
            strvec_push_unique(places, path_folder(path_folder(real)));
    }
}

struct strvec toolkit_places(void)
{
    struct strvec places = {0};
    add_places_on_path(&places, false);
    for (size_t i = 0; i < COUNT_OF(root_variables); i++) {
        const char *root = getenv(root_variables[i]);
        if (root != NULL && root[0] != '\0')
            strvec_push_unique(&places, root);
    }

    /* An environment that cudacc is installed in need not have been activated. */
    const char *prefix = path_folder(path_installed("bin"));
    if (file_exists(path_join(prefix, "pyvenv.cfg")) ||
        file_exists(path_join(prefix, "conda-meta")))
        strvec_push_unique(&places, prefix);

    struct strvec usual = STRVEC("/usr/local/cuda");
    struct strvec versioned = path_glob("/usr/local", "cuda-[0-9]*");
    struct strvec others = STRVEC("/opt/cuda", "/usr", "/opt/nvidia/hpc_sdk");
    strvec_extend(&usual, &versioned);
    strvec_extend(&usual, &others);
    if (getenv("HOME") != NULL)
        strvec_push(&usual, path_join(getenv("HOME"), ".local"));
    strvec_push(&usual, prefix);
    for (size_t i = 0; i < usual.count; i++)
        strvec_push_unique(&places, usual.items[i]);
    return places;
}

const struct toolkit *toolkit_choose(const char *cuda_path)
{
    if (cuda_path != NULL)
        return toolkit_at(cuda_path);

    /* The common case, without listing any folder. */
    struct strvec places = {0};
    add_places_on_path(&places, true);
    const struct toolkit *toolkit = places.count > 0 ? toolkit_at(places.items[0]) : NULL;
    if (toolkit == NULL)
        places = toolkit_places();
    for (size_t i = 0; toolkit == NULL && i < places.count; i++)
        toolkit = toolkit_at(places.items[i]);
    return toolkit;
}

const char *toolkit_program(const struct toolkit *toolkit, const char *name)
{
    return path_join(toolkit->bin, name);
}

static int compare_versions(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static void read_archs(struct toolkit_info *info, const char *help)
{
    const char *section = help == NULL ? NULL : strstr(help, "\n--gpu-name");
    const char *end = section == NULL ? NULL : strstr(section, "Default value:");
    if (end == NULL)
        return;
    for (const char *at = section; (at = strstr(at, "'sm_")) != NULL;) {
        at += strlen("'sm_");
        const char *arch = text_slice(at, strcspn(at, "'"));
        if (at > end) {
            info->default_arch = arch;
            break;
        }
        strvec_push(&info->archs, arch);
    }
    if (info->archs.count > 0)
        qsort(info->archs.items, info->archs.count, sizeof(char *), compare_versions);
}

struct toolkit_info toolkit_info(const struct toolkit *toolkit, const char *cache_dir)
{
    struct toolkit_info info = {.banner = "", .default_arch = "75"};
    struct strvec argv = STRVEC(toolkit_program(toolkit, "ptxas"), "--version");
    const char *banner = program_output(cache_dir, &argv);
    const char *version = banner == NULL ? NULL : strstr(banner, ", V");
    if (version == NULL)
        return info;

    unsigned *parts[] = {&info.major, &info.minor, &info.build};
    struct strvec numbers = strvec_split(version + strlen(", V"), ".\n");
    for (size_t i = 0; i < COUNT_OF(parts) && i < numbers.count; i++)
        *parts[i] = (unsigned)strtoul(numbers.items[i], NULL, 10);
    info.banner = strchrnul(banner, '\n');
    /* PTX versions have kept step with CUDA's since 11.0, but for two releases. */
    unsigned ptx_minor = info.minor - (info.major == 12 && info.minor >= 6 ? 1 : 0);
    info.ptx_version = text_format("%u.%u", info.major - 4, ptx_minor);

    argv.items[1] = "--help";
    read_archs(&info, program_output(cache_dir, &argv));
    return info;
}

void toolkit_add_version_macros(const struct toolkit_info *info, struct strvec *argv)
{
    STRVEC_PUSH(argv, text_format("-D__CUDACC_VER_MAJOR__=%u", info->major),
                text_format("-D__CUDACC_VER_MINOR__=%u", info->minor),
                text_format("-D__CUDACC_VER_BUILD__=%u", info->build));
}
