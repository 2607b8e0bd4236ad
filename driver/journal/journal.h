/* What the journal holds, and its files under the cache folder.
 *
 * Calls are appended to `current`. When that is full it becomes `previous`, whose calls are first
 * added to `totals`, so that details are bounded while counts last. */
#ifndef CUDACC_DRIVER_JOURNAL_JOURNAL_H
#define CUDACC_DRIVER_JOURNAL_JOURNAL_H

#include "driver/journal/record.h"

#define CALL_OUTCOME_COUNT (CALL_FAILED + 1)

/* Times are in microseconds. Text that is not set is "". */
struct past_step {
    enum step_kind kind;
    enum step_origin origin;
    bool failed;
    const char *tool;
    const char *arch;
    const char *source;
    const char *why_unstored;
    uint64_t started;
    uint64_t duration;
    uint64_t spent;   /* of processor time, where that is known */
    uint64_t work;    /* that the tool took when it really ran */
    uint64_t command; /* these three as in step_result */
    uint64_t key;
    const char *change;
};

struct past_call {
    bool is_reset; /* not a call: the counts start again here */
    enum call_outcome outcome;
    uint64_t started;
    uint64_t duration;
    uint64_t saved;
    bool verify_mismatch;
    const char *reason;
    const char *change;
    const char *notice;
    const char *folder;
    const char *compiler;
    const char *ignored_backend; /* the setting, if a launcher was given another compiler */
    struct strvec sources;       /* as typed, like the outputs */
    struct strvec outputs;
    struct strvec arguments; /* each with its value; none when there were too many to keep */
    struct strvec variables; /* NAME=VALUE, of those that change outputs */
    struct past_step *steps;
    size_t step_count;
};

struct reason_count {
    const char *reason;
    uint64_t calls;
};

/* An output whose last build needed a rescue. Paths are absolute. */
struct rescued_file {
    const char *output;
    const char *source;
    const char *notice;
};

struct totals {
    struct counts {
        uint64_t since;
        uint64_t saved;
        uint64_t spent; /* by the tools that ran, and by cudacc on steps that it reused */
        uint64_t rescues;
        uint64_t verify_mismatches;
        uint64_t links; /* calls that only link, which are no misses */
        uint64_t calls[CALL_OUTCOME_COUNT];
        uint64_t steps[STEP_KIND_COUNT][STEP_ORIGIN_COUNT];
    } counts;
    struct reason_count *reasons;
    size_t reason_count;
    size_t reason_capacity;
    struct rescued_file *rescued; /* a reset leaves these */
    size_t rescued_count;
    size_t rescued_capacity;
};

struct journal {
    struct past_call *calls; /* in the order that they ended, without resets */
    size_t count;
    size_t capacity;
    struct totals totals;
};

/* Locally or from the shared cache. */
bool past_call_was_hit(const struct past_call *call);
/* A file that the call named, as an absolute path with no "." or "..". */
const char *past_call_path(const struct past_call *call, const char *name);
/* Its first source, or else its first output, as an absolute path; or "". */
const char *past_call_subject(const struct past_call *call);
/* The index of the first call of the last build, which reaches back to a long pause, a reset, or a
 * call whose output was made again. */
size_t journal_last_build(const struct journal *journal);

/* Damaged records, and those of other formats, are passed over. */
void journal_load(const struct config *config, struct journal *journal);
bool journal_append(const struct config *config, const struct past_call *call);

#endif
