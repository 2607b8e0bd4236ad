#include "driver/reuse/prefixes.h"

#include "support/wire.h"

enum {
    INPUTS_REMEMBERED = 16,
    SHARE_LEFT_OUT = 32,
};

static struct digest chain(struct digest before, const char *bytes, size_t size)
{
    const struct digest pair[] = {before, hash_bytes(bytes, size)};
    return hash_bytes(pair, sizeof pair);
}

static void count_sightings(struct prefixes *prefixes, const struct buffer *numbers)
{
    struct wire_reader reader = wire_read(numbers);
    for (struct prefix *each = prefixes->items;
         each < prefixes->items + prefixes->count &&
         wire_get_number(&reader) == hash_number(each->digest);
         each++)
        each->sightings++;
}

/* Two calls at once may lose one's input from the record, which only delays a saving. */
void prefixes_compare(struct prefixes *prefixes, const struct store *store, struct digest key,
                      const struct buffer *text)
{
    struct prefix last = {.digest = key};
    struct buffer numbers = {0};
    for (size_t i = 0; i < prefixes->count; i++) {
        struct prefix *prefix = &prefixes->items[i];
        prefix->digest = chain(last.digest, text->data + last.size, prefix->size - last.size);
        wire_put_number(&numbers, hash_number(prefix->digest));
        last = *prefix;
    }
    const uint64_t whole =
        hash_number(chain(last.digest, text->data + last.size, text->size - last.size));

    struct buffer before = {0};
    struct buffer after = {0};
    wire_put_number(&after, whole);
    wire_put_bytes(&after, numbers.data, numbers.size);
    (void)store_get(store, key, &before, NULL);
    struct wire_reader reader = wire_read(&before);
    for (unsigned i = 1; i < INPUTS_REMEMBERED && reader.left > 0 && !reader.failed; i++) {
        const uint64_t other = wire_get_number(&reader);
        numbers = wire_get_bytes(&reader);
        if (other == whole)
            continue;
        count_sightings(prefixes, &numbers);
        wire_put_number(&after, other);
        wire_put_bytes(&after, numbers.data, numbers.size);
    }
    (void)store_put(store, key, &after, NULL);
}

const struct prefix *prefixes_longest(const struct prefixes *prefixes, unsigned sightings,
                                      size_t size)
{
    for (size_t i = prefixes->count; i-- > 0;)
        if (prefixes->items[i].sightings >= sightings && prefixes->items[i].size <= size)
            return &prefixes->items[i];
    return NULL;
}

size_t prefixes_short_of(size_t size)
{
    return size - size / SHARE_LEFT_OUT;
}
