#include "toolchains/intent.h"

#include "support/arena.h"
#include "support/path.h"

#include <string.h>

void intent_remove(struct intent *intent, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < intent->count; i++)
        if (!text_equal(intent->terms[i].name, name))
            intent->terms[kept++] = intent->terms[i];
    intent->count = kept;
}

static void state_phrase(struct intent *intent, const char *phrase, const char *value,
                         const char *origin)
{
    size_t length = strcspn(phrase, "+?=");
    struct term term = {.name = text_slice(phrase, length), .origin = origin};
    term.value = text_replace(strchr(phrase, '=') + 1, "%", value == NULL ? "" : value);

    if (phrase[length] == '?') {
        const struct term *earlier = intent_find(intent, term.name);
        if (earlier != NULL && earlier->origin != NULL)
            return;
    }
    if (phrase[length] != '+')
        intent_remove(intent, term.name);
    ARENA_APPEND(intent->terms, intent->count, intent->capacity, term);
}

void intent_state(struct intent *intent, const char *phrases, const char *value, const char *origin)
{
    struct strvec each = strvec_split(phrases, " ");
    for (size_t i = 0; i < each.count; i++)
        state_phrase(intent, each.items[i], value, origin);
}

void intent_refuse(struct intent *intent, const char *origin, const char *why)
{
    if (intent->refused != NULL)
        return;
    intent->refused = origin;
    intent->why = why;
}

void intent_state_argument(struct intent *intent, const struct argument *argument)
{
    const struct option *option = argument->option;
    const char *origin = strvec_join(&argument->words, " ");
    if (option == NULL) {
        intent_refuse(intent, origin, "cudacc does not know this option");
    } else if (option->means == NULL) {
        intent_refuse(intent, origin, option->why);
    } else if (option->means[0] == '\0') {
        strvec_push(&intent->notes, text_format("%s: %s", origin, option->why));
    } else if (argument->values.count == 0 && strchr(option->means, '%') == NULL) {
        intent_state(intent, option->means, NULL, origin);
    } else {
        for (size_t i = 0; i < argument->values.count; i++)
            intent_state(intent, option->means, argument->values.items[i], origin);
    }
}

const struct term *intent_find(const struct intent *intent, const char *name)
{
    for (size_t i = intent->count; i-- > 0;)
        if (text_equal(intent->terms[i].name, name))
            return &intent->terms[i];
    return NULL;
}

const char *intent_value(const struct intent *intent, const char *name)
{
    const struct term *term = intent_find(intent, name);
    return term == NULL ? NULL : term->value;
}

bool intent_is(const struct intent *intent, const char *name, const char *value)
{
    return text_equal(intent_value(intent, name), value);
}

struct strvec intent_values(const struct intent *intent, const char *name)
{
    struct strvec values = {0};
    for (size_t i = 0; i < intent->count; i++)
        if (text_equal(intent->terms[i].name, name))
            strvec_push(&values, intent->terms[i].value);
    return values;
}

bool term_is_source(const struct term *term)
{
    return text_ends(term->name, "-source");
}

size_t intent_source_count(const struct intent *intent)
{
    size_t count = 0;
    for (size_t i = 0; i < intent->count; i++)
        count += term_is_source(&intent->terms[i]);
    return count;
}

void intent_settle_goal(struct intent *intent)
{
    const struct term *stop = intent_find(intent, "stop");
    if (stop != NULL)
        intent_state(intent, "goal=%", stop->value, stop->origin);
    intent_remove(intent, "stop");
}

bool intent_names_this_machine(const struct intent *intent)
{
    for (size_t i = 0; i < intent->count; i++) {
        const struct term *term = &intent->terms[i];
        if ((text_equal(term->name, "target") && text_equal(term->value, "native")) ||
            (text_equal(term->name, "host-flag") && text_ends(term->value, "=native")))
            return true;
    }
    return false;
}

const char *intent_output(const struct intent *intent, const char *source)
{
    /* A suffix for the source's name, or a whole name. */
    static const char *const defaults[][2] = {
        {"object", ".o"},      {"ptx", ".ptx"},    {"cubin", ".cubin"},
        {"fatbin", ".fatbin"}, {"archive", "a.a"}, {"device-link", "a_dlink.o"},
        {"assembly", ".s"},
    };
    if (intent_find(intent, "output") != NULL)
        return intent_value(intent, "output");

    const char *name = "a.out";
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (intent_is(intent, "goal", defaults[i][0]))
            name = defaults[i][1];
    if (name[0] == '.')
        name = path_with_suffix(source == NULL ? "a" : path_base(source), name);
    const char *folder = intent_value(intent, "output-folder");
    return folder == NULL ? name : path_join(folder, name);
}

const char *intent_dependency_file(const struct intent *intent, const char *source)
{
    if (intent_find(intent, "deps-file") != NULL)
        return intent_value(intent, "deps-file");
    if (intent_find(intent, "output") == NULL && intent_is(intent, "goal", "link"))
        return path_with_suffix(path_base(source), ".d");
    return path_with_suffix(intent_output(intent, source), ".d");
}
