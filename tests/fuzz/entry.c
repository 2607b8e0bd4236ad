/* Any bytes as an entry, and as what is inside a sound one, which a checksum would keep out. */
#include "cache/entry.h"
#include "cache/store/plain_entry.h"
#include "fuzz.h"
#include "support/wire.h"

#include <zstd.h>

static void read_entry(const struct buffer *bytes)
{
    const int fd = file_of(bytes);
    struct buffer record = {0};
    if (entry_read(fd, (struct digest){0}, &record, NULL))
        require(record.size <= ENTRY_MAX_RECORD_SIZE && record.data[record.size] == '\0');
    if (plain_entry_read(fd, (struct digest){0}, &record, NULL))
        require(record.size <= ENTRY_MAX_RECORD_SIZE);
    close(fd);
}

static void fuzz_bytes(const struct buffer *input)
{
    const size_t bound = ZSTD_compressBound(input->size);
    char *frame = arena_alloc(bound);
    struct buffer entry = {0};
    buffer_format(&entry, "cudaccE%c", ENTRY_FORMAT_VERSION);
    buffer_append(&entry, frame, ZSTD_compress(frame, bound, input->data, input->size, 1));
    const struct digest checksum = hash_buffer(&entry);
    buffer_append(&entry, &checksum, sizeof checksum);
    read_entry(input);
    read_entry(&entry);

    const struct digest table_checksum = hash_buffer(input);
    struct buffer plain = {0};
    buffer_format(&plain, "cudaccP%c", ENTRY_FORMAT_VERSION);
    wire_put_number(&plain, input->size);
    buffer_append(&plain, &table_checksum, sizeof table_checksum);
    buffer_append(&plain, input->data, input->size);
    read_entry(&plain);
}
