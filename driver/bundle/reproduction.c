#include "driver/bundle/reproduction.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <string.h>

static const char *const *const starts =
    TEXTS(BUNDLE_FROM_STEP, BUNDLE_FROM_IR, BUNDLE_FROM_PREPROCESSED, BUNDLE_FROM_SOURCES,
          BUNDLE_FROM_CALL);

const struct recipe *reproduction_recipe(const struct reproduction *reproduction, const char *from)
{
    for (size_t i = 0; i < reproduction->recipes.count; i++)
        if (text_equal(reproduction->recipes.items[i].from, from))
            return &reproduction->recipes.items[i];
    return NULL;
}

struct strvec reproduction_words(const struct reproduction *reproduction)
{
    struct strvec words = strvec_copy(&reproduction->env);
    for (size_t i = 0; i < reproduction->recipes.count; i++) {
        const struct recipe *recipe = &reproduction->recipes.items[i];
        strvec_extend(&words, &recipe->env);
        for (size_t j = 0; j < recipe->commands.count; j++)
            strvec_extend(&words, &recipe->commands.items[j]);
    }
    return words;
}

const char *recipe_top_folder(const struct recipe *recipe)
{
    return text_equal(recipe->from, BUNDLE_FROM_CALL) ? BUNDLE_FROM_SOURCES : recipe->from;
}

static void read_command(struct reproduction *reproduction, const json_t *command)
{
    const struct recipe recipe = {.from = bundle_text(command, NULL, "from"),
                                  .folder = bundle_text(command, NULL, "folder"),
                                  .env = bundle_texts(command, NULL, "environment")};
    const struct strvec words = bundle_texts(command, NULL, "words");
    if (recipe.from == NULL || !text_matches_any(recipe.from, starts) || recipe.folder == NULL ||
        words.count == 0)
        return;
    const size_t count = reproduction->recipes.count;
    if (count == 0 || !text_equal(reproduction->recipes.items[count - 1].from, recipe.from))
        LIST_APPEND(&reproduction->recipes, recipe);
    LIST_APPEND(&reproduction->recipes.items[reproduction->recipes.count - 1].commands, words);
}

static void read_location(struct reproduction *reproduction, const json_t *item)
{
    const struct location location = {bundle_text(item, NULL, "variable"),
                                      bundle_text(item, NULL, "path"),
                                      bundle_text(item, NULL, "hint")};
    if (location.variable != NULL && location.path != NULL && *location.path != '\0' &&
        location.hint != NULL &&
        location.variable[strspn(location.variable, "abcdefghijklmnopqrstuvwxyz_0123456789")] ==
            '\0')
        LIST_APPEND(&reproduction->locations, location);
}

struct reproduction reproduction_read(const json_t *metadata, const char *folder)
{
    const bool is_hang = text_equal(bundle_text(metadata, "failure", "kind"), "hang");
    struct reproduction reproduction = {
        .env = bundle_texts(metadata, "replay", "environment"),
        .start = bundle_text(metadata, "replay", "default"),
        .start_with_compiler = bundle_text(metadata, "replay", "default_with_compiler"),
        .preprocessed_file = bundle_text(metadata, "replay", "preprocessed_file"),
        .stack_bytes = bundle_number(metadata, "limits", "stack_bytes"),
        .memory_bytes = bundle_number(metadata, "limits", "address_space_bytes"),
        .milliseconds = is_hang ? bundle_number(metadata, "limits", "step_timeout_ms") : 0,
    };
    const json_t *commands = json_object_get(metadata, "commands");
    const json_t *locations = json_object_get(metadata, "locations");
    struct buffer script = {0};
    for (size_t i = 0; i < json_array_size(commands); i++)
        read_command(&reproduction, json_array_get(commands, i));
    for (size_t i = 0; i < json_array_size(locations); i++)
        read_location(&reproduction, json_array_get(locations, i));
    if (commands == NULL && file_read(path_join(folder, BUNDLE_SCRIPT), FILE_READ_LIMIT, &script))
        reproduction_parse_script(&reproduction, buffer_text(&script));
    if (reproduction.preprocessed_file != NULL &&
        !text_equal(path_folder(reproduction.preprocessed_file), BUNDLE_FROM_PREPROCESSED))
        reproduction.preprocessed_file = NULL;
    if (reproduction.start_with_compiler == NULL)
        reproduction.start_with_compiler = BUNDLE_FROM_SOURCES;
    return reproduction;
}

void reproduction_store(const struct reproduction *reproduction, json_t *metadata)
{
    json_t *commands = json_array();
    json_t *locations = json_array();
    struct strvec froms = {0};
    for (size_t i = 0; i < reproduction->recipes.count; i++) {
        const struct recipe *recipe = &reproduction->recipes.items[i];
        strvec_push(&froms, recipe->from);
        for (size_t j = 0; j < recipe->commands.count; j++)
            json_array_append_new(commands,
                                  json_pack("{s:s, s:o, s:o, s:o}", "from", recipe->from, "folder",
                                            bundle_json_word(recipe->folder), "environment",
                                            bundle_json_words(&recipe->env), "words",
                                            bundle_json_words(&recipe->commands.items[j])));
    }
    for (size_t i = 0; i < reproduction->locations.count; i++) {
        const struct location *location = &reproduction->locations.items[i];
        json_array_append_new(locations,
                              json_pack("{s:s, s:o, s:o}", "variable", location->variable, "path",
                                        bundle_json_word(location->path), "hint",
                                        bundle_json_word(location->hint)));
    }
    json_object_set_new(metadata, "replay",
                        json_pack("{s:o, s:s?, s:s?, s:s?, s:o}", "from", bundle_json_words(&froms),
                                  "default", reproduction->start, "default_with_compiler",
                                  reproduction->start_with_compiler, "preprocessed_file",
                                  reproduction->preprocessed_file, "environment",
                                  bundle_json_words(&reproduction->env)));
    json_object_set_new(metadata, "commands", commands);
    json_object_set_new(metadata, "locations", locations);
}
