#include "toolchains/toolchain.h"

#include "support/arena.h"
#include "support/path.h"

#include <fnmatch.h>

const struct toolchain *const toolchains[] = {&nvcc_toolchain, &clang_toolchain, &nvhpc_toolchain,
                                              NULL};

struct sign {
    const struct toolchain *toolchain;
    const char *pattern;
};

static const struct sign program_signs[] = {
    /* Sources and objects may be named after a compiler. */
    {NULL, "*.@(c|cc|cpp|cxx|cu|cup|i|ii|ptx|cubin|fatbin|o|obj|a|so|lib|exe|rsp)"},
    {&nvcc_toolchain, "nvcc*"},
    {&clang_toolchain, "?(*-)clang?(++)?(-[0-9]*|.*)"},
    {&nvhpc_toolchain, "@(nvc|nvc++|pgc++)?(-[0-9]*|.*)"},
};

/* Words that only one dialect has. The first on the command line decides. */
static const struct sign argument_signs[] = {
    {&nvcc_toolchain, "-@(arch|gencode|ccbin|rdc|Xcompiler|Xptxas|dc|dlink|ptx|cubin)?(=*)"},
    {&nvcc_toolchain, "--@(generate-code|gpu-architecture|compiler-options|options-file)?(=*)"},
    {&nvcc_toolchain, "?(-)-forward-unknown-*"},
    {&clang_toolchain, "--?(no-)@(offload-|cuda-@(gpu-arch|path|device|host|include|noopt))*"},
    {&clang_toolchain, "-f?(no-)@(gpu|cuda)-*"},
    {&clang_toolchain, "-@(xcuda|###|fopenmp-targets=*|Xcuda-*|Xarch_*|Xclang|emit-llvm)"},
    {&clang_toolchain, "-no@(gpu|cuda)@(inc|lib)"},
    {&nvhpc_toolchain, "-@(gpu=*|stdpar?(=*)|acc?(=*)|mp=*|Minfo?(=*)|cudalib?(=*)|tp=*)"},
};

/* nvcc's options whose value may be another compiler's flag. */
#define PASSES_A_FLAG "@(-X@(compiler|linker|ptxas|nvlink|cicc|cudafe|fatbin)|--*-options)"

static const struct sign *find_sign(const struct sign *signs, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(signs[i].pattern, word, FNM_EXTMATCH) == 0)
            return &signs[i];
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
    const struct sign *sign =
        program[0] == '-' ? NULL
                          : find_sign(program_signs, COUNT_OF(program_signs), path_base(program));
    return sign == NULL ? NULL : sign->toolchain;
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
        if (fnmatch(PASSES_A_FLAG, word, FNM_EXTMATCH) == 0)
            return &nvcc_toolchain;
        const struct sign *sign = find_sign(argument_signs, COUNT_OF(argument_signs), word);
        if (sign != NULL)
            return sign->toolchain;
        says_cuda |= text_equal(word, "-cuda");
        says_compile |= text_equal(word, "-c");
    }
    /* To nvcc, -cuda is a phase of its own. */
    return says_cuda && says_compile ? &nvhpc_toolchain : &nvcc_toolchain;
}
