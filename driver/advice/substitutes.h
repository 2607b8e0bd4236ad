/* Findings that look for something else on this machine that would work. Each returns a phrase for
 * the cure, or NULL.
 *
 * All but the first compile a small kernel, with `words` added to its flags. They name a substitute
 * only if the kernel fails without it and compiles with it. */
#ifndef CUDACC_DRIVER_ADVICE_SUBSTITUTES_H
#define CUDACC_DRIVER_ADVICE_SUBSTITUTES_H

#include "driver/advice/inquiry.h"

/* One whose ptxas has the architectures in `words`, and all those of the call. */
const char *substitute_toolkit_with_archs(struct inquiry *inquiry, const struct strvec *words);
const char *substitute_toolkit(struct inquiry *inquiry, const struct strvec *words);
const char *substitute_host_compiler(struct inquiry *inquiry, const struct strvec *words);
/* A compiler of the kind that the first word names, which takes the call's options. */
const char *substitute_compiler(struct inquiry *inquiry, const struct strvec *words);

#endif
