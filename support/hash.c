#include "support/hash.h"

#include "support/arena.h"
#include "support/file.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static struct digest from_xxh(XXH128_hash_t hash)
{
    XXH128_canonical_t canonical;
    struct digest digest;
    XXH128_canonicalFromHash(&canonical, hash);
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}

struct digest hash_bytes(const void *bytes, size_t size)
{
    return from_xxh(XXH3_128bits(bytes, size));
}

struct digest hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

struct digest hash_buffer(const struct buffer *buffer)
{
    return hash_bytes(buffer_text(buffer), buffer->size);
}

bool hash_part(int fd, uint64_t size, struct digest *digest)
{
    char chunk[1 << 16];
    XXH3_state_t *state = XXH3_createState();
    if (state == NULL)
        return false;
    XXH3_128bits_reset(state);
    ssize_t count = sizeof chunk;
    while (count == sizeof chunk &&
           (count = file_read_up_to(fd, chunk, size < sizeof chunk ? size : sizeof chunk)) > 0) {
        XXH3_128bits_update(state, chunk, (size_t)count);
        size -= (uint64_t)count;
    }
    *digest = from_xxh(XXH3_128bits_digest(state));
    XXH3_freeState(state);
    return count >= 0;
}

bool hash_file(const char *path, struct digest *digest)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool hashed = hash_part(fd, UINT64_MAX, digest);
    close(fd);
    return hashed;
}

bool hash_equal(struct digest left, struct digest right)
{
    return memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}

const char *hash_hex(struct digest digest)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = arena_alloc(2 * sizeof digest.bytes + 1);
    for (size_t i = 0; i < sizeof digest.bytes; i++) {
        hex[2 * i] = digits[digest.bytes[i] >> 4];
        hex[2 * i + 1] = digits[digest.bytes[i] & 15];
    }
    return hex;
}

uint64_t hash_number(struct digest digest)
{
    uint64_t number = 0;
    memcpy(&number, digest.bytes, sizeof number);
    return le64toh(number);
}

uint64_t hash_signature(const struct stat *status)
{
    const int64_t fields[] = {
        (int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
        status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
        status->st_ctim.tv_nsec,
    };
    return XXH3_64bits(fields, sizeof fields) | 1;
}
