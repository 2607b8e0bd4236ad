/* The encoding of stored and transmitted records: little-endian numbers and counted bytes. */
#ifndef CUDACC_SUPPORT_WIRE_H
#define CUDACC_SUPPORT_WIRE_H

#include "support/text.h"

#include <stdint.h>

void wire_put_number(struct buffer *buffer, uint64_t number);
void wire_put_bytes(struct buffer *buffer, const void *bytes, size_t size);
/* NULL is written as "". */
void wire_put_text(struct buffer *buffer, const char *text);
void wire_put_texts(struct buffer *buffer, const struct strvec *texts);

/* Reading past the end sets `failed` and yields zeros and empty values: check it once, last. */
struct wire_reader {
    const char *next;
    size_t left;
    bool failed;
};

struct wire_reader wire_read(const struct buffer *buffer);
uint64_t wire_get_number(struct wire_reader *reader);
/* Bytes that were appended as they are, with no count. */
void wire_get_fixed(struct wire_reader *reader, void *bytes, size_t size);
struct buffer wire_get_bytes(struct wire_reader *reader);
/* Points into the buffer being read. */
const char *wire_get_text(struct wire_reader *reader);
struct strvec wire_get_texts(struct wire_reader *reader);

#endif
