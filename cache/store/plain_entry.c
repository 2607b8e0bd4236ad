/* A plain entry is: the magic and version, the size and XXH3-128 of a table, the table, and the
 * files. The table holds the key, the record, and each file's size, mode and XXH3-128. */
#include "cache/store/plain_entry.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/wire.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE 4096

static const char magic[8] = {'c', 'u', 'd', 'a', 'c', 'c', 'P', ENTRY_FORMAT_VERSION};

struct header {
    char magic[sizeof magic];
    uint64_t table_size;
    struct digest checksum;
};

struct member {
    uint64_t size;
    bool is_executable;
    struct digest digest;
    uint64_t offset;
};

/* Returns where the last one ends. */
static uint64_t place_members(struct member *members, size_t count, uint64_t table_size)
{
    uint64_t end = sizeof(struct header) + table_size;
    for (size_t i = 0; i < count; i++) {
        members[i].offset =
            members[i].size == 0 ? end : (end + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
        end = members[i].offset + members[i].size;
    }
    return end;
}

static bool seek_member(int fd, const struct member *member)
{
    return lseek(fd, (off_t)member->offset, SEEK_SET) >= 0;
}

static bool describe_member(const char *path, struct member *member, struct buffer *table)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !hash_file(path, &member->digest))
        return false;
    member->size = (uint64_t)status.st_size;
    wire_put_number(table, member->size);
    wire_put_number(table, (status.st_mode & S_IXUSR) != 0);
    buffer_append(table, &member->digest, sizeof member->digest);
    return true;
}

static bool write_member(int fd, const char *path, const struct member *member)
{
    const int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    const bool written = seek_member(fd, member) && file_copy_part(from, fd, member->size);
    close(from);
    return written;
}

bool plain_entry_write(int fd, struct digest key, const struct buffer *record,
                       const struct strvec *files)
{
    struct member *members = arena_alloc(files->count * sizeof *members);
    struct buffer table = {0};
    buffer_append(&table, &key, sizeof key);
    wire_put_bytes(&table, record->data, record->size);
    wire_put_number(&table, files->count);
    bool written = files->count <= ENTRY_MAX_FILES;
    for (size_t i = 0; written && i < files->count; i++)
        written = describe_member(files->items[i], &members[i], &table);

    struct header header = {.table_size = htole64(table.size), .checksum = hash_buffer(&table)};
    memcpy(header.magic, magic, sizeof magic);
    written = written && table.size <= ENTRY_MAX_RECORD_SIZE &&
              place_members(members, files->count, table.size) <= ENTRY_MAX_SIZE &&
              file_write_fd(fd, &header, sizeof header) &&
              file_write_fd(fd, table.data, table.size);
    for (size_t i = 0; written && i < files->count; i++)
        written = write_member(fd, files->items[i], &members[i]);
    return written;
}

static bool read_table(int fd, struct buffer *table)
{
    struct header header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.magic, magic, sizeof magic) != 0 ||
        le64toh(header.table_size) > ENTRY_MAX_RECORD_SIZE)
        return false;
    table->size = le64toh(header.table_size);
    table->data = arena_reserve(NULL, &table->capacity, table->size + 1, 1);
    return pread(fd, table->data, table->size, sizeof header) == (ssize_t)table->size &&
           hash_equal(hash_buffer(table), header.checksum);
}

static bool is_sound(int fd, const struct member *member)
{
    struct digest digest;
    return seek_member(fd, member) && hash_part(fd, member->size, &digest) &&
           hash_equal(digest, member->digest);
}

static bool restore_members(int fd, const struct member *members, const struct strvec *files)
{
    struct atomic_file *opened = arena_alloc(files->count * sizeof *opened);
    size_t count = 0;
    bool copied = true;
    for (; copied && count < files->count; count++) {
        const struct member *member = &members[count];
        if (!atomic_file_open(&opened[count], files->items[count],
                              member->is_executable ? 0777 : 0666))
            break;
        copied = seek_member(fd, member) && file_copy_part(fd, opened[count].fd, member->size);
    }
    return atomic_files_end(opened, count, copied && count == files->count);
}

bool plain_entry_read(int fd, struct digest key, struct buffer *record, const struct strvec *files)
{
    struct buffer table = {0};
    if (!read_table(fd, &table))
        return false;
    struct wire_reader reader = wire_read(&table);
    struct digest stored_key;
    wire_get_fixed(&reader, &stored_key, sizeof stored_key);
    *record = wire_get_bytes(&reader);
    const uint64_t count = wire_get_number(&reader);
    if (!hash_equal(stored_key, key) || count > ENTRY_MAX_FILES ||
        (files != NULL && count != files->count))
        return false;

    struct member *members = arena_alloc(count * sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i].size = wire_get_number(&reader);
        members[i].is_executable = wire_get_number(&reader) != 0;
        wire_get_fixed(&reader, &members[i].digest, sizeof members[i].digest);
        reader.failed |= members[i].size > ENTRY_MAX_SIZE;
    }
    bool sound = !reader.failed && place_members(members, count, table.size) <= ENTRY_MAX_SIZE;
    for (size_t i = 0; sound && i < count; i++)
        sound = is_sound(fd, &members[i]);
    return sound && (files == NULL || restore_members(fd, members, files));
}
