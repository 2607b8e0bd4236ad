/* Undoes the path map in a dependency file. */
#include "plan/path_map.h"
#include "support/path.h"

#include <string.h>

/* Paths as a makefile spells them, in pairs. */
struct prefixes {
    struct strvec relative;
    struct strvec absolute;
};

static void add_prefix(struct prefixes *prefixes, const struct path_map *map, const char *path)
{
    strvec_push(&prefixes->relative, text_replace(path_map_relocate(map, path), " ", "\\ "));
    strvec_push(&prefixes->absolute, text_replace(path, " ", "\\ "));
}

/* Through the longest prefix. A file beside a source in the working folder has none. */
static const char *restore(const struct prefixes *prefixes, const char *word,
                           const char *bare_folder)
{
    const char *restored = bare_folder == NULL ? word : path_join(bare_folder, word);
    size_t longest = 0;
    for (size_t i = 0; i < prefixes->relative.count; i++) {
        const char *prefix = prefixes->relative.items[i];
        const char *rest = text_after(word, prefix);
        if (rest == NULL || strlen(prefix) <= longest || !path_is_within(word, prefix))
            continue;
        longest = strlen(prefix);
        restored = *rest == '\0' ? prefixes->absolute.items[i]
                                 : path_join(prefixes->absolute.items[i], rest + (*rest == '/'));
    }
    return restored;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (text[length] != '\0' && strchr(" \n:", text[length]) == NULL)
        length += text[length] == '\\' && text[length + 1] == ' ' ? 2 : 1;
    return length;
}

static struct buffer restore_rules(const struct prefixes *prefixes, const char *text,
                                   const char *bare_folder)
{
    struct buffer restored = {0};
    /* A target has its spaces unescaped, and is restored only if it was itself made relative. */
    const size_t target_length = strcspn(text, ":") - (strstr(text, " :") == strchr(text, ':') - 1);
    const char *target = text_slice(text, target_length);
    const size_t known = strvec_find(&prefixes->relative, text_replace(target, " ", "\\ "));
    buffer_append_text(&restored, known >= prefixes->absolute.count
                                      ? target
                                      : text_replace(prefixes->absolute.items[known], "\\ ", " "));
    for (text += target_length; *text != '\0';) {
        const size_t length = word_length(text);
        if (length == 0 || (length == 1 && *text == '\\'))
            buffer_append(&restored, text, 1);
        else
            buffer_append_text(&restored, restore(prefixes, text_slice(text, length), bare_folder));
        text += length == 0 ? 1 : length;
    }
    return restored;
}

struct buffer path_map_restore_rules(const struct path_map *map, const struct strvec *relocated,
                                     const struct strvec *sources, const char *text)
{
    struct prefixes prefixes = {0};
    const char *bare_folder = NULL;
    for (size_t i = 0; i < relocated->count; i++) {
        const char *path = relocated->items[i];
        add_prefix(&prefixes, map, path);
        if (!strvec_contains(sources, path))
            continue;
        add_prefix(&prefixes, map, path_folder(path));
        if (text_equal(path_folder(path), path_cwd()))
            bare_folder = prefixes.absolute.items[prefixes.absolute.count - 1];
    }
    return restore_rules(&prefixes, text, bare_folder);
}
