#include "driver/call/call.h"

#include "cache/remote.h"
#include "driver/advice/advice.h"
#include "driver/call/call_cache.h"
#include "driver/call/deliver.h"
#include "driver/call/limits.h"
#include "driver/journal/record.h"
#include "driver/observe/facts.h"
#include "driver/observe/launch.h"
#include "driver/recovery/confirm.h"
#include "driver/recovery/rescue.h"
#include "driver/run/run.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/translation.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct progress {
    struct call *call;
    bool has_key;
    struct call_key key;
    struct call_summary summary;
    struct result result;        /* what the user is told */
    struct strvec cached_copies; /* of the outputs, to verify */
    struct digest cached_entry;
    struct diagnosis *diagnosis; /* of the failure that the user is told of, or NULL */
};

/* So that a wrapper which calls cudacc again is not chosen again. */
static void join_chain(const struct call *call)
{
    const char *chain = getenv(BACKEND_CHAIN_VARIABLE);
    setenv(BACKEND_CHAIN_VARIABLE,
           chain == NULL ? call->backend.path : text_format("%s:%s", chain, call->backend.path), 1);
}

void call_exec_compiler(const struct call *call)
{
    struct strvec argv = {0};
    struct strvec env = {0};
    if (!backend_plain_command(&call->request, &call->backend, &argv, &env))
        return;
    remote_disconnect();
    join_chain(call);
    process_exec(&argv, &env);
    const struct process_exit failure = {PROCESS_NOT_STARTED, errno};
    text_notify("cannot run %s: %s", argv.items[0], strerror(failure.code));
    exit(process_shell_status(failure));
}

static void bypass(const struct call *call, const char *reason)
{
    journal_record(call, &(struct call_summary){.outcome = CALL_BYPASS, .reason = reason});
    call_exec_compiler(call);
}

int call_pass_on(struct call *call)
{
    const char *launcher = call->config.host_launcher;
    struct strvec argv = strvec_copy(&call->request.args);
    call->backend.path = call->query.compiler;
    journal_record(call, &(struct call_summary){.outcome = CALL_BYPASS, .reason = REASON_NOT_CUDA});
    strvec_insert(&argv, 0, call->query.compiler);
    if (launcher != NULL && !program_is_launcher(call->query.compiler) &&
        !text_equal(path_base(launcher), "cudacc")) {
        strvec_insert(&argv, 0, launcher);
        process_exec(&argv, NULL);
        text_notify("warning: host_launcher: cannot run %s: %s", launcher, strerror(errno));
        strvec_remove(&argv, 0);
    }
    process_exec(&argv, NULL);
    const struct process_exit failure = {PROCESS_NOT_STARTED, errno};
    text_notify("cannot run %s: %s", argv.items[0], strerror(failure.code));
    return process_shell_status(failure);
}

/* It goes by the files that were read, so a hit warns too, and no result depends on the setting. */
static void warn_of_libraries(const struct call *call, const struct backend *backend,
                              const struct observations *list)
{
    if (backend->intent == NULL || !call->config.library_warnings)
        return;
    struct strvec warnings = {0};
    for (size_t i = 0; i < list->count; i++) {
        const char *warning = list->items[i].kind == OBSERVED_CONTENTS
                                  ? translation_library_warning(backend, list->items[i].name)
                                  : NULL;
        if (warning != NULL)
            strvec_push_unique(&warnings, warning);
    }
    for (size_t i = 0; i < warnings.count; i++)
        text_notify("warning: %s. `cudacc compare` shows the difference; "
                    "CUDACC_LIBRARY_WARNINGS=0 ends this warning",
                    warnings.items[i]);
}

static bool serve_from_cache(struct progress *progress)
{
    struct call *call = progress->call;
    struct result found;
    if (!call_cache_get(call, &progress->key, &call->request.outputs, &found)) {
        progress->summary.change = found.change;
        return false;
    }
    deliver_dependency_files(call);
    deliver_text(&found.out, &found.err, &found.notice);
    warn_of_libraries(call, &call->backend, &found.observations);
    progress->summary.outcome = found.is_remote ? CALL_REMOTE_HIT : CALL_HIT;
    progress->summary.saved_seconds = found.seconds;
    progress->summary.notice = found.notice.size > 0 ? found.notice.data : NULL;
    journal_record(call, &progress->summary);
    return true;
}

static void fetch_copies_to_verify(struct progress *progress)
{
    struct strvec copies = {0};
    struct result found;
    for (size_t i = 0; i < progress->call->request.outputs.count; i++)
        strvec_push(&copies, text_format("%s/cached%zu", progress->call->scratch, i));
    if (call_cache_get(progress->call, &progress->key, &copies, &found)) {
        progress->cached_copies = copies;
        progress->cached_entry = found.entry;
    }
}

/* A rule from other folders has its line breaks where their names put them. */
static bool hash_output(const struct request *request, size_t index, const char *path,
                        struct digest *digest)
{
    struct buffer rules = {0};
    if (!strvec_contains(&request->dependency_files, request->outputs.items[index]))
        return hash_file(path, digest);
    const bool is_read = file_read(path, FILE_READ_LIMIT, &rules);
    *digest = hash_text(text_replace(buffer_text(&rules), " \\\n ", ""));
    return is_read;
}

static void verify_copies(struct progress *progress, const struct run *run)
{
    const struct request *request = &progress->call->request;
    struct strvec fresh = {0};
    for (size_t i = 0; i < run->plan.count; i++)
        progress->summary.verify_mismatch |= run->results[i].verify_mismatch;
    const bool has_outputs = run->failed == run->plan.count && call_cache_outputs(run, &fresh);
    for (size_t i = 0; i < progress->cached_copies.count && !run->is_whole; i++) {
        struct digest cached;
        struct digest made;
        if (has_outputs && hash_output(request, i, progress->cached_copies.items[i], &cached) &&
            hash_output(request, i, fresh.items[i], &made) && hash_equal(cached, made))
            continue;
        text_notify("verify: the cached %s differs from a fresh compile, and is evicted",
                    request->outputs.items[i]);
        store_remove(&progress->call->store, progress->cached_entry);
        progress->summary.verify_mismatch = true;
    }
}

/* A rescued result serves only those who would have been rescued the same way: it also depends on
 * the tools that failed, so that a new version of them is tried afresh. */
static void observe_rescue_settings(struct progress *progress, const struct run *rescued)
{
    const struct call *call = progress->call;
    struct observations *list = &progress->result.observations;
    facts_observe(call, FACT_MAY_CHANGE_FLAGS, list);
    facts_observe(call, FACT_STEP_TIMEOUT, list);
    facts_observe(call, FACT_STACK_LIMIT, list);
    if (!text_equal(rescued->backend.path, call->backend.path))
        facts_observe(call, FACT_MAY_CHANGE_COMPILER, list);
}

/* Returns the run to deliver, with its transcript in progress->result. */
static struct run *rescue(struct progress *progress, struct run *run, int *status)
{
    const size_t failed = run->failed;
    struct result *result = &progress->result;
    struct buffer epilogue = {0};
    progress->diagnosis = advice_diagnose(run);
    if (progress->diagnosis != NULL && advice_is_final(progress->diagnosis))
        return run;
    call_cache_gather(run, &result->observations);
    const char *why_unstored = run->results[failed].why_unstored;
    struct run *rescued = recovery_rescue(run, &epilogue);
    if (rescued == NULL) {
        if (run->results[failed].state == STEP_DONE)
            progress->diagnosis = advice_diagnose(run);
        run->failed = failed;
        result->notice = epilogue;
        return run;
    }
    /* The first compiler will fail again, but a change of flags says all that is needed. */
    if (text_equal(rescued->backend.path, run->backend.path))
        progress->diagnosis = NULL;
    *result = (struct result){.observations = result->observations, .notice = rescued->notice};
    buffer_append(&result->notice, epilogue.data, epilogue.size);
    *status = run_transcript(rescued, &result->out, &result->err);
    if (result->notice.size > 0) {
        progress->summary.notice = result->notice.data;
        observe_rescue_settings(progress, rescued);
    }
    if (rescued->why_unstored == NULL)
        rescued->why_unstored = why_unstored;
    return rescued;
}

static const char *store_or_explain(struct progress *progress, const struct run *run)
{
    const struct call *call = progress->call;
    if (run->plain_reason != NULL)
        return run->plain_reason;
    if (call->store.dir == NULL)
        return call->config.disable ? REASON_DISABLED : REASON_CACHE_UNWRITABLE;
    if (!progress->has_key)
        return call->request.route_reason;
    return call_cache_put(run, &progress->key, &progress->result);
}

static int conclude(struct progress *progress, struct run *run)
{
    const struct call *call = progress->call;
    struct result *result = &progress->result;
    run = failure_confirm(run, false);
    int status = run_transcript(run, &result->out, &result->err);
    if (status != 0 && process_interruption() == 0)
        run = rescue(progress, run, &status);
    if (process_interruption() != 0)
        return EXIT_FAILURE;
    verify_copies(progress, run);
    if (!deliver_outputs(run) && status == 0) {
        /* The compiler has its own words and status for an output that cannot be written. */
        const int error = errno;
        struct run *plain = run_start_plain(call, &call->backend, REASON_OWN_TROUBLE);
        *result = (struct result){0};
        progress->diagnosis = NULL;
        if (plain != NULL)
            return conclude(progress, plain);
        text_notify("cannot write %s: %s", strvec_join(&call->request.outputs, " or "),
                    strerror(error));
        return EXIT_FAILURE;
    }
    if (!run->is_whole)
        deliver_dependency_files(call);
    deliver_text(&result->out, &result->err, &result->notice);
    if (run->backend.intent != NULL) {
        struct observations read = {0};
        call_cache_gather(run, &read);
        warn_of_libraries(call, &run->backend, &read);
    }
    /* It is about this machine as it is now, so it is no part of a stored result. */
    if (progress->diagnosis != NULL)
        (void)fputs(advice_lines(progress->diagnosis), stderr);

    progress->summary.run = run;
    progress->summary.outcome = status != 0                 ? CALL_FAILED
                                : run->plain_reason != NULL ? CALL_BYPASS
                                                            : CALL_MISS;
    progress->summary.reason = status != 0 ? run->plain_reason : store_or_explain(progress, run);
    journal_record(call, &progress->summary);
    return status;
}

static int compile(struct progress *progress)
{
    struct call *call = progress->call;
    process_catch_signals();
    call->scratch = scratch_folder_create();
    if (call->scratch == NULL) {
        const int error = errno;
        bypass(call, REASON_OWN_TROUBLE);
        text_notify("cannot make a temporary folder: %s", strerror(error));
        return EXIT_FAILURE;
    }
    join_chain(call);
    if (progress->has_key && call->config.verify)
        fetch_copies_to_verify(progress);
    launch_await_tick(call);
    struct run *run = run_start(call, &call->backend, true);
    /* Replacing this process needs no pipe or second process, and passes on our input. */
    const bool has_run =
        run != NULL && !(run->is_whole && run->results->exit.how == PROCESS_NOT_STARTED);
    const int status = has_run ? conclude(progress, run) : EXIT_FAILURE;
    file_remove_tree(call->scratch);
    if (!has_run && process_interruption() == 0) {
        bypass(call, run == NULL ? REASON_SPECIAL_FILE : REASON_OWN_TROUBLE);
        text_notify("%s cannot carry out this command", call->backend.path);
    }
    return status;
}

int call_perform(struct call *call)
{
    struct progress progress = {.call = call};
    limits_apply(&call->request);
    if (call->request.route == ROUTE_EXEC)
        bypass(call, call->request.route_reason);
    progress.has_key = call->store.dir != NULL && call->request.route == ROUTE_WHOLE_CALL &&
                       call_key_compute(call, &progress.key);
    const int old_output = deliver_hold_output(call);
    const bool is_hit = progress.has_key && !call->config.verify && serve_from_cache(&progress);
    const int status = is_hit ? EXIT_SUCCESS : compile(&progress);
    if (old_output >= 0 && status == 0)
        deliver_to_held_output(call, old_output);
    remote_disconnect();
    process_raise_interruption();
    if (status == 0 && call->request.run_after.count > 0) {
        process_exec(&call->request.run_after, (struct strvec[]){STRVEC(BACKEND_CHAIN_VARIABLE)});
        text_notify("cannot run %s: %s", call->request.run_after.items[0], strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
