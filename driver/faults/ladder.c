/* From a fault to the changes worth trying, and from a change to a command. */
#include "driver/faults/fault.h"

#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

#define GROUP_COUNT 10

/* Compares only as many parts as `bound` has. */
static int compare_version(const char *version, const char *bound)
{
    const struct strvec have = strvec_split(version, ".");
    const struct strvec want = strvec_split(bound, ".");
    for (size_t i = 0; i < want.count; i++) {
        const unsigned long left = i < have.count ? strtoul(have.items[i], NULL, 10) : 0;
        const unsigned long right = strtoul(want.items[i], NULL, 10);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

static bool covers_version(const struct retry_rule *rule, const char *version)
{
    if (version == NULL)
        return rule->min_version == NULL && rule->max_version == NULL;
    return (rule->min_version == NULL || compare_version(version, rule->min_version) >= 0) &&
           (rule->max_version == NULL || compare_version(version, rule->max_version) <= 0);
}

bool fault_match_line(const struct fault *fault, size_t index, const regex_t *pattern,
                      struct strvec *groups)
{
    const char *line = index < fault->lines.count ? fault->lines.items[index] : fault->summary;
    regmatch_t found[GROUP_COUNT];
    if (pattern == NULL)
        return true;
    /* Most lines do not match, which is quicker to learn without the groups. */
    if (regexec(pattern, line, 0, NULL, 0) != 0 ||
        regexec(pattern, line, GROUP_COUNT, found, 0) != 0)
        return false;
    for (size_t group = 1; group < GROUP_COUNT; group++) {
        const regmatch_t span = found[group];
        strvec_push(groups, span.rm_so < 0
                                ? ""
                                : text_slice(line + span.rm_so, (size_t)(span.rm_eo - span.rm_so)));
    }
    return true;
}

bool fault_is_in_scope(const struct fault *fault, const struct rule_scope *scope, unsigned faults)
{
    return (scope->compilers.count == 0 || strvec_contains(&scope->compilers, fault->compiler)) &&
           (scope->steps == 0 || (scope->steps & 1U << fault->step) != 0) &&
           (faults == 0 || (faults & 1U << fault->kind) != 0);
}

static bool rule_matches(const struct retry_rule *rule, const struct fault *fault,
                         const char *version, struct strvec *groups)
{
    if (!fault_is_in_scope(fault, &rule->scope, rule->faults) || !covers_version(rule, version))
        return false;
    for (size_t i = 0; i <= fault->lines.count; i++)
        if (fault_match_line(fault, i, rule->scope.pattern, groups))
            return true;
    return false;
}

const char *fault_fill_groups(const char *text, const struct strvec *groups)
{
    struct buffer filled = {0};
    for (; *text != '\0'; text++) {
        if (text[0] == '\\' && text[1] >= '1' && (size_t)(text[1] - '1') < groups->count)
            buffer_append_text(&filled, groups->items[*++text - '1']);
        else
            buffer_append(&filled, text, 1);
    }
    return buffer_text(&filled);
}

static bool edit_is_empty(const struct word_edit *edit)
{
    return edit->remove == NULL && edit->add.count == 0;
}

/* The flags that a user would add to get the change, or NULL when it adds none. */
static const char *spell_change(const struct flag_change *change, const struct strvec *groups)
{
    const struct word_edit *edit =
        edit_is_empty(&change->driver_edit) ? &change->edit : &change->driver_edit;
    if (change->shown != NULL)
        return fault_fill_groups(change->shown, groups);
    return edit->add.count == 0 ? NULL : fault_fill_groups(strvec_join(&edit->add, " "), groups);
}

static void add_advice(struct ladder *ladder, const struct retry_rule *rule,
                       const struct strvec *groups)
{
    for (size_t i = 0; i < rule->suggestions.count; i++) {
        const struct flag_change *change = rule->suggestions.items[i];
        const char *flags = spell_change(change, groups);
        struct buffer line = {0};
        buffer_format(&line, "%s may help", flags == NULL ? "removing a flag" : flags);
        if (change->risk != NULL)
            buffer_format(&line, ", but it %s", change->risk);
        if (change->name != NULL)
            buffer_format(&line, "; a rule with try = [\"%s\"] turns it on", change->name);
        strvec_push_unique(&ladder->advice, buffer_text(&line));
    }
    if (rule->advice != NULL)
        strvec_push_unique(&ladder->advice, fault_fill_groups(rule->advice, groups));
}

struct ladder ladder_for(const struct fallback_rules *rules, const struct fault *fault,
                         const char *version)
{
    struct ladder ladder = {0};
    for (size_t i = 0; i < rules->retry_count; i++) {
        const struct retry_rule *rule = &rules->retries[i];
        struct strvec groups = {0};
        if (!rule_matches(rule, fault, version, &groups))
            continue;
        for (size_t j = 0; fault_is_retried(fault) && j < rule->tries.count; j++) {
            ARENA_APPEND(ladder.rungs, ladder.count, ladder.capacity,
                         (struct rung){rule, rule->tries.items[j], groups});
        }
        add_advice(&ladder, rule, &groups);
        if (rule->stop)
            break;
    }
    return ladder;
}

/* How many words the pattern takes at this place: two, one or none. */
static size_t match_words(const regex_t *pattern, const struct strvec *argv, size_t index)
{
    if (pattern == NULL)
        return 0;
    if (regexec(pattern, argv->items[index], 0, NULL, 0) == 0)
        return 1;
    if (index + 1 == argv->count)
        return 0;
    const char *pair = text_format("%s %s", argv->items[index], argv->items[index + 1]);
    return regexec(pattern, pair, 0, NULL, 0) == 0 ? 2 : 0;
}

static bool has_word(const regex_t *pattern, const struct strvec *argv)
{
    for (size_t i = 1; i < argv->count; i++)
        if (match_words(pattern, argv, i) > 0)
            return true;
    return false;
}

/* A tool's flags mean something else to a driver, so they reach one only from a rule that is not
 * about a particular tool. */
static const struct word_edit *edit_for(const struct rung *rung, const struct step *step)
{
    const struct flag_change *change = rung->change;
    const unsigned steps = rung->rule->scope.steps;
    if (step->kind != STEP_WHOLE)
        return &change->edit;
    if (edit_is_empty(&change->driver_edit) &&
        (change->step == STEP_WHOLE ||
         (change->step == STEP_KIND_COUNT && (steps == 0 || (steps & 1U << STEP_WHOLE) != 0))))
        return &change->edit;
    return &change->driver_edit;
}

bool rung_apply(const struct rung *rung, const struct step *step, struct strvec *argv,
                const char **shown)
{
    const struct flag_change *change = rung->change;
    const struct word_edit *edit = edit_for(rung, step);
    if ((change->needs != NULL && !has_word(change->needs, &step->argv)) ||
        has_word(change->unless, &step->argv))
        return false;

    struct strvec removed = {0};
    *argv = STRVEC(step->argv.items[0]);
    for (size_t i = 1; i < step->argv.count;) {
        size_t count = match_words(edit->remove, &step->argv, i);
        if (count == 0)
            strvec_push(argv, step->argv.items[i++]);
        while (count-- > 0)
            strvec_push(&removed, step->argv.items[i++]);
    }
    struct strvec added = {0};
    for (size_t i = 0; i < edit->add.count; i++)
        strvec_push(&added, fault_fill_groups(edit->add.items[i], &rung->groups));
    strvec_extend(argv, &added);

    *shown = spell_change(change, &rung->groups);
    if (*shown == NULL)
        *shown = text_format("%s removed", strvec_join(&removed, " "));
    return !text_equal(strvec_join(&removed, " "), strvec_join(&added, " "));
}
