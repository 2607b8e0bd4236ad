/* What the PTX, and ptxas's report of it, say of each kernel. */
#ifndef CUDACC_TOOLCHAINS_KERNELS_H
#define CUDACC_TOOLCHAINS_KERNELS_H

#include "support/text.h"

#include <stdint.h>

enum kernel_resource {
    RESOURCE_REGISTERS,
    RESOURCE_STACK, /* this and the rest are bytes */
    RESOURCE_SPILL_STORES,
    RESOURCE_SPILL_LOADS,
    RESOURCE_SHARED,
    KERNEL_RESOURCE_COUNT
};

/* What a kernel does with a structure that it takes by value. */
enum parameter_use {
    PARAMETERS_READ,
    PARAMETERS_IN_PLACE, /* it takes the address of one, as __grid_constant__ allows */
    PARAMETERS_MAY_BE_COPIED,
};

struct kernel {
    const char *symbol;
    struct strvec directives; /* sorted, and spelled one way: ".maxntid 256" */
    enum parameter_use parameters;
    bool has_resources;
    uint64_t resources[KERNEL_RESOURCE_COUNT];
};

struct kernels {
    struct kernel *items;
    size_t count;
    size_t capacity;
    const char *target; /* "80", "90a"; NULL when the text is no PTX */
};

/* `report` is what ptxas -v printed of that PTX, or "". */
struct kernels kernels_read(const char *ptx, const char *report);
/* A demangled name, less what compilers make up in different ways, such as the names of lambdas. */
const char *kernel_neutral_name(const char *demangled);
/* The symbol, less what a compiler has added that no demangler takes. */
const char *kernel_plain_symbol(const char *symbol);

#endif
