/* What kind of failure a step had, and the retries that the rules offer for it. */
#ifndef CUDACC_DRIVER_FAULTS_FAULT_H
#define CUDACC_DRIVER_FAULTS_FAULT_H

#include "driver/faults/rules.h"

struct fault {
    enum fault_kind kind;
    const char *compiler;  /* the toolchain's name */
    enum step_kind step;   /* for a STEP_WHOLE, the step within it, if its messages tell */
    const char *summary;   /* one line for people */
    const char *signature; /* the summary without addresses, line numbers and file names */
    bool was_stopped;      /* by someone, as with Ctrl-C */
    struct strvec lines;   /* the output, without colours and quoted source */
    struct strvec quoted;  /* the lines of source that the output points into */
};

struct fault fault_classify(const struct fallback_rules *rules, const char *compiler,
                            enum step_kind step, struct process_exit exit, const char *output);
/* Whether a driver that ran all the steps failed as this one step did. */
bool fault_is_repeated(const struct fault *step, const struct fault *whole);
bool fault_is_retried(const struct fault *fault);
/* "crashed", "failed", "timed out", ... */
const char *fault_verb(const struct fault *fault);

/* Leaves the scope's pattern aside. `faults` has a bit for each fault_kind, or is 0 for any. */
bool fault_is_in_scope(const struct fault *fault, const struct rule_scope *scope, unsigned faults);
/* Whether one of its lines matches, and then appends the groups from \1. A tool that dies of a
 * signal prints nothing, so the summary counts as the line after the last. NULL matches any. */
bool fault_match_line(const struct fault *fault, size_t index, const regex_t *pattern,
                      struct strvec *groups);
/* The text with those groups in place of \1 to \9. */
const char *fault_fill_groups(const char *text, const struct strvec *groups);

/* One change, as a matching rule offers it. */
struct rung {
    const struct retry_rule *rule;
    const struct flag_change *change;
    struct strvec groups; /* of the rule's pattern, from \1 */
};

struct ladder {
    struct rung *rungs; /* mildest first */
    size_t count;
    size_t capacity;
    struct strvec advice; /* lines for when nothing works */
};

/* `version` is NULL when it is not known, and then no rule that names versions applies. */
struct ladder ladder_for(const struct fallback_rules *rules, const struct fault *fault,
                         const char *version);

/* The step's command after the change, and the change as a user would spell it. False when it does
 * not apply to this step, or changes nothing. */
bool rung_apply(const struct rung *rung, const struct step *step, struct strvec *argv,
                const char **shown);

#endif
