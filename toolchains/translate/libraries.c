/* Libraries that ask which compiler they have, and leave code out with no diagnostic. */
#include "toolchains/translation.h"

#include "support/arena.h"
#include "support/file.h"

#define CUTLASS_WARNING                                                                            \
    "on clang, CUTLASS leaves out its kernels for sm_100 and later, and __grid_constant__"

/* Each warns only if the header has that text, since other releases may not ask. */
static const struct {
    const char *backend;
    const char *header;
    const char *text;
    const char *warning;
} libraries[] = {
    {"clang", "cutlass/device_kernel.h", "!CUTLASS_CLANG_CUDA", CUTLASS_WARNING},
    {"clang", "cutlass/arch/config.h", "!CUTLASS_CLANG_CUDA", CUTLASS_WARNING},
};

const char *translation_library_warning(const struct backend *backend, const char *file)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_ends(file, libraries[i].header) &&
            text_equal(backend->toolchain->name, libraries[i].backend) &&
            file_contains(file, libraries[i].text))
            return libraries[i].warning;
    return NULL;
}
