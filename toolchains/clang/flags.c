/* The flags of each compile in a translation for clang. */
#include "toolchains/clang/clang.h"

#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

struct step *clang_add_step(struct clang_build *build, enum step_kind kind, const char *program)
{
    struct step *step = plan_insert(build->plan, build->plan->count, kind);
    step->tool = text_equal(program, build->backend->path) ? "clang" : path_base(program);
    strvec_push(&step->argv, program);
    return step;
}

void clang_spell(const struct clang_build *build, unsigned place, struct strvec *argv)
{
    rendering_spell(&clang_renderings, &build->intent, place, build->version, argv);
}

const char *clang_known_arch(const struct clang_build *build, const char *arch)
{
    struct strvec question =
        STRVEC(build->backend->path, "--target=nvptx64-nvidia-cuda", "--print-supported-cpus");
    const char *answer = program_output(build->backend->cache_dir, &question);
    struct strvec words = strvec_split(answer == NULL ? "" : answer, " \t\n");
    const char *best = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *known = text_after(words.items[i], "sm_");
        /* The driver of release 22 rejects the families that its code generator lists. */
        if (known == NULL || text_ends(known, "f"))
            continue;
        if (text_equal(known, arch))
            return arch;
        if (!text_ends(known, "a") && target_number(known) <= target_number(arch) &&
            (best == NULL || target_number(known) > target_number(best)))
            best = known;
    }
    return best == NULL ? arch : best;
}

static const char *ask_host_compiler(const struct clang_build *build, const char *question)
{
    struct strvec argv = STRVEC(build->host_compiler, question);
    struct buffer out = {0};
    struct buffer err = {0};
    const struct plan *plan = build->plan;
    struct process_exit exit = plan->ask != NULL
                                   ? plan->ask(plan, &argv, &(struct strvec){0}, &out, &err)
                                   : process_run(&argv, NULL, &out, &err);
    return process_succeeded(exit) ? text_slice(buffer_text(&out), strcspn(buffer_text(&out), "\n"))
                                   : "";
}

void clang_add_host_library(const struct clang_build *build, struct strvec *argv)
{
    if (build->version < 16 || text_equal(build->host_compiler, build->backend->path))
        return;
    const char *libgcc = ask_host_compiler(build, "-print-libgcc-file-name");
    if (!text_ends(libgcc, "/libgcc.a"))
        return;
    strvec_push(argv, text_format("--gcc-install-dir=%s", path_folder(libgcc)));

    /* conda's clang is configured with a C library of its own. */
    struct strvec question = STRVEC(build->backend->path, "--version");
    const char *banner = program_output(build->backend->cache_dir, &question);
    const char *sysroot = ask_host_compiler(build, "-print-sysroot");
    if (sysroot[0] != '\0' || (banner != NULL && strstr(banner, "\nConfiguration file: ") != NULL))
        strvec_push(argv, text_format("--sysroot=%s", sysroot[0] == '\0' ? "/" : sysroot));
}

static void define(struct strvec *argv, const char *name, const char *value)
{
    STRVEC_PUSH(argv, text_format("-U%s", name), text_format("-D%s=%s", name, value));
}

static void add_arch_macros(const struct clang_build *build, unsigned side, const char *arch,
                            struct strvec *argv)
{
    struct strvec archs = targets_archs(&build->targets);
    struct strvec numbers = {0};
    for (size_t i = 0; i < archs.count; i++)
        strvec_push_unique(&numbers, text_format("%u0", target_number(archs.items[i])));
    define(argv, "__CUDA_ARCH_LIST__", strvec_join(&numbers, ","));
    if (side == IN_HOST)
        return;

    const char *number = text_format("%u0", target_number(arch));
    if (!text_equal(clang_known_arch(build, arch), arch))
        define(argv, "__CUDA_ARCH__", number);
    if (text_ends(arch, "a"))
        define(argv, text_format("__CUDA_ARCH_FEAT_SM%u_ALL", target_number(arch)), "1");
    /* nvcc has defined these since 12.9. */
    if (build->info.major * 100 + build->info.minor < 1209)
        return;
    if (text_ends(arch, "a"))
        define(argv, "__CUDA_ARCH_SPECIFIC__", number);
    if (strpbrk(arch, "af") != NULL)
        define(argv, "__CUDA_ARCH_FAMILY_SPECIFIC__", number);
}

void clang_add_cuda_flags(const struct clang_build *build, unsigned side, const char *arch,
                          struct strvec *argv)
{
    STRVEC_PUSH(argv, "-x", "cuda", side == IN_HOST ? "--cuda-host-only" : "--cuda-device-only",
                text_format("--offload-arch=sm_%s", clang_known_arch(build, arch)));
    /* Our header includes clang's, and must come ahead of the user's. */
    STRVEC_PUSH(argv, "-nocudainc", "-include", path_installed_config("cudacc/clang/prelude.h"),
                "-Qunused-arguments", "-Wno-unknown-cuda-version", "-Wno-unknown-warning-option",
                "-Wno-c++11-narrowing", "-Wno-cuda-compat");
    /* nvcc says nothing of a loop that it cannot unroll. */
    strvec_push(argv, "-Wno-pass-failed");
    strvec_extend(argv, &build->host_library);
    if (intent_find(&build->intent, "std") == NULL)
        strvec_push(argv, "-std=gnu++17");
    /* From 18 on, it would name many templates otherwise than nvcc and g++ do. */
    if (build->version >= 18)
        strvec_push(argv, "-fclang-abi-compat=17");
    clang_add_host_warnings(build, side, argv);
    clang_spell(build, side, argv);

    clang_add_toolkit_flags(build->backend, argv);
    toolkit_add_version_macros(&build->info, argv);
    add_arch_macros(build, side, arch, argv);
    /* Release 22 knows sm_88 and sm_110, but not the PTX version that they need. */
    if (build->version == 22 && build->info.major >= 13)
        strvec_push(argv, "--cuda-feature=+ptx90");
    /* Thrust has variadic functions that are never called. Later releases allow them anyway. */
    if (build->version < 17)
        STRVEC_PUSH(argv, "-Xclang", "-fcuda-allow-variadic-functions");
}

void clang_add_plain_flags(const struct clang_build *build, bool is_c, struct strvec *argv)
{
    const struct toolkit *toolkit = build->backend->toolkit;
    struct strvec words = {0};
    clang_spell(build, IN_PLAIN, &words);
    STRVEC_PUSH(argv, "-x", is_c ? "c" : "c++");
    for (size_t i = 0; i < words.count; i++)
        if (!is_c || !text_starts(words.items[i], "-std=") || strstr(words.items[i], "++") == NULL)
            strvec_push(argv, words.items[i]);

    strvec_push(argv, text_format("-I%s", toolkit->include));
    if (file_is_folder(path_join(toolkit->include, "cccl")))
        STRVEC_PUSH(argv, "-isystem", path_join(toolkit->include, "cccl"));
    if (toolkit->math != NULL)
        strvec_push(argv, text_format("-I%s/include", toolkit->math));
    strvec_push(argv, "-D__NVCC__");
    toolkit_add_version_macros(&build->info, argv);
}

void clang_add_offload_flags(const struct clang_build *build, struct strvec *argv)
{
    if (intent_find(&build->intent, "openmp-offload") == NULL)
        return;
    struct strvec archs = targets_archs(&build->targets);
    for (size_t i = 0; i < archs.count; i++)
        strvec_push(argv, text_format("--offload-arch=sm_%s", archs.items[i]));
    STRVEC_PUSH(argv, text_format("--cuda-path=%s", build->backend->toolkit->home),
                text_format("-B%s/", build->backend->toolkit->bin), "-Wno-unknown-cuda-version");
}
