#include "support/arena.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void strvec_insert(struct strvec *vector, size_t index, const char *item)
{
    vector->items =
        arena_reserve(vector->items, &vector->capacity, vector->count + 2, sizeof *vector->items);
    memmove(&vector->items[index + 1], &vector->items[index],
            (vector->count - index) * sizeof *vector->items);
    vector->items[index] = item;
    vector->items[++vector->count] = NULL;
}

void strvec_remove(struct strvec *vector, size_t index)
{
    memmove(&vector->items[index], &vector->items[index + 1],
            (vector->count - index) * sizeof *vector->items);
    vector->count--;
}

void strvec_push(struct strvec *vector, const char *item)
{
    strvec_insert(vector, vector->count, item);
}

void strvec_push_unique(struct strvec *vector, const char *item)
{
    if (!strvec_contains(vector, item))
        strvec_push(vector, item);
}

void strvec_extend(struct strvec *vector, const struct strvec *more)
{
    for (size_t i = 0; i < more->count; i++)
        strvec_push(vector, more->items[i]);
}

void strvec_push_all(struct strvec *vector, const char *const *null_terminated)
{
    for (; *null_terminated != NULL; null_terminated++)
        strvec_push(vector, *null_terminated);
}

struct strvec strvec_from(const char *const *null_terminated)
{
    struct strvec vector = {0};
    strvec_push_all(&vector, null_terminated);
    return vector;
}

struct strvec strvec_copy(const struct strvec *vector)
{
    struct strvec copy = {0};
    strvec_extend(&copy, vector);
    return copy;
}

struct strvec strvec_split(const char *text, const char *separators)
{
    struct strvec pieces = {0};
    while (*(text += strspn(text, separators)) != '\0') {
        const size_t length = strcspn(text, separators);
        strvec_push(&pieces, text_slice(text, length));
        text += length;
    }
    return pieces;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strvec_sort(struct strvec *vector)
{
    if (vector->count > 1)
        qsort(vector->items, vector->count, sizeof *vector->items, compare_items);
}

size_t strvec_find(const struct strvec *vector, const char *item)
{
    size_t index = 0;
    while (index < vector->count && !text_equal(vector->items[index], item))
        index++;
    return index;
}

bool strvec_contains(const struct strvec *vector, const char *item)
{
    return strvec_find(vector, item) < vector->count;
}

char *strvec_join(const struct strvec *vector, const char *separator)
{
    struct buffer joined = {0};
    buffer_append_text(&joined, "");
    for (size_t i = 0; i < vector->count; i++) {
        buffer_append_text(&joined, i == 0 ? "" : separator);
        buffer_append_text(&joined, vector->items[i]);
    }
    return joined.data;
}

char *strvec_shell_quote(const struct strvec *vector)
{
    struct strvec quoted = {0};
    for (size_t i = 0; i < vector->count; i++)
        strvec_push(&quoted, text_shell_quote(vector->items[i]));
    return strvec_join(&quoted, " ");
}

static const char **slot_for(const struct strset *set, const char *item)
{
    size_t index = (size_t)XXH3_64bits(item, strlen(item)) % set->capacity;
    while (set->slots[index] != NULL && strcmp(set->slots[index], item) != 0)
        index = (index + 1) % set->capacity;
    return &set->slots[index];
}

bool strset_contains(const struct strset *set, const char *item)
{
    return set->capacity > 0 && *slot_for(set, item) != NULL;
}

bool strset_add(struct strset *set, const char *item)
{
    if (set->count * 2 >= set->capacity) {
        const struct strset old = *set;
        set->capacity = old.capacity * 4 + 64;
        set->slots = arena_alloc(set->capacity * sizeof *set->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i] != NULL)
                *slot_for(set, old.slots[i]) = old.slots[i];
    }
    const char **slot = slot_for(set, item);
    if (*slot != NULL)
        return false;
    *slot = item;
    set->count++;
    return true;
}
