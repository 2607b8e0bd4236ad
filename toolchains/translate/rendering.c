#include "toolchains/intent.h"

#include <string.h>

/* How much of the term the pattern pins down; 0 when it does not match. */
static size_t match_length(const char *pattern, const struct term *term)
{
    if (pattern[0] != term->name[0])
        return 0;
    const char *rest = text_after(pattern, term->name);
    if (rest == NULL || (rest[0] != '\0' && rest[0] != '='))
        return 0;
    if (rest[0] == '\0')
        return 1;

    const char *value = rest + 1;
    size_t length = strlen(value);
    if (text_ends(value, "*"))
        return strncmp(term->value, value, length - 1) == 0 ? length + 1 : 0;
    return text_equal(term->value, value) ? length + 3 : 0;
}

const struct rendering *rendering_next(const struct rendering_table *table, const struct term *term,
                                       const struct rendering *previous)
{
    const struct rendering *end = table->rows + table->count;
    if (previous != NULL)
        return previous + 1 < end && text_equal(previous[1].pattern, previous->pattern)
                   ? previous + 1
                   : NULL;

    const struct rendering *best = NULL;
    size_t longest = 0;
    for (const struct rendering *row = table->rows; row < end; row++) {
        size_t length = match_length(row->pattern, term);
        if (length > longest) {
            longest = length;
            best = row;
        }
    }
    return best;
}

void rendering_spell_term(const struct rendering_table *table, const struct term *term,
                          unsigned place, unsigned version, struct strvec *argv)
{
    const struct rendering *row = NULL;
    while ((row = rendering_next(table, term, row)) != NULL) {
        if ((row->places & place) == 0 || row->since > version)
            continue;
        struct strvec words = strvec_split(row->words, " ");
        for (size_t i = 0; i < words.count; i++) {
            const char *value = term->value;
            if (table->escape != NULL)
                value = table->escape(words.items[i], value);
            strvec_push(argv, text_replace(words.items[i], "%", value));
        }
    }
}

void rendering_spell(const struct rendering_table *table, const struct intent *intent,
                     unsigned place, unsigned version, struct strvec *argv)
{
    for (size_t i = 0; i < intent->count; i++)
        rendering_spell_term(table, &intent->terms[i], place, version, argv);
}

static const char *term_title(const struct term *term)
{
    if (term->origin != NULL)
        return term->origin;
    return text_format("the default %s=%s", term->name, term->value);
}

void rendering_check(const struct rendering_table *table, struct intent *intent)
{
    for (size_t i = 0; i < intent->count; i++) {
        const struct term *term = &intent->terms[i];
        const struct rendering *row = rendering_next(table, term, NULL);
        if (row == NULL)
            intent_refuse(intent, term_title(term), "it has no equivalent there");
        else if (row->fidelity == REFUSED)
            intent_refuse(intent, term_title(term), row->why);
    }
}

struct strvec rendering_approximations(const struct rendering_table *table,
                                       const struct intent *intent)
{
    struct strvec lines = {0};
    for (size_t i = 0; i < intent->count; i++) {
        const struct term *term = &intent->terms[i];
        const struct rendering *row = NULL;
        while ((row = rendering_next(table, term, row)) != NULL)
            if (row->fidelity == APPROXIMATE)
                strvec_push_unique(&lines, text_format("%s: %s", term_title(term), row->why));
    }
    return lines;
}
