/* Memory that lives as long as the process. Allocation never fails: without memory, it exits. */
#ifndef CUDACC_SUPPORT_ARENA_H
#define CUDACC_SUPPORT_ARENA_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct arena_block;

/* Zeroed memory. */
void *arena_alloc(size_t size) __attribute__((returns_nonnull));

/* `items` (NULL, or from this function) with room for `needed` items. It may move. */
void *arena_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

/* Appends a value to such an array. */
#define ARENA_APPEND(items, count, capacity, ...)                                                  \
    ((items) = arena_reserve(items, &(capacity), (count) + 1, sizeof *(items)),                    \
     (items)[count] = (__VA_ARGS__), (void)(count)++)
#define LIST_APPEND(list, ...)                                                                     \
    ARENA_APPEND((list)->items, (list)->count, (list)->capacity, __VA_ARGS__)

/* For long loops: releasing a mark frees everything first allocated after it was taken. */
struct arena_block *arena_mark(void);
void arena_release(struct arena_block *mark);

#endif
