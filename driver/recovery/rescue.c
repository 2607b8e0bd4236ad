/* Takes a run from one failed step to the next, each through its own ladder, then to another
 * compiler, and says what happened. */
#include "driver/recovery/rescue.h"

#include "driver/bundle/incident.h"
#include "driver/recovery/confirm.h"
#include "plan/reasons.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#define OTHER_COMPILER_RISKS                                                                       \
    "it may take other #if branches, so that kernels differ or are missing; the object may not "   \
    "link with the first compiler's; and the code may be slower, or round differently"

struct rescue {
    struct run *run;
    struct fallback_rules rules;
    const char *version_text; /* of the compiler, once asked */
    struct incident **incidents;
    size_t incident_count;
    size_t incident_capacity;
    struct strvec notice_lines; /* lines on what failed and what worked */
    struct strvec advice;       /* for the failure that nothing helped */
    const char *later_output;   /* of that failure, when it is not the first */
    bool blames_machine;        /* for some failure, so that the next build may do better */
    bool changed;               /* the outputs are not those that the user's flags would make */
};

/* Records the step at `changed`, with the result of the step that decided the attempt. */
static void record(struct incident *incident, const struct run *run, size_t changed, size_t goal,
                   const char *change)
{
    const size_t decisive = run->results[changed].state == STEP_FAILED ? changed : goal;
    const struct step *step = &run->plan.steps[changed];
    struct process_exit exit = run->results[decisive].exit;
    if (run->results[goal].state != STEP_DONE && process_succeeded(exit))
        exit.code = 1;
    ARENA_APPEND(incident->attempts, incident->attempt_count, incident->attempt_capacity,
                 (struct attempt){step_title(step), change, strvec_copy(&step->argv), exit,
                                  failure_output(run, decisive)});
}

/* The same failure for a further architecture shares the first one's bundle. */
static struct incident *open_incident(struct rescue *rescue, const struct fault *fault)
{
    const struct run *run = rescue->run;
    const struct step *step = &run->plan.steps[run->failed];
    for (size_t i = 0; i < rescue->incident_count; i++) {
        struct incident *earlier = rescue->incidents[i];
        if (text_equal(earlier->step.tool, step->tool) &&
            text_equal(earlier->step.source, step->source) &&
            text_equal(earlier->fault.signature, fault->signature))
            return earlier;
    }
    struct incident *incident = arena_alloc(sizeof *incident);
    const char *compiler = file_find_program(run->backend.path, getenv("PATH"));
    *incident = (struct incident){
        .call = run->call,
        .toolchain = run->backend.toolchain,
        .compiler = path_join(path_cwd(), compiler == NULL ? run->backend.path : compiler),
        .step = *step,
        .fault = *fault,
    };
    if (rescue->version_text == NULL)
        rescue->version_text = reproducer_version_text(incident->compiler, &(struct strvec){0});
    incident->version_text = rescue->version_text;
    incident->version = incident->toolchain->read_version(incident->version_text);
    draft_gather(incident, run);
    ARENA_APPEND(rescue->incidents, rescue->incident_count, rescue->incident_capacity, incident);
    return incident;
}

static bool rerun_alone(struct rescue *rescue, struct incident *incident, size_t failed)
{
    struct run *run = rescue->run;
    run->threads = 1;
    run_reset_step(run, failed);
    bool worked = run_steps_for(run, failed);
    record(incident, run, failed, failed, "the same flags, alone");
    struct run *plain = worked || rescue->changed ? run : failure_confirm(run, true);
    if (plain->failed == plain->plan.count) {
        rescue->run = plain;
        worked = true;
    }
    if (worked) {
        incident->rescue = "the same flags, alone";
        strvec_push(&rescue->notice_lines, "it worked when run again alone, with the same flags");
    }
    return worked;
}

/* The step that a change is for: the failed one or one that feeds it. Else plan->count. */
static size_t step_to_change(const struct plan *plan, size_t failed, enum step_kind kind)
{
    const struct step *step = &plan->steps[failed];
    if (kind == STEP_KIND_COUNT || kind == step->kind || step->kind == STEP_WHOLE)
        return failed;
    for (size_t i = 0; i < step->inputs.count; i++) {
        const size_t producer = plan_producer(plan, failed, step->inputs.items[i]);
        if (producer < plan->count && plan->steps[producer].kind == kind)
            return producer;
        if (producer < plan->count && plan->steps[producer].kind == STEP_BUILTIN)
            return step_to_change(plan, producer, kind);
    }
    return plan->count;
}

static void note_rescue(struct rescue *rescue, const struct rung *rung, const struct step *step,
                        const char *shown)
{
    struct buffer line = {0};
    buffer_format(&line, "rescued with %s", shown);
    if (step->kind != STEP_WHOLE)
        buffer_format(&line, " on %s only", step_title(step));
    if (rung->rule->reason != NULL)
        buffer_format(&line, " (%s)", rung->rule->reason);
    buffer_append_text(&line, "; the code may be slower");
    if (rung->change->risk != NULL)
        buffer_format(&line, ", and this change %s", rung->change->risk);
    strvec_push(&rescue->notice_lines, buffer_text(&line));
    rescue->changed = true;
}

/* A rung that fails is undone, so that each is one change from the user's flags. */
static bool try_rung(struct rescue *rescue, struct incident *incident, size_t failed,
                     const struct rung *rung, struct strset *tried)
{
    struct run *run = rescue->run;
    const size_t index = step_to_change(&run->plan, failed, rung->change->step);
    struct strvec argv = {0};
    const char *shown = NULL;
    if (index == run->plan.count || !rung_apply(rung, &run->plan.steps[index], &argv, &shown) ||
        !strset_add(tried, strvec_shell_quote(&argv)))
        return false;

    struct step *step = &run->plan.steps[index];
    const struct strvec original = step->argv;
    step->argv = argv;
    run_reset_step(run, index);
    const bool worked = run_steps_for(run, failed);
    record(incident, run, index, failed, shown);
    if (worked) {
        incident->rescue = shown;
        note_rescue(rescue, rung, step, shown);
    } else {
        step->argv = original;
        run_reset_step(run, index);
    }
    return worked;
}

static bool climb(struct rescue *rescue, struct incident *incident, const struct fault *fault,
                  const struct ladder *ladder)
{
    const size_t failed = rescue->run->failed;
    struct strset tried = {0};
    if (fault->kind == FAULT_MEMORY && rerun_alone(rescue, incident, failed))
        return true;
    rescue->blames_machine |=
        fault->kind == FAULT_MEMORY || fault->kind == FAULT_HANG || failure_has_memory_limit();
    for (size_t i = 0; i < ladder->count && process_interruption() == 0; i++)
        if (try_rung(rescue, incident, failed, &ladder->rungs[i], &tried))
            return true;
    return false;
}

static bool try_ladder(struct rescue *rescue, struct incident *incident, const struct fault *fault)
{
    struct run *run = rescue->run;
    const struct call *call = run->call;
    const struct ladder ladder = ladder_for(&rescue->rules, fault, incident->version);
    struct call retrying = *call;
    /* Other steps have no bearing on a limit for each process. */
    if (fault->kind == FAULT_MEMORY && !failure_has_memory_limit())
        retrying.priority = PRIORITY_ALONE;
    run->call = &retrying;
    const bool worked =
        call->config.fallback != FALLBACK_OFF && climb(rescue, incident, fault, &ladder);
    run->call = rescue->run->call = call;
    if (!worked)
        rescue->advice = ladder.advice;
    return worked;
}

static void note_failure(struct rescue *rescue, const struct fault *fault)
{
    const struct step *step = &rescue->run->plan.steps[rescue->run->failed];
    strvec_push(&rescue->notice_lines,
                text_format("%s %s%s: %s", step_title(step), fault_verb(fault),
                            step->source == NULL ? "" : text_format(" on %s", step->source),
                            fault->summary));
}

static bool plan_has_error(const struct run *run)
{
    for (size_t i = 0; i < run->plan.count; i++)
        if (run->results[i].plan_error != NULL)
            return true;
    return false;
}

enum outcome {
    OUTCOME_DONE,
    OUTCOME_STUCK,    /* another compiler might do it */
    OUTCOME_UNLINKED, /* another would only run the same linker, perhaps without a vital flag */
    OUTCOME_REFUSED,  /* the source is at fault */
    OUTCOME_REPLAN,
};

static enum outcome outcome_of(const struct fault *fault)
{
    if (!fault_is_retried(fault))
        return OUTCOME_REFUSED;
    return fault->step == STEP_DEVICE_LINK || fault->step == STEP_LINK ? OUTCOME_UNLINKED
                                                                       : OUTCOME_STUCK;
}

static enum outcome retry_with_flags(struct rescue *rescue)
{
    struct run *run = rescue->run;
    /* Each round gets one more step done, unless a change to its feeder undoes a sibling. */
    for (size_t round = 0; round < run->plan.count && process_interruption() == 0; round++) {
        const struct fault fault = failure_classify(run, &rescue->rules);
        rescue->later_output = round == 0 ? NULL : failure_output(run, run->failed);
        note_failure(rescue, &fault);
        if (fault.kind == FAULT_USER)
            return OUTCOME_REFUSED;
        struct incident *incident = open_incident(rescue, &fault);
        record(incident, run, run->failed, run->failed, NULL);
        if (!try_ladder(rescue, incident, &fault))
            return outcome_of(&fault);
        rescue->later_output = NULL;
        if (rescue->run != run || run_steps(run))
            return OUTCOME_DONE;
        if (plan_has_error(run))
            return OUTCOME_REPLAN;
        if (run->failed == run->plan.count)
            break;
    }
    return OUTCOME_STUCK;
}

static struct run *retry_with_compilers(struct rescue *rescue)
{
    const struct call *call = rescue->run->call;
    struct incident *incident = rescue->incidents[rescue->incident_count - 1];
    const struct backend_list others =
        backend_alternatives(&call->request, &call->query, &rescue->run->backend, NULL);
    for (size_t i = 0; i < others.count && process_interruption() == 0; i++) {
        const struct backend *backend = &others.items[i];
        struct run *run = run_start(call, backend, true);
        if (run == NULL)
            continue;
        const char *title = backend_title(backend);
        struct attempt attempt = {.title = title, .change = "another compiler"};
        struct buffer output = {0};
        (void)backend_plain_command(&call->request, backend, &attempt.command, &(struct strvec){0});
        attempt.exit.code = run_transcript(run, &output, &output);
        attempt.output = buffer_text(&output);
        ARENA_APPEND(incident->attempts, incident->attempt_count, incident->attempt_capacity,
                     attempt);
        if (run->failed < run->plan.count)
            continue;
        for (size_t j = 0; j < rescue->incident_count; j++)
            rescue->incidents[j]->rescue = title;
        /* What flags achieved with the first compiler is not in these outputs. */
        rescue->notice_lines.count = 1;
        strvec_push(&rescue->notice_lines,
                    text_format("rescued with another compiler, %s (%s); " OTHER_COMPILER_RISKS,
                                title, backend->path));
        rescue->changed = true;
        return run;
    }
    return NULL;
}

/* A shortcut in the plan proved wrong once the rescued step let it be checked. */
static enum outcome retry_cautiously(struct rescue *rescue)
{
    struct run *run = run_start(rescue->run->call, &rescue->run->backend, false);
    if (run == NULL)
        return OUTCOME_STUCK;
    rescue->run = run;
    rescue->notice_lines = (struct strvec){0};
    rescue->changed = false;
    return run->failed == run->plan.count ? OUTCOME_DONE : retry_with_flags(rescue);
}

static void put_lines(struct buffer *buffer, const struct strvec *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        char *line = text_format("%s", lines->items[i]);
        for (char *next = line; *next != '\0'; next++)
            if (iscntrl((unsigned char)*next))
                *next = ' ';
        buffer_format(buffer, "cudacc: %s\n", line);
    }
}

/* Each is tried by a plan, whose outputs go nowhere. A shortage of memory or time would only be met
 * again. */
static void name_other_compiler(struct rescue *rescue)
{
    const struct call *call = rescue->run->call;
    if (rescue->blames_machine || call->request.sources.count == 0)
        return;
    if (call->request.route != ROUTE_WHOLE_CALL &&
        !text_equal(call->request.route_reason, REASON_NATIVE)) {
        strvec_push(&rescue->notice_lines, "CUDACC_FALLBACK=compilers would try other compilers");
        return;
    }
    const struct backend_list others =
        backend_alternatives(&call->request, &call->query, &rescue->run->backend, NULL);
    for (size_t i = 0; i < others.count && process_interruption() == 0; i++) {
        const char *reason = NULL;
        const struct run *run = run_start_plan(call, &others.items[i], true, &reason);
        if (run == NULL || run->failed < run->plan.count)
            continue;
        strvec_push(&rescue->notice_lines,
                    text_format("%s (%s) compiles this file, and CUDACC_FALLBACK=compilers would "
                                "use it; but " OTHER_COMPILER_RISKS,
                                backend_title(&others.items[i]), others.items[i].path));
        return;
    }
}

static void note_giving_up(struct rescue *rescue, enum outcome outcome, struct buffer *epilogue)
{
    const enum fallback_mode mode = rescue->run->call->config.fallback;
    put_lines(epilogue, &rescue->notice_lines);
    if (rescue->later_output != NULL)
        buffer_append_text(epilogue, rescue->later_output);
    rescue->notice_lines = (struct strvec){0};
    if (outcome != OUTCOME_REFUSED)
        strvec_push(&rescue->notice_lines,
                    mode == FALLBACK_OFF ? "not retried, since fallback is off"
                    : outcome == OUTCOME_UNLINKED || mode == FALLBACK_FLAGS
                        ? "no safe change of flags helped"
                        : "no safe change of flags or other compiler helped");
    else if (rescue->later_output == NULL)
        strvec_push(&rescue->notice_lines,
                    "not retried, since that could only hide a mistake in the "
                    "source or its flags");
    strvec_extend(&rescue->notice_lines, &rescue->advice);
    if (outcome == OUTCOME_STUCK && mode == FALLBACK_FLAGS)
        name_other_compiler(rescue);
}

static void close_incidents(struct rescue *rescue, bool rescued)
{
    for (size_t i = 0; i < rescue->incident_count; i++) {
        struct incident *incident = rescue->incidents[i];
        if (!rescued)
            incident->rescue = NULL;
        if (process_interruption() == 0)
            strvec_push(&rescue->notice_lines, bundle_finish(incident));
        if (incident->draft.folder != NULL)
            file_remove_tree(path_folder(incident->draft.folder));
    }
}

struct run *recovery_rescue(struct run *run, struct buffer *epilogue)
{
    const struct config *config = &run->call->config;
    struct rescue rescue = {.run = run, .rules = fallback_rules_load(config->fallback_rules)};
    if (run->failed >= run->plan.count || failure_classify(run, &rescue.rules).kind == FAULT_USER)
        return NULL;
    for (size_t i = 0; i < rescue.rules.problems.count; i++)
        text_notify("%s", rescue.rules.problems.items[i]);

    enum outcome outcome = retry_with_flags(&rescue);
    if (outcome == OUTCOME_REPLAN)
        outcome = retry_cautiously(&rescue);
    struct run *rescued = outcome == OUTCOME_DONE ? rescue.run : NULL;
    if (outcome == OUTCOME_STUCK && config->fallback == FALLBACK_COMPILERS &&
        rescue.incident_count > 0 && run->call->request.sources.count > 0 &&
        process_interruption() == 0)
        rescued = retry_with_compilers(&rescue);
    if (rescued == NULL && process_interruption() == 0)
        note_giving_up(&rescue, outcome, epilogue);
    close_incidents(&rescue, rescued != NULL);
    if (process_interruption() != 0)
        return NULL;

    struct buffer lines = {0};
    put_lines(&lines, &rescue.notice_lines);
    if (rescued != NULL && rescue.changed && rescue.blames_machine)
        rescued->why_unstored = REASON_MACHINE_RESCUE;
    if (rescued == NULL)
        buffer_append(epilogue, lines.data, lines.size);
    else if (rescue.changed)
        rescued->notice = lines;
    else
        (void)file_write_fd(STDERR_FILENO, lines.data, lines.size);
    return rescued;
}
