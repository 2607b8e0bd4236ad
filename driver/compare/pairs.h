/* Matches the kernels of two builds, and says how each pair differs. */
#ifndef CUDACC_DRIVER_COMPARE_PAIRS_H
#define CUDACC_DRIVER_COMPARE_PAIRS_H

#include "driver/compare/build.h"

#define COMPARED_BUILDS 2

struct pair {
    const struct built_kernel *any;
    const struct kernel *sides[COMPARED_BUILDS]; /* NULL where it is missing */
    /* With __grid_constant__ too, where one side has it and the other does not. */
    struct strvec directives[COMPARED_BUILDS];
    const char *difference; /* "presence", "directives" or NULL */
};

struct pairs {
    struct pair *items; /* by source, architecture and name */
    size_t count;
    size_t capacity;
    size_t differences;
};

struct pairs pairs_match(struct build builds[COMPARED_BUILDS]);

#endif
