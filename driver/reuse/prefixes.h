/* Finding the beginning that an input shares with earlier ones: other sources with the same leading
 * includes, or the same source before an edit. */
#ifndef CUDACC_DRIVER_REUSE_PREFIXES_H
#define CUDACC_DRIVER_REUSE_PREFIXES_H

#include "cache/store.h"

struct prefix {
    size_t size;
    struct digest digest; /* of the key and of all the text up to here */
    unsigned sightings;   /* among the last few other inputs under that key */
};

/* Shortest first. */
struct prefixes {
    struct prefix *items;
    size_t count;
    size_t capacity;
};

/* Fills in all but the sizes, and remembers this input. Where the text is cut may depend only on
 * what comes before the cut. */
void prefixes_compare(struct prefixes *prefixes, const struct store *store, struct digest key,
                      const struct buffer *text);
/* The longest that was seen so often and is no longer than `size`; or NULL. */
const struct prefix *prefixes_longest(const struct prefixes *prefixes, unsigned sightings,
                                      size_t size);
/* A little short of `size`. That costs little, and leaves out the last, small headers, which are
 * the ones that get edited and that differ between sources. */
size_t prefixes_short_of(size_t size);

#endif
