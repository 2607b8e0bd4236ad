/* What `cudacc doctor` tries on each compiler, and what it makes of a failure. */
#ifndef CUDACC_TOOLCHAINS_CHECKUP_H
#define CUDACC_TOOLCHAINS_CHECKUP_H

#include "support/text.h"

#define CHECKUP_SOURCE_NAME "kernel.cu"
extern const char checkup_source[];

/* The arguments for cudacc that compile and link it. */
struct strvec checkup_arguments(void);
/* How to fix what made a compiler print this. Never NULL. */
const char *checkup_advice(const char *output);

#endif
