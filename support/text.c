#include "support/text.h"

#include "support/arena.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(1, 0) static char *format_list(const char *format, va_list arguments)
{
    char short_text[256];
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(short_text, sizeof short_text, format, again);
    va_end(again);
    const size_t size = length < 0 ? 1 : (size_t)length + 1;
    if (size <= sizeof short_text)
        return text_slice(short_text, size - 1);
    char *text = arena_alloc(size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_notify(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "cudacc: %s\n", format_list(format, arguments));
    va_end(arguments);
}

char *text_slice(const char *start, size_t length)
{
    return memcpy(arena_alloc(length + 1), start, length);
}

bool text_equal(const char *left, const char *right)
{
    return left == NULL || right == NULL ? left == right : strcmp(left, right) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

/* Every call matches each variable against many patterns, most of which differ at once. */
static bool matches(const char *text, const char *pattern)
{
    return (*pattern == *text || !isalnum((unsigned char)*pattern)) &&
           fnmatch(pattern, text, 0) == 0;
}

bool text_matches_any(const char *text, const char *const *patterns)
{
    for (; patterns != NULL && *patterns != NULL; patterns++)
        if (matches(text, *patterns))
            return true;
    return false;
}

bool text_contains_any(const char *text, const char *const *parts)
{
    while (*parts != NULL && strstr(text, *parts) == NULL)
        parts++;
    return *parts != NULL;
}

const char *text_after(const char *text, const char *prefix)
{
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

static struct buffer replace_bytes(const char *bytes, size_t size, const char *from, const char *to)
{
    const char *const end = bytes + size;
    const size_t from_length = strlen(from);
    struct buffer result = {0};
    const char *match = NULL;
    while (from_length > 0 &&
           (match = memmem(bytes, (size_t)(end - bytes), from, from_length)) != NULL) {
        buffer_append(&result, bytes, (size_t)(match - bytes));
        buffer_append_text(&result, to);
        bytes = match + from_length;
    }
    buffer_append(&result, bytes, (size_t)(end - bytes));
    return result;
}

char *text_replace(const char *text, const char *from, const char *to)
{
    return replace_bytes(text, strlen(text), from, to).data;
}

char *text_with_case(const char *text, int (*convert)(int))
{
    char *converted = text_slice(text, strlen(text));
    for (char *letter = converted; *letter != '\0'; letter++)
        *letter = (char)convert((unsigned char)*letter);
    return converted;
}

char *text_printable(const char *text)
{
    char *copy = text_slice(text, strlen(text));
    for (char *byte = copy; *byte != '\0'; byte++)
        if (iscntrl((unsigned char)*byte))
            *byte = '?';
    return copy;
}

const char *text_shell_quote(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    if (text[0] != '\0' && text[strspn(text, plain)] == '\0')
        return text;
    return text_format("'%s'", text_replace(text, "'", "'\\''"));
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer->data = arena_reserve(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_append_text(buffer, format_list(format, arguments));
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data == NULL ? "" : buffer->data;
}

struct buffer buffer_replace(const struct buffer *buffer, const char *from, const char *to)
{
    return replace_bytes(buffer_text(buffer), buffer->size, from, to);
}
