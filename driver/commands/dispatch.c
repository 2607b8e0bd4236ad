/* The table of commands, and the reading of their arguments. */
#include "driver/commands/commands.h"
#include "support/suggest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct command commands[] = {
    {"doctor", command_doctor, "[--json]",
     "list the compilers and toolkits found, and try each compiler"},
    {"translate", command_translate, "[--json] [--from DIALECT] [--to BACKEND] -- ARGS | --table",
     "show what a command line becomes on another compiler"},
    {"stats", command_stats, "[--json] [--zero] [--check]",
     "show hits, misses, time saved, size and rescues"},
    {"explain", command_explain, "[--json] [--all | FILE]", "say why a file was compiled again"},
    {"trace", command_trace, "[--json] [-o FILE]",
     "show where the last build's time went, and write a trace for Perfetto"},
    {"bundle", command_bundle,
     "list [--json]\n"
     "       cudacc bundle show [--json] [BUNDLE]\n"
     "       cudacc bundle replay [--json] [--with COMPILER] [--from PLACE] [--source FILE] "
     "[BUNDLE]\n"
     "       cudacc bundle reduce [--json] [--with COMPILER] [--time-limit TIME] [-o FILE] "
     "[BUNDLE]",
     "list, show, replay or reduce the bundles of compiler failures"},
    {"clean", command_clean, "[--json] [--keep SIZE]", "empty the cache, or shrink it to a size"},
    {"config", command_config, "[--json] [KEY]",
     "show each setting and where it came from, and check the files"},
    {"flush", command_flush, "[--check] [--timeout TIME] [--json]",
     "wait until uploads to the shared cache have finished"},
    {"version", command_version, "[--json]", "show cudacc's own version"},
    {"help", command_help, "[COMMAND]", "show this list, or how to use a command"},
    {NULL, NULL, NULL, NULL},
};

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

int commands_dispatch(const struct strvec *words)
{
    const struct command *command = commands_find(words->count == 0 ? "help" : words->items[0]);
    if (command == NULL)
        return EXIT_USAGE;
    struct strvec args = strvec_copy(words);
    if (args.count > 0)
        strvec_remove(&args, 0);
    struct config config;
    config_load(&config);
    if (args.count == 1 && (strvec_contains(&args, "--help") || strvec_contains(&args, "-h"))) {
        args.items[0] = command->name;
        return command_help(&config, &args);
    }
    int status = command->run(&config, &args);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        text_notify("cannot write the output: %s", strerror(errno));
        status = EXIT_FAILURE;
    }
    for (size_t i = 0; i < config.problems.count; i++)
        text_notify("%s", config.problems.items[i]);
    return status;
}
