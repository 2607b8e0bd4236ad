/* Any bytes as a manifest. What is accepted must be stable when written and read again. */
#include "cache/results.h"
#include "fuzz.h"

static void fuzz_bytes(const struct buffer *input)
{
    const struct manifest manifest = manifest_decode(input);
    const struct buffer written = manifest_encode(&manifest, true);
    const struct manifest again = manifest_decode(&written);
    const struct buffer rewritten = manifest_encode(&again, true);
    require(hash_equal(hash_buffer(&written), hash_buffer(&rewritten)));
    for (size_t i = 0; i < manifest.count; i++)
        (void)observations_sort_unique(&manifest.items[i].observations);
}
