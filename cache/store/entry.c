/* An entry is: the magic and version, one zstd frame, and the XXH3-128 of both. The frame holds the
 * key, the record's size and the file count; the record; then each file's size, mode and bytes. */
#include "cache/entry.h"

#include "support/arena.h"
#include "support/file.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    COMPRESSION_LEVEL = 1,
    MAX_WINDOW_LOG = 23, /* bounds a reader's memory */
};

static const char magic[8] = {'c', 'u', 'd', 'a', 'c', 'c', 'E', ENTRY_FORMAT_VERSION};

struct header {
    struct digest key;
    uint64_t record_size;
    uint64_t file_count;
};

struct file_header {
    uint64_t size;
    uint64_t is_executable;
};

struct writer {
    int fd;
    ZSTD_CCtx *zstd;
    XXH3_state_t *checksum;
};

static bool write_raw(struct writer *writer, const void *bytes, size_t size)
{
    XXH3_128bits_update(writer->checksum, bytes, size);
    return file_write_fd(writer->fd, bytes, size);
}

static bool write_compressed(struct writer *writer, const void *bytes, size_t size,
                             ZSTD_EndDirective directive)
{
    char chunk[CHUNK_SIZE];
    ZSTD_inBuffer in = {bytes, size, 0};
    size_t unflushed = 0;
    do {
        ZSTD_outBuffer out = {chunk, sizeof chunk, 0};
        unflushed = ZSTD_compressStream2(writer->zstd, &out, &in, directive);
        if (ZSTD_isError(unflushed) || !write_raw(writer, chunk, out.pos))
            return false;
    } while (in.pos < in.size || (directive == ZSTD_e_end && unflushed > 0));
    return true;
}

static bool write_file(struct writer *writer, int fd, uint64_t *room)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size > *room)
        return false;
    *room -= (uint64_t)status.st_size;
    const struct file_header header = {htole64((uint64_t)status.st_size),
                                       htole64((status.st_mode & S_IXUSR) != 0)};
    bool written = write_compressed(writer, &header, sizeof header, ZSTD_e_continue);
    char chunk[CHUNK_SIZE];
    ssize_t count = 0;
    off_t total = 0;
    while (written && (count = file_read_up_to(fd, chunk, sizeof chunk)) > 0) {
        written = write_compressed(writer, chunk, (size_t)count, ZSTD_e_continue);
        total += count;
    }
    return written && total == status.st_size;
}

static bool write_all(struct writer *writer, struct digest key, const struct buffer *record,
                      const struct strvec *files)
{
    const size_t count = files == NULL ? 0 : files->count;
    const struct header header = {key, htole64(record->size), htole64(count)};
    uint64_t room = ENTRY_MAX_SIZE - record->size;
    bool written = record->size <= ENTRY_MAX_RECORD_SIZE && count <= ENTRY_MAX_FILES &&
                   write_raw(writer, magic, sizeof magic) &&
                   write_compressed(writer, &header, sizeof header, ZSTD_e_continue) &&
                   write_compressed(writer, record->data, record->size, ZSTD_e_continue);
    for (size_t i = 0; written && i < count; i++) {
        const int fd = open(files->items[i], O_RDONLY | O_CLOEXEC);
        written = fd >= 0 && write_file(writer, fd, &room);
        if (fd >= 0)
            close(fd);
    }
    if (!written || !write_compressed(writer, NULL, 0, ZSTD_e_end))
        return false;
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits_digest(writer->checksum));
    return file_write_fd(writer->fd, &checksum, sizeof checksum);
}

/* Declaring the size lets zstd use less memory, which a reader would spend time faulting in. */
static uint64_t content_size(const struct buffer *record, const struct strvec *files)
{
    uint64_t size = sizeof(struct header) + record->size;
    struct stat status;
    for (size_t i = 0; files != NULL && i < files->count; i++)
        if (stat(files->items[i], &status) == 0)
            size += sizeof(struct file_header) + (uint64_t)status.st_size;
    return size;
}

bool entry_write(int fd, struct digest key, const struct buffer *record, const struct strvec *files)
{
    struct writer writer = {fd, ZSTD_createCCtx(), XXH3_createState()};
    bool written = writer.zstd != NULL && writer.checksum != NULL;
    if (written) {
        XXH3_128bits_reset(writer.checksum);
        ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setPledgedSrcSize(writer.zstd, content_size(record, files));
        written = write_all(&writer, key, record, files);
    }
    ZSTD_freeCCtx(writer.zstd);
    XXH3_freeState(writer.checksum);
    return written;
}

struct reader {
    int fd;
    ZSTD_DCtx *zstd;
    XXH3_state_t *checksum;
    uint64_t unread; /* bytes of the file before its checksum */
    ZSTD_inBuffer in;
    char *chunk;
    struct atomic_file *opened;
    size_t opened_count;
};

static bool read_chunk(struct reader *reader)
{
    const size_t size = reader->unread < CHUNK_SIZE ? reader->unread : CHUNK_SIZE;
    if (size == 0 || file_read_up_to(reader->fd, reader->chunk, size) != (ssize_t)size)
        return false;
    XXH3_128bits_update(reader->checksum, reader->chunk, size);
    reader->unread -= size;
    reader->in = (ZSTD_inBuffer){reader->chunk, size, 0};
    return true;
}

static bool read_exactly(struct reader *reader, void *bytes, size_t size)
{
    ZSTD_outBuffer out = {bytes, size, 0};
    while (out.pos < size) {
        if (ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &reader->in)))
            return false;
        if (out.pos < size && reader->in.pos == reader->in.size && !read_chunk(reader))
            return false;
    }
    return true;
}

/* With NULL for `destination`, the bytes are dropped. */
static bool read_file(struct reader *reader, const char *destination, uint64_t *room)
{
    struct file_header header;
    if (!read_exactly(reader, &header, sizeof header) || le64toh(header.size) > *room)
        return false;
    *room -= le64toh(header.size);
    struct atomic_file *file = &reader->opened[reader->opened_count];
    if (destination != NULL) {
        if (!atomic_file_open(file, destination, header.is_executable != 0 ? 0777 : 0666))
            return false;
        reader->opened_count++;
    }
    char chunk[CHUNK_SIZE];
    for (uint64_t left = le64toh(header.size); left > 0;) {
        const size_t size = left < sizeof chunk ? left : sizeof chunk;
        if (!read_exactly(reader, chunk, size) ||
            (destination != NULL && !file_write_fd(file->fd, chunk, size)))
            return false;
        left -= size;
    }
    return true;
}

static bool checksum_holds(struct reader *reader)
{
    while (read_chunk(reader))
        continue;
    XXH128_canonical_t stored;
    return file_read_up_to(reader->fd, &stored, sizeof stored) == sizeof stored &&
           XXH128_isEqual(XXH128_hashFromCanonical(&stored), XXH3_128bits_digest(reader->checksum));
}

static bool read_all(struct reader *reader, struct digest key, struct buffer *record,
                     const struct strvec *files)
{
    if (!read_chunk(reader) || reader->in.size < sizeof magic ||
        memcmp(reader->chunk, magic, sizeof magic) != 0)
        return false;
    reader->in.pos = sizeof magic;
    struct header header;
    if (!read_exactly(reader, &header, sizeof header))
        return false;
    const uint64_t record_size = le64toh(header.record_size);
    const uint64_t count = le64toh(header.file_count);
    if (!hash_equal(header.key, key) || record_size > ENTRY_MAX_RECORD_SIZE ||
        count > ENTRY_MAX_FILES || (files != NULL && count != files->count))
        return false;

    *record = (struct buffer){.size = record_size};
    record->data = arena_reserve(NULL, &record->capacity, record_size + 1, 1);
    record->data[record_size] = '\0';
    reader->opened = arena_alloc(count * sizeof *reader->opened);
    uint64_t room = ENTRY_MAX_SIZE - record_size;
    bool sound = read_exactly(reader, record->data, record_size);
    for (size_t i = 0; sound && i < count; i++)
        sound = read_file(reader, files == NULL ? NULL : files->items[i], &room);
    return sound && checksum_holds(reader);
}

bool entry_read(int fd, struct digest key, struct buffer *record, const struct strvec *files)
{
    /* One decoder serves the process, since setting one up is a tenth of a hit. */
    static ZSTD_DCtx *zstd;
    if (zstd == NULL)
        zstd = ZSTD_createDCtx();
    char chunk[CHUNK_SIZE];
    struct reader reader = {.fd = fd, .zstd = zstd, .checksum = XXH3_createState(), .chunk = chunk};
    struct stat status;
    bool sound = zstd != NULL && reader.checksum != NULL && fstat(fd, &status) == 0 &&
                 status.st_size > (off_t)sizeof(XXH128_canonical_t);
    if (sound) {
        reader.unread = (uint64_t)status.st_size - sizeof(XXH128_canonical_t);
        XXH3_128bits_reset(reader.checksum);
        ZSTD_DCtx_reset(zstd, ZSTD_reset_session_only);
        ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
        sound = read_all(&reader, key, record, files);
    }
    XXH3_freeState(reader.checksum);
    return atomic_files_end(reader.opened, reader.opened_count, sound);
}
