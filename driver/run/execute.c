#include "driver/run/execute.h"

#include "driver/distribute/distribute.h"
#include "driver/observe/facts.h"
#include "driver/observe/judge.h"
#include "driver/reuse/cutoff.h"
#include "driver/reuse/guess.h"
#include "driver/reuse/step_cache.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"

#include <unistd.h>

void run_tool(const struct call *call, const struct step *step, const struct strvec *extra_env,
              struct step_result *result)
{
    const char *temporaries = text_format("%s/tmp%ld", call->scratch, (long)getpid());
    struct process_options options = {
        .env = strvec_from(toolchain_step_settings),
        .terminal_stderr = isatty(STDERR_FILENO),
        .timeout_seconds = step->kind == STEP_LINK ? 0 : call->config.step_timeout,
    };
    strvec_extend(&options.env, &step->env);
    if (extra_env != NULL)
        strvec_extend(&options.env, extra_env);
    if (file_make_folders(temporaries, 0700))
        strvec_push(&options.env, text_format("TMPDIR=%s", temporaries));
    const double started = process_clock();
    result->exit = process_run(&step->argv, &options, &result->out, &result->err);
    result->work_seconds = process_clock() - started;
    if (step->kind == STEP_WHOLE)
        result->err = buffer_replace(&result->err, temporaries, path_folder(call->scratch));
}

static bool edit_out_folder(const struct plan *plan, const char *path)
{
    struct buffer text = {0};
    if (!file_read(path, FILE_READ_LIMIT, &text))
        return false;
    text = buffer_replace(&text, text_format("%s/", plan_folder(plan)), "");
    return file_write(path, text.data, text.size);
}

static void finish_outputs(const struct run *run, const struct step *step,
                           struct step_result *result)
{
    if (result->exit.how == PROCESS_NOT_STARTED ||
        (step->must_be_silent && result->out.size + result->err.size > 0))
        result->plan_error = REASON_UNKNOWN_PLAN;
    if (!process_succeeded(result->exit))
        return;
    for (size_t i = 0; i < step->output_count; i++) {
        const struct step_output *output = &step->outputs[i];
        if (!output->discarded && !file_exists(output->path))
            result->plan_error = REASON_UNKNOWN_PLAN;
        else if (output->names_folder && !edit_out_folder(&run->plan, output->path))
            result->plan_error = REASON_OWN_TROUBLE;
    }
    if (!step->uncached && run->call->store.dir != NULL)
        facts_observe_step(run->call, step, result);
}

void execute_here(const struct run *run, const struct step *step, struct step_result *result)
{
    observer_run(run->call, &run->plan, step, result);
    finish_outputs(run, step, result);
}

static bool execute_elsewhere(const struct run *run, const struct step *step,
                              struct step_result *result)
{
    struct step_result sent = {.origin = ORIGIN_WORKER, .started = process_clock()};
    struct strvec read_files = {0};
    if (!distribute_step(run->call, &run->plan, step, &sent, &read_files))
        return false;
    sent.work_seconds = process_clock() - sent.started;
    observer_note_files(run->call, step, &read_files, &sent);
    finish_outputs(run, step, &sent);
    *result = sent;
    return true;
}

static void execute_fresh(const struct run *run, size_t index, bool may_send,
                          struct step_result *result)
{
    const struct step *step = &run->plan.steps[index];
    struct cutoff cutoff;
    cutoff_begin(run, index, &cutoff);
    if (cutoff_try(run, index, &cutoff, result))
        return;
    if (!may_send || !execute_elsewhere(run, step, result))
        execute_here(run, step, result);
    if (process_succeeded(result->exit) && result->plan_error == NULL)
        cutoff_remember(run, step, &cutoff, result);
}

static struct digest digest_outputs(const struct step *step)
{
    const struct strvec paths = step_stored_outputs(step);
    struct buffer digests = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct digest digest = {0};
        (void)hash_file(paths.items[i], &digest);
        buffer_append(&digests, &digest, sizeof digest);
    }
    return hash_buffer(&digests);
}

/* The cached outputs are in place, and are replaced by fresh ones. */
static void verify(const struct run *run, const struct step *step, struct digest entry,
                   struct step_result *result)
{
    const struct digest cached = digest_outputs(step);
    *result = (struct step_result){0};
    execute_here(run, step, result);
    if (result->exit.how == PROCESS_INTERRUPTED ||
        (process_succeeded(result->exit) && hash_equal(cached, digest_outputs(step))))
        return;
    text_notify("verify: the cached result of %s differs from a fresh one, and is evicted",
                step_title(step));
    store_remove(&run->call->store, entry);
}

static void execute_cached(const struct run *run, size_t index, bool may_send,
                           struct step_result *result)
{
    const struct step *step = &run->plan.steps[index];
    struct step_key key;
    struct digest entry;
    if (!step_key_compute(&run->plan, step, &key)) {
        result->plan_error = REASON_OWN_TROUBLE;
        return;
    }
    /* Whoever waits here finds the holder's result. */
    const struct digest claim =
        step->guess.input == NULL ? key.digest : guess_claim(&run->plan, step);
    const int lock = store_lock(&run->call->store, claim);
    const bool found = step_cache_get(run, step, key, result, &entry);
    if (!found)
        execute_fresh(run, index, may_send, result);
    else if (run->call->config.verify)
        verify(run, step, entry, result);
    if ((!found || run->call->config.verify) && process_succeeded(result->exit) &&
        result->plan_error == NULL)
        step_cache_put(run, step, key, result);
    if (!found && step->guess.input != NULL)
        guess_mark(&run->call->store, claim);
    if (lock >= 0)
        close(lock);
}

void execute_step(const struct run *run, size_t index, enum execute_mode mode,
                  struct step_result *result)
{
    const struct step *step = &run->plan.steps[index];
    const bool may_send = mode == EXECUTE_ANYWHERE;
    if (mode == EXECUTE_GUESS) {
        guess_execute(run, index, result);
    } else if (step->builtin != NULL) {
        if (step->builtin(step, &result->out) == STEP_REFUTED)
            result->plan_error = REASON_UNKNOWN_PLAN;
    } else if (run->plain_reason != NULL) {
        run_tool(run->call, step, NULL, result);
    } else if (step->uncached || run->call->store.dir == NULL) {
        execute_fresh(run, index, may_send, result);
        result->why_unstored = step->kind == STEP_LINK ? REASON_LINK : REASON_UNPLANNED_OPTION;
    } else {
        execute_cached(run, index, may_send, result);
    }
}
