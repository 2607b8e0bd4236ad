
#include "driver/commands/wording.h"
#include "plan/reasons.h"
#include "support/path.h"

#include <string.h>

static const char *first_output(const struct past_call *call)
{
    return call->outputs.count == 0 ? "" : past_call_path(call, call->outputs.items[0]);
}

/* A source may be built several ways, so a call with the same output is the better match. */
static const struct past_call *earlier_call(const struct journal *journal, size_t index)
{
    const char *subject = past_call_subject(&journal->calls[index]);
    const char *output = first_output(&journal->calls[index]);
    const struct past_call *same_source = NULL;
    for (size_t i = index; i-- > 0;) {
        const struct past_call *call = &journal->calls[i];
        if (call->outcome == CALL_FAILED || text_equal(call->reason, REASON_QUERY) ||
            (call->outputs.count == 0) != (*output == '\0') ||
            !text_equal(past_call_subject(call), subject))
            continue;
        if (text_equal(first_output(call), output))
            return call;
        same_source = same_source == NULL ? call : same_source;
    }
    return same_source;
}

static struct strvec only_in(const struct strvec *these, const struct strvec *those)
{
    struct strvec unmatched = strvec_copy(those);
    struct strvec found = {0};
    for (size_t i = 0; i < these->count; i++) {
        const size_t match = strvec_find(&unmatched, these->items[i]);
        if (match < unmatched.count)
            strvec_remove(&unmatched, match);
        else
            strvec_push(&found, these->items[i]);
    }
    return found;
}

static void compare_arguments(const struct strvec *before, const struct strvec *now,
                              struct strvec *causes)
{
    if (before->count == 0 || now->count == 0)
        return;
    const struct strvec added = only_in(now, before);
    const struct strvec removed = only_in(before, now);
    if (added.count > 0)
        strvec_push(causes, text_format("arguments added: %s", strvec_join(&added, " ")));
    if (removed.count > 0)
        strvec_push(causes, text_format("arguments removed: %s", strvec_join(&removed, " ")));
    if (added.count + removed.count == 0 &&
        !text_equal(strvec_shell_quote(before), strvec_shell_quote(now)))
        strvec_push(causes, "the arguments are in another order");
}

static void compare_variables(const struct strvec *before, const struct strvec *now,
                              struct strvec *causes)
{
    struct strvec changed = only_in(now, before);
    const struct strvec gone = only_in(before, now);
    strvec_extend(&changed, &gone);
    for (size_t i = 0; i < changed.count; i++)
        strvec_push_unique(causes,
                           text_format("the variable %.*s changed",
                                       (int)strcspn(changed.items[i], "="), changed.items[i]));
}

static void compare_calls(const struct past_call *before, const struct past_call *now,
                          struct strvec *causes)
{
    if (!text_equal(before->compiler, now->compiler))
        strvec_push(causes, text_format("the compiler changed from %s to %s", before->compiler,
                                        now->compiler));
    compare_arguments(&before->arguments, &now->arguments, causes);
    compare_variables(&before->variables, &now->variables, causes);
    if (text_equal(before->folder, now->folder))
        return;
    const size_t repeated = strvec_find(causes, "the working folder changed");
    if (repeated < causes->count)
        strvec_remove(causes, repeated);
    strvec_push(causes, text_format("the working folder changed from %s", before->folder));
}

static const char *cause_when_nothing_changed(const struct past_call *before,
                                              const struct past_call *now)
{
    if (before == NULL)
        return "no earlier compile of this file is on record";
    if (before->reason[0] != '\0')
        return text_format("the last result was not stored, since %s",
                           reason_advice(before->reason)->meaning);
    if (now->arguments.count == 0)
        return "the arguments, too many to keep on record, may have changed";
    return "the last result is no longer in the cache: it was evicted, cleaned or damaged";
}

/* Names the setting that would let a compile of the same file in another checkout serve this one.
 */
static const char *other_checkout(const struct journal *journal, size_t index)
{
    const struct past_call *now = &journal->calls[index];
    const bool is_whole = now->step_count == 1 && now->steps->kind == STEP_WHOLE;
    const bool has_setting =
        strvec_contains(&now->variables, "CUDACC_REPRODUCIBLE=1") ||
        (now->variables.count > 0 && text_starts(now->variables.items[0], "CUDACC_BASE_DIR="));
    if (now->sources.count == 0 || (has_setting && !is_whole))
        return NULL;
    const char *subject = past_call_subject(now);
    for (size_t i = index; i-- > 0;) {
        const struct past_call *call = &journal->calls[i];
        const char *other = past_call_subject(call);
        if (call->outcome == CALL_FAILED || text_equal(call->folder, now->folder) ||
            text_equal(other, subject) ||
            !text_equal(path_relative(other, call->folder), path_relative(subject, now->folder)))
            continue;
        if (is_whole)
            return text_format(
                "it was compiled before only as %s, and a compiler that runs as typed "
                "is cached for one folder; `cudacc run` gets behind a wrapper",
                other);
        return text_format(
            "it was compiled before only as %s; with CUDACC_BASE_DIR=%s, checkouts share results",
            other, path_common(call->folder, path_common(now->folder, other)));
    }
    return NULL;
}

struct strvec causes_of_miss(const struct journal *journal, size_t index)
{
    const struct past_call *call = &journal->calls[index];
    struct strvec causes = {0};
    if (call->outcome != CALL_MISS && call->outcome != CALL_FAILED)
        return causes;
    if (call->verify_mismatch)
        strvec_push(&causes, "verifying showed that the cached result was wrong");
    if (call->change[0] != '\0')
        strvec_push(&causes, call->change);
    const struct past_call *before = earlier_call(journal, index);
    if (before != NULL)
        compare_calls(before, call, &causes);
    else if (causes.count == 0 && other_checkout(journal, index) != NULL)
        strvec_push(&causes, other_checkout(journal, index));
    if (causes.count == 0 && call->outcome == CALL_MISS &&
        (before == NULL || call->reason[0] == '\0'))
        strvec_push(&causes, cause_when_nothing_changed(before, call));
    return causes;
}

static bool is_like(const struct past_step *step, const struct past_step *other)
{
    return step->kind == other->kind && text_equal(step->arch, other->arch) &&
           text_equal(step->source, other->source);
}

const char *cause_of_step(const struct journal *journal, size_t index, const struct past_step *step)
{
    if (origin_is_reuse(step->origin))
        return "";
    if (step->change[0] != '\0')
        return step->change;
    if (step->key == 0)
        return step->why_unstored[0] == '\0' ? "" : reason_advice(step->why_unstored)->meaning;
    bool has_command = false;
    bool has_other_command = false;
    for (const struct past_call *call = journal->calls + index; call-- > journal->calls;) {
        for (const struct past_step *old = call->steps; old < call->steps + call->step_count;
             old++) {
            if (old->key == step->key)
                return old->failed                    ? "it failed the last time"
                       : old->why_unstored[0] != '\0' ? reason_advice(old->why_unstored)->meaning
                                                      : "its result is no longer in the cache";
            has_command |= old->command == step->command;
            has_other_command |= old->command != 0 && is_like(step, old);
        }
    }
    if (has_command)
        return step->kind == STEP_PREPROCESS ? "the source changed" : "its input changed";
    return has_other_command ? "its arguments or variables changed" : "its command is new";
}
