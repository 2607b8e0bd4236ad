/* Finds a command by its name, and reads its arguments. */
#include "driver/commands/commands.h"
#include "support/suggest.h"

#include <string.h>

#define ROW(name, usage, summary) {#name, usage, summary},
const struct command commands[] = {COMMANDS(ROW){NULL, NULL, NULL}};

const struct command *commands_find(const char *name)
{
    struct strvec names = {0};
    for (const struct command *command = commands; command->name != NULL; command++) {
        if (text_equal(command->name, name))
            return command;
        strvec_push(&names, command->name);
    }
    const char *suggestion = suggest_clause(name, &names);
    text_notify("'%s' is not a command, a file or a compiler%s", name,
                suggestion[0] == '\0' ? "; see 'cudacc help'" : suggestion);
    return NULL;
}

int commands_usage_error(const char *name, const char *mistake)
{
    text_notify("%s", mistake);
    const struct command *command = commands_find(name);
    if (command != NULL)
        text_notify("usage: cudacc %s %s", name, command->usage);
    return EXIT_USAGE;
}

bool commands_need_cache(const struct config *config)
{
    if (config->dir == NULL)
        text_notify("there is no cache folder; set HOME or CUDACC_DIR");
    return config->dir != NULL;
}

/* Takes the option at `*index`, and its value. Returns NULL, or the mistake. */
static const char *take_option(const struct command_option *options, const struct strvec *args,
                               size_t *index)
{
    const char *word = args->items[*index];
    const char *name = text_slice(word, strcspn(word, "="));
    const char *joined = text_after(word + strlen(name), "=");
    struct strvec names = {0};
    for (; options->name != NULL && !text_equal(options->name, name); options++)
        strvec_push(&names, options->name);
    if (options->name == NULL)
        return text_format("unknown option '%s'%s", name, suggest_clause(name, &names));
    if (options->given != NULL) {
        *options->given = true;
        return joined == NULL ? NULL : text_format("%s takes no value", name);
    }
    *options->value = joined != NULL ? joined : args->items[++*index];
    return *options->value != NULL ? NULL : text_format("%s needs a value", name);
}

bool commands_parse(const char *name, const struct strvec *args,
                    const struct command_option *options, size_t max_operands,
                    struct strvec *operands)
{
    const char *mistake = NULL;
    bool options_ended = false;
    for (size_t i = 0; i < args->count && mistake == NULL; i++) {
        const char *word = args->items[i];
        if (!options_ended && text_equal(word, "--"))
            options_ended = true;
        else if (!options_ended && word[0] == '-' && word[1] != '\0')
            mistake = take_option(options, args, &i);
        else if (operands != NULL && operands->count < max_operands)
            strvec_push(operands, word);
        else
            mistake = text_format("unexpected argument '%s'", word);
    }
    if (mistake != NULL)
        commands_usage_error(name, mistake);
    return mistake == NULL;
}
