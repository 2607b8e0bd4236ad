#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* One heap block an allocation, so that sanitizers see every bound. */
struct arena_block {
    alignas(max_align_t) struct arena_block *older;
    struct arena_block *newer;
};

static struct arena_block ring = {&ring, &ring};

static struct arena_block *allocated(struct arena_block *block)
{
    if (block == NULL) {
        fputs("cudacc: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

static void *link_in(struct arena_block *block)
{
    block->older->newer = block;
    block->newer->older = block;
    return block + 1;
}

void *arena_alloc(size_t size)
{
    struct arena_block *block =
        allocated(size > SIZE_MAX / 2 ? NULL : calloc(1, sizeof *block + size));
    block->older = ring.older;
    block->newer = &ring;
    return link_in(block);
}

void *arena_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items == NULL) {
        items = arena_alloc(0);
        *capacity = 0;
    }
    if (needed <= *capacity)
        return items;
    *capacity = needed > *capacity * 2 ? needed + 8 : *capacity * 2;
    struct arena_block *block = (struct arena_block *)items - 1;
    return link_in(allocated(*capacity > SIZE_MAX / 2 / item_size
                                 ? NULL
                                 : realloc(block, sizeof *block + *capacity * item_size)));
}

struct arena_block *arena_mark(void)
{
    return (struct arena_block *)arena_alloc(0) - 1;
}

void arena_release(struct arena_block *mark)
{
    struct arena_block *const kept = mark->older;
    while (mark != &ring) {
        struct arena_block *const next = mark->newer;
        free(mark);
        mark = next;
    }
    kept->newer = &ring;
    ring.older = kept;
}
