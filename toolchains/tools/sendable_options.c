/* Checks a step's arguments against its tool's list, and moves its files to a worker's folder. */
#include "toolchains/sendable.h"

#include "support/path.h"

#include <string.h>

#define DIGITS "0123456789"
#define WORD_BYTES DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_,-"

static bool is_made_of(const char *text, const char *bytes)
{
    return *text != '\0' && *text != '-' && text[strspn(text, bytes)] == '\0';
}

/* Sets `value` when the argument holds one. */
static const struct sendable_options *find_option(const struct sendable_options *options,
                                                  const char *argument, const char **value)
{
    for (; options->names != NULL; options++) {
        const struct strvec names = strvec_split(options->names, " ");
        for (size_t i = 0; i < names.count; i++) {
            const char *rest = text_after(argument, names.items[i]);
            if (rest == NULL)
                continue;
            *value = *rest == '=' ? rest + 1 : *rest == '\0' ? NULL : rest;
            if (*rest == '\0' || (*rest == '=' && options->operand != OPERAND_NONE) ||
                (options->operand == OPERAND_GLUED && is_made_of(rest, DIGITS)))
                return options;
        }
    }
    return NULL;
}

const char *sendable_move_path(const char *path, const char *from, const char *to)
{
    const char *name = text_after(path, text_format("%s/", from));
    if (name == NULL || *from != '/' || *name == '/')
        return NULL;
    const struct strvec parts = strvec_split(name, "/");
    return parts.count == 0 || strvec_contains(&parts, "..") ? NULL : path_join(to, name);
}

static const char *move_value(enum operand operand, const char *value, const char *from,
                              const char *to)
{
    if (operand == OPERAND_PATH)
        return sendable_move_path(value, from, to);
    /* The tool might take a label for an option, or for a file of options. */
    if (operand == OPERAND_LABEL)
        return *value == '-' || *value == '@' ? NULL : value;
    return is_made_of(value, WORD_BYTES) ? value : NULL;
}

const char *sendable_move_arguments(const char *tool, const struct strvec *args, const char *from,
                                    const char *to, struct strvec *moved)
{
    const struct sendable_options *options = tool_in_toolkit(tool)->sendable->options;
    for (size_t i = 0; i < args->count; i++) {
        const char *argument = args->items[i];
        const char *value = argument;
        enum operand operand = OPERAND_PATH;
        if (*argument == '-') {
            const struct sendable_options *option = find_option(options, argument, &value);
            if (option == NULL ||
                (option->operand != OPERAND_NONE && value == NULL && i + 1 == args->count))
                return argument;
            operand = option->operand;
            if (value == NULL) {
                strvec_push(moved, argument);
                if (operand == OPERAND_NONE)
                    continue;
                value = argument = args->items[++i];
            }
        }
        const char *moved_value = move_value(operand, value, from, to);
        if (moved_value == NULL)
            return argument;
        strvec_push(moved, text_format("%.*s%s", (int)(value - argument), argument, moved_value));
    }
    return NULL;
}
