#include "plan/path_map.h"

#include "support/path.h"

/* These are in stored keys and diagnostics, and so never change. */
static const char *const placeholders[ROOT_COUNT] = {[ROOT_PLAN] = "\001plan"};

bool path_map_is_within(const struct path_map *map, enum path_root root, const char *path)
{
    return map->roots[root] != NULL && path_is_within(path, map->roots[root]);
}

bool path_map_shares_checkouts(const struct path_map *map)
{
    return map->roots[ROOT_BASE] != NULL;
}

const char *path_map_relocate(const struct path_map *map, const char *path)
{
    return path_map_is_within(map, ROOT_BASE, path) ? path_relative(path, path_cwd()) : path;
}

static struct buffer replace_roots(struct buffer bytes, const char *const *from,
                                   const char *const *to)
{
    for (size_t root = 0; root < ROOT_COUNT; root++)
        if (from[root] != NULL && to[root] != NULL)
            bytes = buffer_replace(&bytes, from[root], to[root]);
    return bytes;
}

struct buffer path_map_bytes_to_portable(const struct path_map *map, struct buffer bytes)
{
    return replace_roots(bytes, map->roots, placeholders);
}

struct buffer path_map_bytes_to_real(const struct path_map *map, struct buffer bytes)
{
    return replace_roots(bytes, placeholders, map->roots);
}

const char *path_map_to_portable(const struct path_map *map, const char *text)
{
    struct buffer bytes = {0};
    buffer_append_text(&bytes, text);
    bytes = path_map_bytes_to_portable(map, bytes);
    return buffer_text(&bytes);
}
