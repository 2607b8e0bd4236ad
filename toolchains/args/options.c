#include "toolchains/options.h"

#include "support/arena.h"

struct argument *arguments_add(struct argument_list *list)
{
    LIST_APPEND(list, (struct argument){0});
    return &list->items[list->count - 1];
}

enum argument_role argument_role(const struct argument *argument)
{
    return argument->is_input         ? ROLE_INPUT
           : argument->option == NULL ? ROLE_KEPT
                                      : argument->option->role;
}

const struct argument *arguments_last(const struct argument_list *list, const char *long_name)
{
    for (size_t i = list->count; i-- > 0;) {
        const struct option *option = list->items[i].option;
        if (option != NULL && text_equal(option->long_name, long_name))
            return &list->items[i];
    }
    return NULL;
}

const char *arguments_value(const struct argument_list *list, const char *long_name)
{
    const struct argument *argument = arguments_last(list, long_name);
    if (argument == NULL || argument->values.count == 0)
        return NULL;
    return argument->values.items[argument->values.count - 1];
}
