/* The fallback rules: what compilers' messages mean, which flags to try after a failure, and its
 * known causes. docs/fallback.md and docs/advice.md describe the files. */
#ifndef CUDACC_DRIVER_FAULTS_RULES_H
#define CUDACC_DRIVER_FAULTS_RULES_H

#include "plan/step.h"

#include <regex.h>

#define FALLBACK_RULES_FORMAT 1
/* In the installation's configuration folder. */
#define FALLBACK_RULES_FILE "cudacc/fallback-rules.conf"
#define CAUSES_FILE "cudacc/causes.conf"

enum fault_kind {
    FAULT_USER,   /* passed on as it is */
    FAULT_SOURCE, /* bundled, but a retry could only hide a bug in the source */
    FAULT_BACKEND,
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_MEMORY,
    FAULT_KIND_COUNT
};

/* "user", "source", "backend", ...: the names in rules and bundles. */
const char *fault_kind_name(enum fault_kind kind);

/* Which failures an entry is about. What is zero or NULL does not narrow it. */
struct rule_scope {
    struct strvec compilers;
    unsigned steps;         /* a bit for each step_kind */
    const regex_t *pattern; /* for one line of output */
};

struct message_rule {
    struct rule_scope scope;
    enum fault_kind means;
};

struct word_edit {
    const regex_t *remove; /* a whole word, or two neighbours joined by a space; or NULL */
    struct strvec add;     /* \1 to \9 stand for the groups of the rule's pattern */
};

struct flag_change {
    const char *name;
    enum step_kind step; /* the step to change; STEP_KIND_COUNT for the one that failed */
    struct word_edit edit;
    struct word_edit driver_edit; /* the same, in the flags of the compiler's driver */
    const char *shown;            /* in the notice, when the flags do not say it well; or NULL */
    const char *risk;             /* what it can alter beyond speed, or NULL */
    const regex_t *needs;         /* a word that the command must have, or NULL */
    const regex_t *unless;        /* a word that it must not have, or NULL */
};

struct change_list {
    const struct flag_change **items;
    size_t count;
    size_t capacity;
};

struct retry_rule {
    struct rule_scope scope;
    unsigned faults;         /* a bit for each fault_kind */
    const char *min_version; /* or NULL */
    const char *max_version; /* or NULL; "19" takes in 19.1.7 */
    struct change_list tries;
    struct change_list suggestions;
    const char *reason; /* or NULL */
    const char *advice; /* for when nothing works, or NULL */
    bool stop;          /* later rules are not consulted */
};

/* Its texts hold findings (driver/advice/findings.h) and the groups of its pattern. */
struct cause_rule {
    struct rule_scope scope;
    unsigned faults;      /* a bit for each fault_kind */
    const char *place;    /* "FILE:LINE" */
    const char *when;     /* findings that must all have an answer, or NULL */
    struct strvec causes; /* alternatives, best first */
    struct strvec cures;  /* likewise */
};

/* In order of precedence. */
struct fallback_rules {
    struct message_rule *messages;
    size_t message_count;
    size_t message_capacity;
    struct retry_rule *retries;
    size_t retry_count;
    size_t retry_capacity;
    struct cause_rule *causes;
    size_t cause_count;
    size_t cause_capacity;
    struct change_list changes;
    /* A line for each entry or file that was left out, with file, line and cause. */
    struct strvec problems;
};

/* Adds a file's entries, ahead of those already there. It may name their changes. */
void fallback_rules_read(struct fallback_rules *rules, const char *path);
/* The installation's rules, and ahead of them the user's file, which may be NULL. */
struct fallback_rules fallback_rules_load(const char *user_file);
/* The same, with the installation's causes. */
struct fallback_rules fallback_rules_load_with_causes(const char *user_file);

#endif
