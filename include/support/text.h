/* Strings, string vectors and byte buffers. Results live in the arena. A zeroed vector or buffer
 * is empty and ready; growing one invalidates struct copies of it, so copy with strvec_copy. */
#ifndef CUDACC_SUPPORT_TEXT_H
#define CUDACC_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_slice(const char *start, size_t length);
/* NULL equals only NULL. */
bool text_equal(const char *left, const char *right);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* The shell patterns are NULL-terminated, or NULL for none. */
bool text_matches_any(const char *text, const char *const *patterns);
bool text_contains_any(const char *text, const char *const *null_terminated);
/* What follows `prefix`, or NULL when `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* `convert` is tolower or toupper. */
char *text_with_case(const char *text, int (*convert)(int));
char *text_replace(const char *text, const char *from, const char *to);
/* With "?" for each control character, so that text from outside cannot steer a terminal. */
char *text_printable(const char *text);
/* One word of POSIX shell that stands for exactly `text`. */
const char *text_shell_quote(const char *text);

/* Borrows its strings. Once anything is pushed, items[count] is NULL. */
struct strvec {
    const char **items;
    size_t count;
    size_t capacity;
};

/* A NULL-terminated array of the given strings. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* A vector of the given strings. */
#define STRVEC(...) strvec_from(TEXTS(__VA_ARGS__))
/* Appends the given strings. */
#define STRVEC_PUSH(vector, ...) strvec_push_all(vector, TEXTS(__VA_ARGS__))

struct strvec strvec_from(const char *const *null_terminated);
struct strvec strvec_copy(const struct strvec *vector);
/* The non-empty pieces between any of the `separators`. */
struct strvec strvec_split(const char *text, const char *separators);
void strvec_push(struct strvec *vector, const char *item);
void strvec_push_unique(struct strvec *vector, const char *item);
void strvec_push_all(struct strvec *vector, const char *const *null_terminated);
void strvec_extend(struct strvec *vector, const struct strvec *more);
void strvec_insert(struct strvec *vector, size_t index, const char *item);
void strvec_remove(struct strvec *vector, size_t index);
void strvec_sort(struct strvec *vector);
/* The index of the first equal item, or `count`. */
size_t strvec_find(const struct strvec *vector, const char *item);
bool strvec_contains(const struct strvec *vector, const char *item);
char *strvec_join(const struct strvec *vector, const char *separator);
/* The words as a shell command line, for people to read and paste. */
char *strvec_shell_quote(const struct strvec *vector);

/* A set of borrowed strings, for loops that must stay linear. */
struct strset {
    const char **slots;
    size_t count;
    size_t capacity;
};

/* False when the set already held it. */
bool strset_add(struct strset *set, const char *item);
bool strset_contains(const struct strset *set, const char *item);

/* Once anything is appended, data[size] is a NUL byte. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
struct buffer buffer_replace(const struct buffer *buffer, const char *from, const char *to);

/* One line on stderr that starts with "cudacc: ". */
void text_notify(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
