/* Observing what many paths resolve to, in a form that is cheap to check. */
#ifndef CUDACC_CACHE_REAL_PATHS_H
#define CUDACC_CACHE_REAL_PATHS_H

#include "cache/observation.h"

/* Adds observations that hold while each path has its present real path. False when it cannot. */
bool real_paths_take(struct observations *list, const struct observation_context *context,
                     const struct strvec *paths);

#endif
