/* The token cutoff for a pass that reads its source itself, as clang's do. Preprocessing every time
 * would cost too much, so it compares the project's files, less comments and blank lines, with
 * those of the command's last run. Only if they match does it preprocess, to see whether any of the
 * lines that moved is put into the code. Other formatting counts, since clang warns about some of
 * it. */
#include "cache/digests.h"
#include "cache/observation.h"
#include "driver/observe/facts.h"
#include "driver/observe/launch.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/trial.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#define SHORTCUT "the token cutoff"

/* The record and the outputs of the last run with these inputs. */
static bool last_run_key(const struct task *task, struct digest *key)
{
    struct step step = *task->step;
    struct step_key inputs;
    step.reads_source = false;
    if (!step_key_compute(&task->run->plan, &step, &inputs))
        return false;
    *key = step_derived_key(&task->run->plan, &step, "last run", &inputs.digest);
    return true;
}

static bool digest_code(const char *path, struct digest *digest)
{
    struct buffer text = {0};
    struct buffer code = {0};
    if (!file_read(path, FILE_READ_LIMIT, &text) || !source_without_comments(&text, &code))
        return false;
    *digest = hash_buffer(&code);
    return true;
}

static bool is_in_project(const struct step *step, const struct step_result *result,
                          const char *path)
{
    for (size_t i = 2; i < step->argv.count; i++)
        if (text_matches_any(step->argv.items[i - 1], TEXTS("-*isystem", "-mlink-*")) &&
            path_is_within(path, step->argv.items[i]))
            return false;
    return !strset_contains(&result->programs, path);
}

static void remember(const struct task *task, const struct step_result *result,
                     const struct buffer *codes)
{
    const struct strvec files = step_stored_outputs(task->step);
    struct buffer record = {0};
    struct digest key;
    wire_put_number(&record, (uint64_t)(result->work_seconds * 1e6));
    observations_encode(&record, &result->observations, true);
    wire_put_bytes(&record, codes->data, codes->size);
    if (last_run_key(task, &key))
        (void)store_put(&task->run->call->store, key, &record, &files);
}

/* Renews the observation of each file that has changed. False unless its code is as it was. */
static bool renew_commented(const struct call *call, const struct buffer *codes,
                            struct observations *list, struct strvec *changed)
{
    const struct observation_context context = facts_context(call);
    struct observations renewed = {0};
    for (struct wire_reader reader = wire_read(codes); reader.left > 0 && !reader.failed;) {
        const char *path = wire_get_text(&reader);
        struct digest code[2];
        wire_get_fixed(&reader, &code[0], sizeof code[0]);
        struct observation *old = list->items;
        while (old < list->items + list->count &&
               (old->kind != OBSERVED_CONTENTS || !text_equal(old->name, path)))
            old++;
        if (old == list->items + list->count ||
            !observations_take(&renewed, &context, OBSERVED_CONTENTS, path))
            return false;
        const struct digest before = old->answer;
        *old = renewed.items[renewed.count - 1];
        if (hash_equal(before, old->answer))
            continue;
        strvec_push(changed, path);
        if (!digest_code(path, &code[1]) || !hash_equal(code[0], code[1]) ||
            !file_is_unchanged_since(path, call->started))
            return false;
    }
    uint64_t cost = 0;
    return changed->count > 0 && observations_check(list, &context, &cost) == NULL;
}

static bool applies(const struct task *task)
{
    const struct call *call = task->run->call;
    return plan_extra(&task->run->plan, task->step, EXTRA_LINES) != NULL &&
           call->config.token_cutoff && call->store.dir != NULL && trial_allows(task, SHORTCUT);
}

static bool shows_no_line(const struct task *task, const struct strvec *changed)
{
    const struct step *lines = plan_extra(&task->run->plan, task->step, EXTRA_LINES);
    struct step_result result = {0};
    struct buffer text = {0};
    return launch_step(task->run, lines, &result) && result.why_unstored == NULL &&
           result.out.size + result.err.size == 0 &&
           file_read(lines->outputs->path, FILE_READ_LIMIT, &text) &&
           !source_shows_lines(&text, changed);
}

static bool try_last_run(struct task *task, void *trial, struct step_result *result)
{
    const struct call *call = task->run->call;
    const struct strvec files = step_stored_outputs(task->step);
    struct buffer record = {0};
    struct digest key;
    if (!applies(task) || call->config.recache || !last_run_key(task, &key) ||
        !store_get(&call->store, key, &record, NULL))
        return false;
    struct wire_reader reader = wire_read(&record);
    struct step_result made = {.origin = ORIGIN_SAME_TOKENS};
    made.work_seconds = (double)wire_get_number(&reader) / 1e6;
    made.observations = observations_decode(&reader);
    const struct buffer codes = wire_get_bytes(&reader);
    struct strvec changed = {0};
    struct buffer again = {0};
    /* Preprocessing overwrites the outputs, and another call may meanwhile replace the entry. */
    if (reader.failed || !renew_commented(call, &codes, &made.observations, &changed) ||
        !shows_no_line(task, &changed) || !store_get(&call->store, key, &again, &files) ||
        !hash_equal(hash_buffer(&record), hash_buffer(&again)) ||
        output_names_positions(task->step->outputs->path) ||
        !trial_is_over(task, SHORTCUT, &made, trial))
        return false;
    *result = made;
    return true;
}

static void learn(struct task *task, void *trial, struct step_result *result)
{
    trial_end(task, trial, result);
    if (!applies(task) || !step_succeeded(result) || result->why_unstored != NULL ||
        result->out.size + result->err.size > 0 || !observations_sort_unique(&result->observations))
        return;
    struct buffer codes = {0};
    for (size_t i = 0; i < result->observations.count; i++) {
        const struct observation *read = &result->observations.items[i];
        struct digest code;
        if (read->kind == OBSERVED_CONTENTS && is_in_project(task->step, result, read->name) &&
            digest_code(read->name, &code) &&
            file_is_unchanged_since(read->name, task->run->call->started)) {
            wire_put_text(&codes, read->name);
            buffer_append(&codes, &code, sizeof code);
        }
    }
    remember(task, result, &codes);
}

const struct strategy comments_strategy = {sizeof(struct trial), try_last_run, learn};
