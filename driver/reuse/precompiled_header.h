/* gcc's precompiled headers: made in the background, and kept in the local store as gcc wrote them,
 * beside a result that says what they depend on. */
#ifndef CUDACC_DRIVER_REUSE_PRECOMPILED_HEADER_H
#define CUDACC_DRIVER_REUSE_PRECOMPILED_HEADER_H

#include "driver/reuse/prefixes.h"
#include "driver/reuse/strategy.h"

struct header {
    const char *path;
    struct observations observations;
    double spared_seconds;
};

/* The key of the host compile's prefixes: its command, less its files. */
struct digest header_lineage(const struct run *run, const struct step *step);
bool header_find(const struct call *call, struct digest prefix, struct header *header);
/* Returns at once. `seconds` is what the whole of the text takes to compile. */
void header_make(const struct task *task, const struct buffer *text, const struct prefix *prefix,
                 double seconds);

#endif
