/* A fuzzer defines fuzz_bytes. What it takes from the arena is freed after each input. */
#ifndef CUDACC_TESTS_FUZZ_H
#define CUDACC_TESTS_FUZZ_H

#include "support/arena.h"
#include "support/file.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void fuzz_bytes(const struct buffer *input);

static inline void require(bool truth)
{
    if (!truth)
        abort();
}

/* A file that holds the bytes, open at its start. */
static inline int file_of(const struct buffer *bytes)
{
    const int fd = memfd_create("input", 0);
    require(file_write_fd(fd, bytes->data, bytes->size) && lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_block *const mark = arena_mark();
    struct buffer input = {0};
    buffer_append(&input, data, size);
    fuzz_bytes(&input);
    arena_release(mark);
    return 0;
}

#endif
