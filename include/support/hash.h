/* XXH3-128 digests, and the stat signatures that save computing them again. */
#ifndef CUDACC_SUPPORT_HASH_H
#define CUDACC_SUPPORT_HASH_H

#include "support/text.h"

#include <stdint.h>
#include <sys/stat.h>

struct digest {
    unsigned char bytes[16];
};

/* A key is the digest of a buffer filled through wire.h, which keeps its fields apart. */
struct digest hash_bytes(const void *bytes, size_t size);
struct digest hash_text(const char *text);
struct digest hash_buffer(const struct buffer *buffer);
/* In constant memory. False when the file cannot be read. */
bool hash_file(const char *path, struct digest *digest);

/* Of the next `size` bytes, or as many as there are. */
bool hash_part(int fd, uint64_t size, struct digest *digest);
bool hash_equal(struct digest left, struct digest right);
const char *hash_hex(struct digest digest);
/* The first 64 bits. */
uint64_t hash_number(struct digest digest);

/* Changes whenever the file does, even if its size and mtime are kept. Never 0. */
uint64_t hash_signature(const struct stat *status);

#endif
