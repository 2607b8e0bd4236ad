/* gcc resolves the path of every system header, and most of them lead through the same few links.
 * So only those links are resolved again. Of all that lies below them it is enough to know that it
 * is still no link, and one folder's signature says that of all its names. */
#include "cache/observation.h"

#include "support/file.h"
#include "support/path.h"

#include <string.h>

static bool follows_from_folder(const char *path)
{
    const char *base = path_base(path);
    return base[strspn(base, ".")] != '\0' && strchr(path, '\n') == NULL && file_is_plain(path);
}

/* Each entry is a folder and a name, a line each. */
static bool take_names(struct observations *list, const struct observation_context *context,
                       struct strvec *entries)
{
    strvec_sort(entries);
    for (size_t i = 0; i < entries->count;) {
        const size_t length = strcspn(entries->items[i], "\n");
        const char *prefix = text_slice(entries->items[i], length + 1);
        const char *folder = path_real(text_slice(prefix, length));
        struct buffer name = {0};
        if (folder == NULL || strchr(folder, '\n') != NULL)
            return false;
        buffer_append_text(&name, folder);
        for (; i < entries->count && text_starts(entries->items[i], prefix); i++)
            buffer_append_text(&name, entries->items[i] + length);
        if (!observations_take(list, context, OBSERVED_PLAIN_NAMES, name.data))
            return false;
    }
    return true;
}

bool real_paths_take(struct observations *list, const struct observation_context *context,
                     const struct strvec *paths)
{
    struct strset seen = {0};
    struct strvec entries = {0};
    for (size_t i = 0; i < paths->count; i++) {
        for (const char *path = paths->items[i]; strset_add(&seen, path);
             path = path_folder(path)) {
            if (!follows_from_folder(path)) {
                (void)observations_take(list, context, OBSERVED_REAL_PATH, path);
                break;
            }
            strvec_push(&entries, text_format("%s\n%s", path_folder(path), path_base(path)));
        }
    }
    return take_names(list, context, &entries);
}
