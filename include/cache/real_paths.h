/* Observing what many paths resolve to, in a form that is cheap to check. */
#ifndef CUDACC_CACHE_REAL_PATHS_H
#define CUDACC_CACHE_REAL_PATHS_H

#include "cache/observation.h"

/* Adds observations that hold while each path has its present real path. False when it cannot. */
bool real_paths_take(struct observations *list, const struct observation_context *context,
                     const struct strvec *paths);
/* For the name of an OBSERVED_PLAIN_NAMES: the first path that is a link or is gone, or NULL. */
const char *real_paths_first_unplain(const char *folder_and_names);

#endif
