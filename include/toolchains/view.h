/* A view of a CUDA toolkit: a folder of links to its parts, in which nvcc and ptxas are cudacc.
 * Builds that look for the toolkit beside nvcc, or for nvcc inside the toolkit, find both there. */
#ifndef CUDACC_TOOLCHAINS_VIEW_H
#define CUDACC_TOOLCHAINS_VIEW_H

#include "toolchains/toolkit.h"

/* Makes the view at `folder`, or brings it up to date. False, with errno set, when it cannot. */
bool view_make(const struct toolkit *toolkit, const char *folder, const char *cudacc);
/* The toolkit whose folder, nvcc or ptxas a variable's value names; or NULL. */
const struct toolkit *view_toolkit_named(const char *value);

#endif
