/* The manual's tables, made from the option and rendering tables. */
#include "toolchains/translation.h"

#include "support/arena.h"

#include <string.h>

#define PLACEHOLDER "X"

/* Terms that a dialect's own code turns into others before a backend sees them. */
static const char *const private_terms[][2] = {
    {"arch", "target"},   {"no-arch", "target"},     {"with-ptx", "target"},
    {"no-ptx", "target"}, {"stop", "goal"},          {"full-debug", "device-debug"},
    {"language", NULL},   {"forward-unknown", NULL}, {"cuda", NULL},
};

static const char *spelling(const struct rendering *row, const char *value)
{
    const char *words = text_replace(row->words, "%", value);
    if (row->fidelity == REFUSED)
        return text_format("**refused**: %s", row->why);
    if (words[0] == '\0')
        return row->fidelity == EXACT ? "nothing needed"
                                      : text_format("*approximate*: %s", row->why);
    if (row->places != BY_CODE || words[0] == '-')
        words = text_format("`%s`", words);
    if (row->since > 0)
        words = text_format("%s (from %u)", words, row->since);
    return row->fidelity == EXACT ? words : text_format("%s, *approximate*: %s", words, row->why);
}

static const char *spell_term(const struct rendering_table *table, const struct term *term)
{
    struct strvec parts = {0};
    for (const struct rendering *row = NULL; (row = rendering_next(table, term, row)) != NULL;)
        strvec_push_unique(&parts, spelling(row, term->value));
    return parts.count == 0 ? NULL : strvec_join(&parts, ", ");
}

/* For an option whose values each have their own rows. */
static void spell_each_value(const struct rendering_table *table, const char *name,
                             struct strvec *parts)
{
    for (const struct rendering *row = table->rows; row < table->rows + table->count; row++) {
        const char *value = text_after(row->pattern, text_format("%s=", name));
        if (value == NULL)
            continue;
        struct term term = {name, text_replace(value, "*", "..."), NULL};
        strvec_push_unique(parts, text_format("`%s`: %s", term.value, spell_term(table, &term)));
    }
}

static const char *cell(const struct option *option, const struct rendering_table *table)
{
    if (option->means == NULL)
        return text_format("**refused**: %s", option->why);
    if (option->means[0] == '\0')
        return text_format("ignored: %s", option->why);

    struct intent intent = {0};
    struct strvec parts = {0};
    intent_state(&intent, option->means, PLACEHOLDER, NULL);
    if (intent_is(&intent, "stop", "dependencies"))
        intent_remove(&intent, "deps");
    for (struct term *term = intent.terms; term != END_OF(intent.terms, intent.count); term++) {
        for (size_t i = 0; i < COUNT_OF(private_terms); i++)
            if (text_equal(term->name, private_terms[i][0]))
                term->name = private_terms[i][1];
        if (term->name == NULL) {
            strvec_push(&parts, "applied to the other arguments");
            continue;
        }
        size_t before = parts.count;
        bool is_flag = text_ends(term->name, "-flag") && text_equal(term->value, PLACEHOLDER);
        if (is_flag)
            strvec_push(&parts, "by [flag](#flags-for-other-tools)");
        else if (text_equal(term->value, PLACEHOLDER))
            spell_each_value(table, term->name, &parts);
        const char *general = is_flag ? NULL : spell_term(table, term);
        if (general != NULL)
            strvec_push_unique(&parts,
                               parts.count > before ? text_format("else %s", general) : general);
        else if (parts.count == before)
            strvec_push(&parts, TRANSLATION_MISSING_ROW);
    }
    if (parts.count > 1 && strvec_contains(&parts, "nothing needed"))
        strvec_remove(&parts, strvec_find(&parts, "nothing needed"));
    return strvec_join(&parts, "; ");
}

static const char *option_names(const struct option *option)
{
    const char *value = option->form == OPTION_FLAG       ? ""
                        : option->form == OPTION_ATTACHED ? "..."
                        : strchr("=,", option->long_name[strlen(option->long_name) - 1]) != NULL
                            ? PLACEHOLDER
                            : " " PLACEHOLDER;
    if (option->form == OPTION_ATTACHED && option->means != NULL &&
        strchr(option->means, '%') != NULL)
        value = PLACEHOLDER;
    if (option->short_name == NULL || text_equal(option->long_name + 1, option->short_name))
        return text_format("`%s%s`", option->long_name, value);
    return text_format("`%s%s`, `%s`", option->long_name, value, option->short_name);
}

static void add_dialect(struct buffer *text, const struct toolchain *dialect)
{
    const struct toolchain *others[2] = {toolchains[dialect == toolchains[0] ? 1 : 0],
                                         toolchains[dialect == toolchains[2] ? 1 : 2]};
    buffer_format(text, "### %s's options\n\n| Option | On %s | On %s |\n|---|---|---|\n",
                  dialect->name, others[0]->name, others[1]->name);

    const struct option_table *table = dialect->options;
    for (const struct option *row = table->rows; row < table->rows + table->count; row++) {
        const char *first = cell(row, others[0]->renderings);
        const char *second = cell(row, others[1]->renderings);
        buffer_format(text, "| %s | %s | %s |\n", option_names(row), first,
                      text_equal(first, second) ? "the same" : second);
    }
    buffer_append_text(text, "\n");
}

static void add_passed_flags(struct buffer *text, const struct toolchain *backend)
{
    const struct rendering_table *table = backend->renderings;
    for (const struct rendering *row = table->rows; row < table->rows + table->count; row++) {
        const char *mark = strstr(row->pattern, "-flag");
        if (mark == NULL)
            continue;
        const char *flag = text_after(mark, "-flag=");
        flag = flag == NULL ? PLACEHOLDER : text_replace(flag, "*", "...");
        bool reaches_device = row->places != IN_ANY && (row->places & IN_DEVICE) != 0;
        buffer_format(text, "| %s | %.*s | `%s` | %s%s |\n", backend->name,
                      (int)(mark - row->pattern), row->pattern, flag, spelling(row, flag),
                      reaches_device ? "; device code gets it too" : "");
    }
}

const char *translation_reference(void)
{
    struct buffer text = {0};
    for (size_t i = 0; toolchains[i] != NULL; i++)
        add_dialect(&text, toolchains[i]);
    buffer_append_text(&text, "### Flags for other tools\n\n"
                              "| Backend | Meant for | Flag | Becomes |\n|---|---|---|---|\n");
    for (size_t i = 0; toolchains[i] != NULL; i++)
        add_passed_flags(&text, toolchains[i]);
    return text.data;
}
