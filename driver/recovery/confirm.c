#include "driver/recovery/confirm.h"

#include "driver/run/run.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"

#include <string.h>
#include <sys/resource.h>

/* A fault of ours shows as the tool starts. One that takes longer than this is not run twice. */
#define SLOW_STEP_SECONDS 2
/* Nor is one that is plainly the tool's, after earlier steps that took this long. */
#define SLOW_CALL_SECONDS 20

const char *failure_output(const struct run *run, size_t index)
{
    const struct step_result *result = &run->results[index];
    const char *output = text_format("%s%s", buffer_text(&result->out), buffer_text(&result->err));
    return text_replace(output, text_format("%s/", plan_folder(&run->plan)), "");
}

struct fault failure_classify(const struct run *run, const struct fallback_rules *rules)
{
    const struct toolchain *toolchain = run->backend.toolchain;
    return fault_classify(rules,
                          toolchain->rules_of != NULL ? toolchain->rules_of : toolchain->name,
                          run->plan.steps[run->failed].kind, run->results[run->failed].exit,
                          failure_output(run, run->failed));
}

bool failure_has_memory_limit(void)
{
    struct rlimit space;
    struct rlimit data;
    return getrlimit(RLIMIT_AS, &space) != 0 || getrlimit(RLIMIT_DATA, &data) != 0 ||
           space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

/* Whether the message starts with a place in a file of the user's, and is about no file of ours. */
static bool is_diagnostic(const struct run *run, const struct fault *fault)
{
    const char *line = fault->summary + (*fault->summary == '"');
    const char *file = text_slice(line, strcspn(line, ":(\""));
    return fault->kind == FAULT_USER && fault->step != STEP_LINK && file_exists(file) &&
           !file_is_executable(file) &&
           !text_contains_any(fault->summary,
                              TEXTS(run->call->scratch, ".stub.c", ".fatbin.c", "/proc/"));
}

static bool is_beyond_doubt(const struct run *run, const struct fault *fault, bool was_alone)
{
    const struct step_result *result = &run->results[run->failed];
    const bool is_retried = run->call->config.fallback != FALLBACK_OFF;
    double seconds = 0;
    for (size_t i = 0; i <= run->failed; i++)
        seconds += run->results[i].work_seconds;
    if (fault->was_stopped || fault->kind == FAULT_HANG || is_diagnostic(run, fault))
        return true;
    if (failure_has_memory_limit())
        return false;
    /* Our steps ran side by side, where the compiler's would not have. */
    if (fault->kind == FAULT_MEMORY && !was_alone)
        return is_retried;
    const bool is_tools_own =
        fault->kind != FAULT_USER && (fault->lines.count > 0 || fault->kind != FAULT_BACKEND);
    return (result->work_seconds > SLOW_STEP_SECONDS && is_tools_own) ||
           (seconds > SLOW_CALL_SECONDS &&
            (fault->kind == FAULT_CRASH || fault->kind == FAULT_SOURCE));
}

/* For a translation that is several commands: the same steps, with nothing loaded into them. */
static struct run *rerun_unobserved(struct run *run)
{
    run->is_unobserved = true;
    run_reset_step(run, run->failed);
    (void)run_steps(run);
    run->is_unobserved = false;
    return run;
}

struct run *failure_confirm(struct run *run, bool was_alone)
{
    if (run->failed >= run->plan.count || run->is_unobserved || process_interruption() != 0)
        return run;
    const struct fallback_rules rules = fallback_rules_load(run->call->config.fallback_rules);
    const struct fault fault = failure_classify(run, &rules);
    if (is_beyond_doubt(run, &fault, was_alone))
        return run;
    struct run *plain = run_start_plain(run->call, &run->backend, REASON_STEP_FAILED);
    if (plain == NULL)
        return rerun_unobserved(run);
    if (plain->failed == plain->plan.count)
        return plain;
    const struct fault theirs = failure_classify(plain, &rules);
    return theirs.kind == FAULT_HANG || plain->results->exit.how == PROCESS_NOT_STARTED ||
                   fault_is_repeated(&fault, &theirs)
               ? run
               : plain;
}
