#include "driver/call/call.h"

#include "cache/remote.h"
#include "driver/call/call_cache.h"
#include "driver/call/deliver.h"
#include "driver/journal/record.h"
#include "driver/observe/facts.h"
#include "driver/observe/judge.h"
#include "driver/recovery/rescue.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct call {
    struct job *job;
    bool has_key;
    struct call_key key;
    struct call_summary summary;
    struct result result;        /* what the user is told */
    struct strvec cached_copies; /* of the outputs, to verify */
    struct digest cached_entry;
};

/* So that a wrapper which calls cudacc again is not chosen again. */
static void join_chain(const struct job *job)
{
    const char *chain = getenv(BACKEND_CHAIN_VARIABLE);
    setenv(BACKEND_CHAIN_VARIABLE,
           chain == NULL ? job->backend.path : text_format("%s:%s", chain, job->backend.path), 1);
}

void call_exec_compiler(const struct job *job)
{
    struct strvec argv = {0};
    struct strvec env = {0};
    if (!job->backend.toolchain->plain_command(&job->request, &job->backend, &argv, &env))
        return;
    remote_disconnect();
    join_chain(job);
    process_exec(&argv, &env);
    const struct process_exit failure = {PROCESS_NOT_STARTED, errno};
    text_notify("cannot run %s: %s", argv.items[0], strerror(failure.code));
    exit(process_shell_status(failure));
}

static void bypass(const struct job *job, const char *reason)
{
    journal_record(job, &(struct call_summary){.outcome = CALL_BYPASS, .reason = reason});
    call_exec_compiler(job);
}

/* Whether a link is followed or replaced differs from tool to tool, and a pipe reads only once. */
static void check_special_files(struct request *request)
{
    struct stat status;
    for (size_t i = 0; i < request->args.count; i++)
        if (text_ends(request->args.items[i], "/dev/stdin"))
            request_limit_route(request, ROUTE_EXEC, REASON_SPECIAL_FILE);
    for (size_t i = 0; i < request->outputs.count; i++)
        if (lstat(request->outputs.items[i], &status) == 0 && S_ISLNK(status.st_mode))
            request_limit_route(request, ROUTE_EXEC, REASON_SPECIAL_FILE);
    for (size_t i = 0; i < request->sources.count; i++)
        if (stat(request->sources.items[i], &status) == 0 && !S_ISREG(status.st_mode))
            request_limit_route(request, ROUTE_EXEC, REASON_SPECIAL_FILE);
}

static bool serve_from_cache(struct call *call)
{
    const struct job *job = call->job;
    struct result found;
    if (!call_cache_get(job, &call->key, &job->request.outputs, &found)) {
        call->summary.change = found.change;
        return false;
    }
    deliver_dependency_files(job);
    deliver_text(&found.out, &found.err, &found.notice);
    call->summary.outcome = found.is_remote ? CALL_REMOTE_HIT : CALL_HIT;
    call->summary.saved_seconds = found.seconds;
    call->summary.notice = found.notice.size > 0 ? found.notice.data : NULL;
    journal_record(job, &call->summary);
    return true;
}

static void fetch_copies_to_verify(struct call *call)
{
    struct strvec copies = {0};
    struct result found;
    for (size_t i = 0; i < call->job->request.outputs.count; i++)
        strvec_push(&copies, text_format("%s/cached%zu", call->job->scratch, i));
    if (call_cache_get(call->job, &call->key, &copies, &found)) {
        call->cached_copies = copies;
        call->cached_entry = found.entry;
    }
}

static void verify_copies(struct call *call, const struct run *run)
{
    struct strvec fresh = {0};
    const bool has_outputs = run->failed == run->plan.count && call_cache_outputs(run, &fresh);
    for (size_t i = 0; i < call->cached_copies.count && run->plain_reason == NULL; i++) {
        struct digest cached;
        struct digest made;
        if (has_outputs && hash_file(call->cached_copies.items[i], &cached) &&
            hash_file(fresh.items[i], &made) && hash_equal(cached, made))
            continue;
        text_notify("verify: the cached %s differs from a fresh compile, and is evicted",
                    call->job->request.outputs.items[i]);
        store_remove(&call->job->store, call->cached_entry);
        call->summary.verify_mismatch = true;
    }
}

/* A rescued result serves only those who would have been rescued the same way: it also depends on
 * the tools that failed, so that a new version of them is tried afresh. */
static void tie_to_failure(struct call *call, const struct run *rescued)
{
    const struct job *job = call->job;
    struct observations *list = &call->result.observations;
    world_take_fact(job, FACT_MAY_CHANGE_FLAGS, list);
    world_take_fact(job, FACT_STEP_TIMEOUT, list);
    if (!text_equal(rescued->backend.path, job->backend.path))
        world_take_fact(job, FACT_MAY_CHANGE_COMPILER, list);
}

/* Returns the run to deliver, with its transcript in call->result. */
static struct run *rescue(struct call *call, struct run *run, int *status)
{
    const size_t failed = run->failed;
    struct result *result = &call->result;
    struct buffer epilogue = {0};
    call_cache_gather(run, &result->observations);
    const char *unstored = run->results[failed].unstored;
    struct run *rescued = recovery_rescue(run, &epilogue);
    if (rescued == NULL) {
        run->failed = failed;
        result->notice = epilogue;
        return run;
    }
    *result = (struct result){.observations = result->observations, .notice = rescued->notice};
    buffer_append(&result->notice, epilogue.data, epilogue.size);
    *status = run_transcript(rescued, &result->out, &result->err);
    if (result->notice.size > 0) {
        call->summary.notice = result->notice.data;
        tie_to_failure(call, rescued);
    }
    if (rescued->unstored == NULL)
        rescued->unstored = unstored;
    return rescued;
}

static const char *store_or_explain(struct call *call, const struct run *run)
{
    const struct job *job = call->job;
    if (run->plain_reason != NULL)
        return run->plain_reason;
    if (job->store.dir == NULL)
        return job->config.disable ? REASON_DISABLED : REASON_CACHE_UNWRITABLE;
    if (!call->has_key)
        return job->request.route_reason;
    return call_cache_put(run, &call->key, &call->result);
}

static int conclude(struct call *call, struct run *run)
{
    const struct job *job = call->job;
    struct result *result = &call->result;
    int status = run_transcript(run, &result->out, &result->err);
    if (status != 0 && process_interruption() == 0)
        run = rescue(call, run, &status);
    if (process_interruption() != 0)
        return EXIT_FAILURE;
    verify_copies(call, run);
    if (!deliver_outputs(run) && status == 0) {
        /* The compiler has its own words and status for an output that cannot be written. */
        const int error = errno;
        struct run *plain = run_start_plain(job, &job->backend, REASON_OWN_TROUBLE);
        *result = (struct result){0};
        if (plain != NULL)
            return conclude(call, plain);
        text_notify("cannot write %s: %s", strvec_join(&job->request.outputs, " or "),
                    strerror(error));
        return EXIT_FAILURE;
    }
    if (run->plain_reason == NULL)
        deliver_dependency_files(job);
    deliver_text(&result->out, &result->err, &result->notice);

    call->summary.run = run;
    call->summary.outcome = status != 0                 ? CALL_FAILED
                            : run->plain_reason != NULL ? CALL_BYPASS
                                                        : CALL_MISS;
    call->summary.reason = status != 0 ? run->plain_reason : store_or_explain(call, run);
    journal_record(job, &call->summary);
    return status;
}

static int compile(struct call *call)
{
    struct job *job = call->job;
    process_catch_signals();
    job->scratch = scratch_folder_create();
    if (job->scratch == NULL) {
        const int error = errno;
        bypass(job, REASON_OWN_TROUBLE);
        text_notify("cannot make a temporary folder: %s", strerror(error));
        return EXIT_FAILURE;
    }
    join_chain(job);
    if (call->has_key && job->config.verify)
        fetch_copies_to_verify(call);
    observer_await_tick(job);
    struct run *run = run_start(job, &job->backend);
    if (run == NULL && process_interruption() == 0)
        text_notify("%s cannot carry out this command", job->backend.path);
    const int status = run == NULL ? EXIT_FAILURE : conclude(call, run);
    file_remove_tree(job->scratch);
    return status;
}

int call_perform(struct job *job)
{
    struct call call = {.job = job};
    check_special_files(&job->request);
    if (job->request.route == ROUTE_EXEC)
        bypass(job, job->request.route_reason);
    call.has_key = job->store.dir != NULL && job->request.route == ROUTE_WHOLE_CALL &&
                   call_key_compute(job, &call.key);
    const bool is_hit = call.has_key && !job->config.verify && serve_from_cache(&call);
    const int status = is_hit ? EXIT_SUCCESS : compile(&call);
    remote_disconnect();
    process_raise_interruption();
    if (status == 0 && job->request.run_after.count > 0) {
        process_exec(&job->request.run_after, (struct strvec[]){STRVEC(BACKEND_CHAIN_VARIABLE)});
        text_notify("cannot run %s: %s", job->request.run_after.items[0], strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
