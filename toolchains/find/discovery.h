/* Looking for compilers, without starting any. */
#ifndef CUDACC_TOOLCHAINS_FIND_DISCOVERY_H
#define CUDACC_TOOLCHAINS_FIND_DISCOVERY_H

#include "support/text.h"

/* Adds the path if a program is there that is neither cudacc, nor a link to another launcher, nor
 * being run by an outer call of cudacc, nor in `paths` by another name. */
void discovery_add(struct strvec *paths, const char *path);
/* The same for the first program of that name on PATH, or for all of them. */
void discovery_add_on_path(struct strvec *paths, const char *name, bool all);
/* The version number that follows `marker` in a banner, or NULL. */
const char *discovery_version_after(const char *banner, const char *marker);

#endif
