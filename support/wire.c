#include "support/wire.h"

#include <endian.h>
#include <string.h>

void wire_put_number(struct buffer *buffer, uint64_t number)
{
    const uint64_t encoded = htole64(number);
    buffer_append(buffer, &encoded, sizeof encoded);
}

void wire_put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    wire_put_number(buffer, size);
    buffer_append(buffer, bytes, size);
}

void wire_put_text(struct buffer *buffer, const char *text)
{
    text = text == NULL ? "" : text;
    buffer_append(buffer, text, strlen(text) + 1);
}

void wire_put_texts(struct buffer *buffer, const struct strvec *texts)
{
    wire_put_number(buffer, texts->count);
    for (size_t i = 0; i < texts->count; i++)
        wire_put_text(buffer, texts->items[i]);
}

struct wire_reader wire_read(const struct buffer *buffer)
{
    return (struct wire_reader){.next = buffer_text(buffer), .left = buffer->size};
}

static const char *take(struct wire_reader *reader, uint64_t size)
{
    reader->failed = reader->failed || size > reader->left;
    if (reader->failed)
        return NULL;
    const char *start = reader->next;
    reader->next += size;
    reader->left -= size;
    return start;
}

void wire_get_fixed(struct wire_reader *reader, void *bytes, size_t size)
{
    const char *start = take(reader, size);
    if (start == NULL)
        memset(bytes, 0, size);
    else
        memcpy(bytes, start, size);
}

uint64_t wire_get_number(struct wire_reader *reader)
{
    uint64_t encoded = 0;
    wire_get_fixed(reader, &encoded, sizeof encoded);
    return le64toh(encoded);
}

struct buffer wire_get_bytes(struct wire_reader *reader)
{
    struct buffer bytes = {0};
    const uint64_t size = wire_get_number(reader);
    const char *start = take(reader, size);
    if (start != NULL)
        buffer_append(&bytes, start, size);
    return bytes;
}

const char *wire_get_text(struct wire_reader *reader)
{
    const char *text = take(reader, strnlen(reader->next, reader->left) + 1);
    return text == NULL ? "" : text;
}

struct strvec wire_get_texts(struct wire_reader *reader)
{
    struct strvec texts = {0};
    for (uint64_t count = wire_get_number(reader); count > 0 && !reader->failed; count--)
        strvec_push(&texts, wire_get_text(reader));
    return texts;
}
