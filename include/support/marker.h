/* Files whose times let the separate processes of a build agree on what has happened lately. */
#ifndef CUDACC_SUPPORT_MARKER_H
#define CUDACC_SUPPORT_MARKER_H

#include <stdbool.h>

/* After this long without a call, the next one belongs to another build. */
#define MARKER_BUILD_GAP_SECONDS 600

/* Seconds since it was touched or written; infinite when there is none. */
double marker_age(const char *path);
void marker_touch(const char *path);
/* Touches it, and is true for just one caller in a build. */
bool marker_first_in_build(const char *path);

#endif
