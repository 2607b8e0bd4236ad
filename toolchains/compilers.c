#include "toolchains/toolchain.h"

#include "support/path.h"

#include <fnmatch.h>

const struct toolchain *const toolchains[] = {&nvcc_toolchain, &clang_toolchain, &nvhpc_toolchain,
                                              NULL};

/* Sources and objects may be named after a compiler. */
#define FILE_NAME "*.@(c|cc|cpp|cxx|cu|cup|i|ii|ptx|cubin|fatbin|o|obj|a|so|lib|exe|rsp)"

static bool matches(const char *pattern, const char *word)
{
    return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

static const struct toolchain *only_taker_of(const char *word)
{
    for (size_t i = 0; toolchains[i] != NULL; i++)
        for (const char *const *pattern = toolchains[i]->argument_patterns; *pattern != NULL;
             pattern++)
            if (matches(*pattern, word))
                return toolchains[i];
    return NULL;
}

const struct toolchain *toolchain_named(const char *name)
{
    for (size_t i = 0; toolchains[i] != NULL; i++)
        if (text_equal(toolchains[i]->name, name))
            return toolchains[i];
    return NULL;
}

const struct toolchain *toolchain_for_program(const char *program)
{
    if (program[0] == '-' || matches(FILE_NAME, path_base(program)))
        return NULL;
    if (matches(ptxas_toolchain.program_pattern, path_base(program)))
        return &ptxas_toolchain;
    size_t i = 0;
    while (toolchains[i] != NULL && !matches(toolchains[i]->program_pattern, path_base(program)))
        i++;
    return toolchains[i];
}

bool program_is_host_compiler(const char *program)
{
    return matches("?(*-)@(gcc|g++|cc|c++|gfortran|flang|icc|icpc|icx|icpx|ifort|ifx|mpicc|mpicxx|"
                   "mpic++|mpif90|mpifort)?(-[0-9]*)",
                   path_base(program));
}

bool arguments_involve_cuda(const struct strvec *args)
{
    for (size_t i = 0; i < args->count; i++) {
        const char *word = args->items[i];
        if ((word[0] == '-' && only_taker_of(word) != NULL) ||
            matches("@(*.cu|*.cup|*.ptx|?(*-x=)cu|cuda|[@]*|-optf*)", word))
            return true;
    }
    return false;
}

const struct toolchain *toolchain_for_arguments(const struct strvec *args)
{
    bool says_cuda = false;
    bool says_compile = false;
    for (size_t i = 0; i < args->count; i++) {
        const char *word = args->items[i];
        /* nvcc has no @files. */
        if (word[0] == '@' ||
            (i > 0 && text_equal(args->items[i - 1], "-x") && text_equal(word, "cuda")))
            return &clang_toolchain;
        if (word[0] != '-' || word[1] == 'D' || word[1] == 'I')
            continue;
        const struct toolchain *taker = only_taker_of(word);
        if (taker != NULL)
            return taker;
        says_cuda |= text_equal(word, "-cuda");
        says_compile |= text_equal(word, "-c");
    }
    /* To nvcc, -cuda is a phase of its own. */
    return says_cuda && says_compile ? &nvhpc_toolchain : &nvcc_toolchain;
}
