#include "cache/remote/action_result.h"

#include <stdint.h>

enum {
    TYPE_MASK = 7,
    TYPE_NUMBER = 0,
    TYPE_BYTES = 2,
    STDOUT_RAW_TAG = 5 << 3 | TYPE_BYTES,
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
};

struct buffer action_result_prefix(size_t size)
{
    struct buffer prefix = {0};
    buffer_append(&prefix, &(char){STDOUT_RAW_TAG}, 1);
    for (; size >= MORE_DIGITS; size >>= DIGIT_BITS)
        buffer_append(&prefix, &(unsigned char){(unsigned char)(size | MORE_DIGITS)}, 1);
    buffer_append(&prefix, &(unsigned char){(unsigned char)size}, 1);
    return prefix;
}

static bool read_number(const struct buffer *message, size_t *offset, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && *offset < message->size; shift += DIGIT_BITS) {
        const unsigned char digit = (unsigned char)message->data[(*offset)++];
        *number |= (uint64_t)(digit % MORE_DIGITS) << shift;
        if (digit < MORE_DIGITS)
            return true;
    }
    return false;
}

const char *action_result_entry(const struct buffer *message, size_t *size)
{
    size_t offset = 0;
    uint64_t tag = 0;
    uint64_t number = 0;
    while (read_number(message, &offset, &tag) && read_number(message, &offset, &number)) {
        if ((tag & TYPE_MASK) == TYPE_NUMBER)
            continue;
        if ((tag & TYPE_MASK) != TYPE_BYTES || number > message->size - offset)
            break;
        if (tag == STDOUT_RAW_TAG) {
            *size = (size_t)number;
            return message->data + offset;
        }
        offset += (size_t)number;
    }
    return NULL;
}
