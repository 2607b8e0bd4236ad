#include "driver/reuse/trial.h"

#include "cache/digests.h"
#include "driver/reuse/keys.h"
#include "support/file.h"

#include <stdio.h>

#define SOUND "sound"
#define UNSOUND "unsound"

static struct digest verdict_key(const struct task *task, const char *shortcut)
{
    const struct step *step = &task->run->plan.steps[task->index];
    const char *program =
        file_find_program(step->argv.items[0], process_variable(&step->env, "PATH"));
    struct digest contents = {0};
    if (program != NULL)
        (void)digests_of_path(&task->run->call->store, program, &contents);
    struct buffer key = {0};
    buffer_format(&key, "verdict on %s for %s", shortcut, hash_hex(contents));
    for (size_t i = 1; i < step->argv.count; i++)
        if (step->argv.items[i][0] == '-')
            wire_put_text(&key, path_map_to_portable(&task->run->plan.paths, step->argv.items[i]));
    return hash_buffer(&key);
}

static bool verdict_is(const struct task *task, const char *shortcut, const char *verdict)
{
    struct buffer record = {0};
    return store_get(&task->run->call->store, verdict_key(task, shortcut), &record, NULL) &&
           text_equal(buffer_text(&record), verdict);
}

static struct digest outcome_of(const struct step *step, const struct step_result *result)
{
    struct buffer outcome = {0};
    buffer_append(&outcome, &result->exit, sizeof result->exit);
    wire_put_bytes(&outcome, result->out.data, result->out.size);
    wire_put_bytes(&outcome, result->err.data, result->err.size);
    if (process_succeeded(result->exit))
        wire_put_text(&outcome, hash_hex(step_outputs_digest(step)));
    return hash_buffer(&outcome);
}

bool trial_allows(const struct task *task, const char *shortcut)
{
    return !verdict_is(task, shortcut, UNSOUND);
}

bool trial_is_over(const struct task *task, const char *shortcut, const struct step_result *made,
                   struct trial *trial)
{
    const struct step *step = task->step;
    if (made->exit.how != PROCESS_EXITED ||
        (!task->run->call->config.verify &&
         (tool_is_tested(&task->run->plan, step) || verdict_is(task, shortcut, SOUND))))
        return true;
    *trial = (struct trial){shortcut, outcome_of(step, made)};
    for (size_t i = 0; i < step->output_count; i++)
        (void)remove(step->outputs[i].path);
    return false;
}

void trial_end(const struct task *task, const struct trial *trial, struct step_result *result)
{
    if (trial->shortcut == NULL || result->exit.how != PROCESS_EXITED)
        return;
    const bool is_sound = hash_equal(trial->outcome, outcome_of(task->step, result));
    /* Two equal errors show little. */
    if (is_sound && !step_succeeded(result))
        return;
    struct buffer verdict = {0};
    buffer_append_text(&verdict, is_sound ? SOUND : UNSOUND);
    (void)store_put(&task->run->call->store, verdict_key(task, trial->shortcut), &verdict, NULL);
    if (!is_sound && task->run->call->config.verify) {
        text_notify("verify: %s gave %s another result than a full run, and is turned off for it",
                    trial->shortcut, step_title(task->step));
        result->verify_mismatch = true;
    }
}
