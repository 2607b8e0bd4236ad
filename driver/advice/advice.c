#include "driver/advice/advice.h"

#include "driver/advice/findings.h"
#include "driver/recovery/confirm.h"
#include "support/arena.h"

struct diagnosis {
    struct inquiry inquiry;
    struct fallback_rules rules;
    const struct cause_rule *rule;
    const char *cause;
};

/* The first of the texts whose findings can all be made, or NULL. */
static const char *first_that_holds(struct inquiry *inquiry, const struct strvec *texts)
{
    const char *text = NULL;
    for (size_t i = 0; text == NULL && i < texts->count && process_interruption() == 0; i++)
        text = findings_fill(inquiry, texts->items[i]);
    return text;
}

static bool is_well_formed(const struct cause_rule *rule)
{
    const char *mistake = findings_mistake(rule);
    if (mistake != NULL)
        text_notify("%s: %s", rule->place, mistake);
    return mistake == NULL;
}

/* Lines that match may differ in their groups, and only some of them bear the rule out. */
static const char *apply_rule(struct inquiry *inquiry, const struct cause_rule *rule)
{
    const struct fault *fault = &inquiry->fault;
    struct strset tried = {0};
    if (!fault_is_in_scope(fault, &rule->scope, rule->faults))
        return NULL;
    for (size_t i = 0; i <= fault->lines.count; i++) {
        inquiry->groups = (struct strvec){0};
        if (!fault_match_line(fault, i, rule->scope.pattern, &inquiry->groups) ||
            !strset_add(&tried, strvec_join(&inquiry->groups, "\n")))
            continue;
        if (!is_well_formed(rule))
            return NULL;
        const bool holds = rule->when == NULL || findings_fill(inquiry, rule->when) != NULL;
        const char *cause = holds ? first_that_holds(inquiry, &rule->causes) : NULL;
        if (cause != NULL)
            return cause;
    }
    return NULL;
}

struct diagnosis *advice_diagnose(const struct run *run)
{
    if (run->failed >= run->plan.count || run->results[run->failed].state != STEP_FAILED)
        return NULL;
    struct diagnosis *diagnosis = arena_alloc(sizeof *diagnosis);
    const struct fallback_rules *rules = &diagnosis->rules;
    diagnosis->rules = fallback_rules_load_with_causes(run->call->config.fallback_rules);
    diagnosis->inquiry = inquiry_open(run, failure_classify(run, rules));
    for (size_t i = 0; i < rules->cause_count && !diagnosis->inquiry.fault.was_stopped; i++) {
        diagnosis->rule = &rules->causes[i];
        diagnosis->cause = apply_rule(&diagnosis->inquiry, diagnosis->rule);
        if (diagnosis->cause != NULL)
            return diagnosis;
    }
    return NULL;
}

const char *advice_cause(const struct diagnosis *diagnosis)
{
    return text_printable(diagnosis->cause);
}

bool advice_is_final(const struct diagnosis *diagnosis)
{
    const struct inquiry *inquiry = &diagnosis->inquiry;
    const struct fault *fault = &inquiry->fault;
    if (!fault_is_retried(fault))
        return true;
    return fault->kind == FAULT_BACKEND && inquiry->call->config.fallback != FALLBACK_COMPILERS &&
           ladder_for(&diagnosis->rules, fault, backend_version(&inquiry->backend)).count == 0;
}

const char *advice_lines(struct diagnosis *diagnosis)
{
    const char *cure = first_that_holds(&diagnosis->inquiry, &diagnosis->rule->cures);
    struct buffer lines = {0};
    buffer_format(&lines, ADVICE_CAUSE_PREFIX "%s\n", advice_cause(diagnosis));
    if (cure != NULL)
        buffer_format(&lines, ADVICE_CURE_PREFIX "%s\n", text_printable(cure));
    return buffer_text(&lines);
}
