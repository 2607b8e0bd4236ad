#include "driver/bundle/redact.h"

#include "support/arena.h"
#include "support/path.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A shorter value is in every text, and is no secret. */
    LEAST_MASKED_VALUE = 4,
    LEAST_MASKED_NUMBER = 6,
    /* A shorter name is part of many other words. */
    LEAST_DISTINCT_NAME = 5,
};

static void add_edit(struct redaction *redaction, enum edit_kind kind, const char *text,
                     const char *title)
{
    for (size_t i = 0; i < redaction->count; i++)
        if (redaction->items[i].kind == kind && text_equal(redaction->items[i].text, text))
            return;
    LIST_APPEND(redaction, (struct edit){kind, text, title, true});
}

static void add_name(struct redaction *redaction, const char *name)
{
    if (name != NULL && *name != '\0')
        add_edit(redaction, strlen(name) < LEAST_DISTINCT_NAME ? EDIT_MASK_WORD : EDIT_MASK, name,
                 "the user name");
}

static void add_home(struct redaction *redaction, const char *home)
{
    if (home != NULL && home[0] == '/' && home[1] != '\0')
        add_edit(redaction, EDIT_MASK, path_normal(home), "the home folder");
}

/* The call's folder tells of the sender, should someone else be exporting. */
static void add_identity(struct redaction *redaction, const char *folder)
{
    const struct passwd *user = getpwuid(geteuid());
    const struct strvec parts = strvec_split(folder == NULL ? "" : folder, "/");
    if (parts.count >= 2)
        add_edit(redaction, EDIT_MASK, folder, "the name of the build folder");
    if (parts.count >= 2 && text_equal(parts.items[0], "home")) {
        add_home(redaction, path_join("/home", parts.items[1]));
        add_name(redaction, parts.items[1]);
    }
    add_home(redaction, getenv("HOME"));
    add_home(redaction, user == NULL ? NULL : user->pw_dir);
    add_name(redaction, user == NULL ? NULL : user->pw_name);
    add_name(redaction, getenv("USER"));
    add_name(redaction, getenv("LOGNAME"));
}

/* As PTX spells a string. */
static const char *as_numbers(const char *text)
{
    struct strvec numbers = {0};
    for (; *text != '\0'; text++)
        strvec_push(&numbers, text_format("%u", (unsigned char)*text));
    return strvec_join(&numbers, ", ");
}

/* Masking one of these would spoil all the code that happens to use it too. */
static bool is_common(const char *value)
{
    const size_t length = strlen(value);
    return length < LEAST_MASKED_VALUE ||
           (length < LEAST_MASKED_NUMBER && strspn(value, "0123456789") == length) ||
           text_matches_any(value,
                            TEXTS("true", "false", "bool", "char", "short", "long", "unsigned",
                                  "float", "double", "half", "__half", "void", "const", "inline",
                                  "static", "size_t", "int[0-9]*_t", "uint[0-9]*_t"));
}

static void add_definition(struct redaction *redaction, const struct definition *definition)
{
    static const char quotes[] = "\"'\\";
    const char *title = text_format("the value of -D%s", definition->name);
    char *value = text_format("%s", definition->value + strspn(definition->value, quotes));
    for (size_t end = strlen(value); end > 0 && strchr(quotes, value[end - 1]) != NULL; end--)
        value[end - 1] = '\0';
    const bool is_searched = !is_common(value);
    add_edit(redaction, EDIT_DROP, definition->word, is_searched ? NULL : title);
    if (is_searched)
        add_edit(redaction, EDIT_MASK, value, title);
}

static void add_settings(struct redaction *redaction, const struct strvec *env)
{
    for (size_t i = 0; i < env->count; i++)
        if (strchr(env->items[i], '=') != NULL)
            add_edit(redaction, EDIT_DROP, env->items[i], NULL);
}

/* Of the same length, so that mangled names and binary files stay whole. */
static const char *mask_of(const char *text)
{
    char *mask = text_format("%s", text);
    for (char *next = mask; *next != '\0'; next++)
        if (isalnum((unsigned char)*next) || (unsigned char)*next >= 0x80)
            *next = isdigit((unsigned char)*next) ? '1' : 'x';
    return mask;
}

/* Returns whether there was any. With `changes` false, it only looks. */
static bool mask_bytes(const struct edit *edit, struct buffer *bytes, bool changes)
{
    const size_t length = strlen(edit->text);
    const char *end = bytes->data + bytes->size;
    bool is_found = false;
    for (char *at = bytes->data;
         bytes->size > 0 && (at = memmem(at, (size_t)(end - at), edit->text, length)) != NULL;
         at++) {
        if (edit->kind == EDIT_MASK_WORD && ((at > bytes->data && isalpha((unsigned char)at[-1])) ||
                                             islower((unsigned char)at[length])))
            continue;
        is_found = true;
        if (changes)
            memcpy(at, mask_of(edit->text), length);
    }
    const char *numbers = as_numbers(edit->text);
    if (edit->kind == EDIT_MASK && strstr(buffer_text(bytes), numbers) != NULL) {
        is_found = true;
        if (changes)
            *bytes = buffer_replace(bytes, numbers, as_numbers(mask_of(edit->text)));
    }
    return is_found;
}

static struct buffer masked(const struct redaction *redaction, const char *data, size_t size,
                            bool masks_all)
{
    struct buffer copy = {0};
    buffer_append(&copy, data, size);
    for (size_t i = 0; i < redaction->count; i++)
        if (redaction->items[i].kind != EDIT_DROP && (masks_all || redaction->items[i].is_made))
            (void)mask_bytes(&redaction->items[i], &copy, true);
    return copy;
}

static const char *masked_text(const struct redaction *redaction, const char *text)
{
    return text == NULL ? NULL : masked(redaction, text, strlen(text), false).data;
}

const char *redaction_mask(const struct redaction *redaction, const char *text)
{
    return text == NULL ? NULL : masked(redaction, text, strlen(text), true).data;
}

static bool is_dropped(const struct redaction *redaction, const char *word)
{
    for (size_t i = 0; i < redaction->count; i++)
        if (redaction->items[i].kind == EDIT_DROP && redaction->items[i].is_made &&
            text_equal(redaction->items[i].text, word))
            return true;
    return false;
}

static struct strvec edited_words(const struct redaction *redaction, const struct strvec *words)
{
    struct strvec edited = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (!is_dropped(redaction, words->items[i]))
            strvec_push(&edited, masked_text(redaction, words->items[i]));
        else if (edited.count > 1 &&
                 text_matches_any(words->items[i - 1],
                                  TEXTS("-D", "--define-macro", "-X*[a-z]", "--*-options")))
            strvec_remove(&edited, edited.count - 1);
    }
    return edited;
}

static bool is_our_own(const struct package_file *file)
{
    return text_starts(file->name, LOCATION_SUPPORT);
}

struct package redaction_apply(const struct redaction *redaction, const struct package *package)
{
    const struct reproduction *original = &package->reproduction;
    struct package edited = {*original, .signature = masked_text(redaction, package->signature)};
    struct reproduction *reproduction = &edited.reproduction;
    memset(&reproduction->recipes, 0, sizeof reproduction->recipes);
    memset(&reproduction->locations, 0, sizeof reproduction->locations);
    reproduction->env = edited_words(redaction, &original->env);
    for (size_t i = 0; i < original->recipes.count; i++) {
        const struct recipe *recipe = &original->recipes.items[i];
        struct recipe copy = {recipe->from, masked_text(redaction, recipe->folder),
                              .env = edited_words(redaction, &recipe->env)};
        for (size_t j = 0; j < recipe->commands.count; j++)
            LIST_APPEND(&copy.commands, edited_words(redaction, &recipe->commands.items[j]));
        LIST_APPEND(&reproduction->recipes, copy);
    }
    for (size_t i = 0; i < original->locations.count; i++) {
        struct location location = original->locations.items[i];
        location.path = masked_text(redaction, location.path);
        if (location_is_used(reproduction, &location) ||
            text_matches_any(location.variable,
                             TEXTS(LOCATION_COMPILER, LOCATION_TOOLKIT_PREFIX "*")))
            LIST_APPEND(&reproduction->locations, location);
    }
    for (size_t i = 0; i < package->files.count; i++) {
        const struct package_file *file = &package->files.items[i];
        LIST_APPEND(&edited.files, *file);
        if (!is_our_own(file))
            edited.files.items[i] = (struct package_file){
                masked_text(redaction, file->name),
                masked(redaction, file->contents.data, file->contents.size, false),
                file->is_folder};
    }
    return edited;
}

void redaction_apply_to_hints(const struct redaction *redaction, struct package *package)
{
    const char *home = getenv("HOME");
    for (size_t i = 0; redaction->count > 0 && i < package->reproduction.locations.count; i++) {
        struct location *location = &package->reproduction.locations.items[i];
        const char *in_home =
            home == NULL ? NULL : text_after(location->hint, text_format("%s/", home));
        location->hint =
            masked_text(redaction, in_home == NULL ? location->hint : text_format("~/%s", in_home));
    }
}

static bool is_in_text(const struct edit *edit, const char *text)
{
    struct buffer copy = {0};
    buffer_append_text(&copy, text);
    return mask_bytes(edit, &copy, false);
}

static bool is_in_words(const struct edit *edit, const struct strvec *words)
{
    return edit->kind == EDIT_DROP ? strvec_contains(words, edit->text)
                                   : is_in_text(edit, strvec_join(words, "\n"));
}

static bool is_in_package(const struct edit *edit, const struct package *package)
{
    const struct strvec words = reproduction_words(&package->reproduction);
    bool is_found = is_in_words(edit, &words);
    for (size_t i = 0; edit->kind != EDIT_DROP && !is_found && i < package->files.count; i++)
        is_found = !is_our_own(&package->files.items[i]) &&
                   (is_in_text(edit, package->files.items[i].name) ||
                    mask_bytes(edit, &package->files.items[i].contents, false));
    return is_found;
}

struct strvec redaction_kept(const struct redaction *redaction, const struct package *redacted)
{
    struct strvec titles = {0};
    for (size_t i = 0; i < redaction->count; i++) {
        const struct edit *edit = &redaction->items[i];
        if (edit->title != NULL && !edit->is_made && is_in_package(edit, redacted))
            strvec_push_unique(&titles, edit->title);
    }
    return titles;
}

static bool still_fails(const struct redaction *redaction, const struct package *package,
                        const struct open_bundle *origin)
{
    struct arena_block *mark = arena_mark();
    const struct package edited = redaction_apply(redaction, package);
    const bool fails = package_replay(&edited, origin, 0).verdict == REPLAY_SAME_FAILURE;
    arena_release(mark);
    return fails;
}

/* What is dropped need not be masked, and a text must be masked before any part of it. */
static int compare_edits(const void *left, const void *right)
{
    const struct edit *first = left;
    const struct edit *second = right;
    if ((first->kind == EDIT_DROP) != (second->kind == EDIT_DROP))
        return first->kind == EDIT_DROP ? -1 : 1;
    return (strlen(first->text) < strlen(second->text)) -
           (strlen(first->text) > strlen(second->text));
}

struct redaction redaction_choose(const struct package *package, const struct open_bundle *origin)
{
    struct redaction redaction = {0};
    const struct definitions definitions = definitions_in(&origin->reproduction);
    for (size_t i = 0; i < definitions.count; i++)
        add_definition(&redaction, &definitions.items[i]);
    add_identity(&redaction, bundle_text(origin->metadata, "call", "folder"));
    add_settings(&redaction, &package->reproduction.env);
    for (size_t i = 0; i < package->reproduction.recipes.count; i++)
        add_settings(&redaction, &package->reproduction.recipes.items[i].env);
    if (redaction.count == 0)
        return redaction;
    qsort(redaction.items, redaction.count, sizeof *redaction.items, compare_edits);
    if (still_fails(&redaction, package, origin))
        return redaction;

    for (size_t i = 0; i < redaction.count; i++)
        redaction.items[i].is_made = !is_in_package(&redaction.items[i], package);
    for (size_t i = 0; i < redaction.count && process_interruption() == 0; i++) {
        struct edit *edit = &redaction.items[i];
        if (!edit->is_made) {
            edit->is_made = true;
            edit->is_made = still_fails(&redaction, package, origin);
        }
    }
    return redaction;
}
