/* Finds the installations that a bundle's commands name, which another machine has elsewhere. */
#include "driver/bundle/reproduction.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/reproducer.h"

#include <string.h>

#define SEPARATORS "=:,"

/* Whether a path may start here: as a word, a value, an item of a list, or after a flag like -I. */
static bool may_start_path(const char *word, const char *at)
{
    return at == word || strchr(SEPARATORS, at[-1]) != NULL ||
           (word[0] == '-' && at == word + strcspn(word, "/."));
}

const char *location_in_word(const struct location *location, const char *word)
{
    for (const char *at = word; (at = strstr(at, location->path)) != NULL; at++)
        if (may_start_path(word, at) && strchr("/" SEPARATORS, at[strlen(location->path)]) != NULL)
            return at;
    return NULL;
}

static bool is_in_words(const struct location *location, const struct strvec *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (location_in_word(location, words->items[i]) != NULL)
            return true;
    return false;
}

bool location_is_used(const struct reproduction *reproduction, const struct location *location)
{
    const struct strvec words = reproduction_words(reproduction);
    return is_in_words(location, &words);
}

static void add_location(struct reproduction *reproduction, const char *variable, const char *path)
{
    LIST_APPEND(&reproduction->locations, (struct location){variable, path, path});
}

static void add_optional(struct reproduction *reproduction, const char *path)
{
    while (strlen(path) > 1 && text_ends(path, "/"))
        path = text_slice(path, strlen(path) - 1);
    for (size_t i = 0; i < reproduction->locations.count; i++)
        if (text_equal(reproduction->locations.items[i].path, path))
            return;
    if (path[0] == '/' && path[1] != '\0' && file_exists(path))
        add_location(reproduction,
                     text_format(LOCATION_OPTIONAL_PREFIX "%zu", reproduction->locations.count),
                     path);
}

/* A toolkit's parts are spelled in many ways, through links and "..". */
static const char *respell_path(const struct toolkit *toolkit, const char *path)
{
    const char *folder = path_real(file_is_folder(path) ? path : path_folder(path));
    const char *const parts[] = {path_join(toolkit->home, "nvvm"), toolkit->include, toolkit->lib,
                                 toolkit->bin};
    for (size_t i = 0; folder != NULL && i < COUNT_OF(parts); i++) {
        const char *real = path_real(parts[i]);
        if (real == NULL || !path_is_within(folder, real))
            continue;
        folder = text_format("%s%s", parts[i], folder + strlen(real));
        return file_is_folder(path) ? text_format("%s%s", folder, text_ends(path, "/") ? "/" : "")
                                    : path_join(folder, path_base(path));
    }
    return path;
}

static void respell_words(const struct toolkit *toolkit, struct strvec *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        struct buffer respelled = {0};
        for (const char *at = word; *at != '\0';) {
            const bool is_path = *at == '/' && may_start_path(word, at);
            const char *piece = text_slice(at, is_path ? strcspn(at, SEPARATORS) : 1);
            buffer_append_text(&respelled, is_path ? respell_path(toolkit, piece) : piece);
            at += strlen(piece);
        }
        words->items[i] = buffer_text(&respelled);
    }
}

static void add_toolkit(struct reproduction *reproduction, const struct toolkit *toolkit)
{
    for (size_t i = 0; i < reproduction->recipes.count; i++) {
        struct recipe *recipe = &reproduction->recipes.items[i];
        respell_words(toolkit, &recipe->env);
        for (size_t j = 0; j < recipe->commands.count; j++)
            respell_words(toolkit, &recipe->commands.items[j]);
    }
    add_location(reproduction, LOCATION_TOOLKIT_PREFIX "home", toolkit->home);
    /* Debian's shares these with the rest of the system. */
    if (text_equal(toolkit->root, "/usr"))
        return;
    add_location(reproduction, LOCATION_TOOLKIT_PREFIX "bin", toolkit->bin);
    add_location(reproduction, LOCATION_TOOLKIT_PREFIX "include", toolkit->include);
    add_location(reproduction, LOCATION_TOOLKIT_PREFIX "lib", toolkit->lib);
}

static void add_from_flags(struct reproduction *reproduction, const struct toolchain *toolchain,
                           const struct strvec *command)
{
    struct request request = {.dialect = toolchain, .args = strvec_from(command->items + 1)};
    toolchain->parse(&request);
    for (size_t i = 0; i < request.arguments.count; i++) {
        const struct argument *argument = &request.arguments.items[i];
        if (argument_role(argument) != ROLE_INSTALLATION || argument->values.count != 1)
            continue;
        const struct location typed = {LOCATION_TOOLKIT_PREFIX "path", argument->values.items[0],
                                       NULL};
        bool is_known = false;
        for (size_t j = 0; j < reproduction->locations.count; j++)
            is_known |= text_equal(reproduction->locations.items[j].variable, typed.variable);
        if (!text_equal(argument->option->means, "toolkit=%"))
            add_optional(reproduction, typed.path);
        else if (!is_known && typed.path[0] == '/')
            add_location(reproduction, typed.variable, typed.path);
    }
}

static void add_from_recipe(struct reproduction *reproduction, const struct recipe *recipe,
                            const json_t *metadata)
{
    const bool is_as_given = text_equal(recipe->from, BUNDLE_FROM_CALL);
    const char *name =
        bundle_text(metadata, is_as_given ? "call" : "compiler", is_as_given ? "dialect" : "name");
    const struct toolchain *toolchain = name == NULL ? NULL : toolchain_for_program(name);
    for (size_t i = 0; i < recipe->commands.count; i++) {
        const struct strvec *command = &recipe->commands.items[i];
        if (text_equal(recipe->from, BUNDLE_FROM_STEP))
            add_location(reproduction, LOCATION_TOOL, command->items[0]);
        else if (!text_equal(command->items[0], RECIPE_COMPILER))
            add_optional(reproduction, command->items[0]);
        else if (toolchain != NULL)
            add_from_flags(reproduction, toolchain, command);
    }
}

void locations_find(struct reproduction *reproduction, const json_t *metadata)
{
    const char *compiler = bundle_text(metadata, "compiler", "path");
    const char *root = bundle_text(metadata, "compiler", "toolkit");
    const struct toolkit *toolkit = root != NULL       ? toolkit_at(root)
                                    : compiler != NULL ? toolkit_of_program(compiler)
                                                       : NULL;
    const struct location support = {LOCATION_SUPPORT, reproducer_own_headers(), ""};
    if (compiler != NULL)
        add_location(reproduction, LOCATION_COMPILER, compiler);
    if (toolkit != NULL)
        add_toolkit(reproduction, toolkit);
    if (location_is_used(reproduction, &support))
        LIST_APPEND(&reproduction->locations, support);
    for (size_t i = 0; i < reproduction->recipes.count; i++)
        add_from_recipe(reproduction, &reproduction->recipes.items[i], metadata);
    for (size_t i = 0; i < reproduction->env.count; i++)
        if (reproducer_names_host_compiler(reproduction->env.items[i]))
            add_optional(reproduction, strchr(reproduction->env.items[i], '=') + 1);
}
