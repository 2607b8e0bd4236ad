/* The same call was made in other folders, and its host side shows one of them. Its device steps
 * are found by putting this call's command and inputs back into those folders. */
#include "driver/move/follow.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/strategy.h"
#include "support/file.h"
#include "toolchains/source_text.h"

#include <stdlib.h>
#include <string.h>

/* PATH ends in our own, which the key leaves out. */
static struct strvec moved_words(const struct move *move, const struct strvec *words,
                                 const char *scratch)
{
    const char *our_path = getenv("PATH");
    struct strvec moved = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *kept =
            our_path != NULL && text_starts(word, "PATH=") && text_ends(word, our_path) ? our_path
                                                                                        : "";
        const char *head = text_slice(word, strlen(word) - strlen(kept));
        /* A relative folder may be named like an option's value, such as sm_80. */
        const enum move_scope scope = strchr(word, '/') != NULL ? MOVE_ALL : MOVE_ABSOLUTE;
        strvec_push(&moved, strstr(word, scratch) != NULL
                                ? word
                                : text_format("%s%s", move_text(move, head, scope), kept));
    }
    return moved;
}

/* Writes the source as the earlier call had it. False if its paths may reach the device code. */
static bool move_source(const struct move *back, const char *path, const char *copy,
                        bool *has_strings)
{
    struct buffer text = {0};
    struct buffer code = {0};
    struct strvec askers = {0};
    if (!file_read(path, FILE_READ_LIMIT, &text) || !source_quoting_lines(&text, &code) ||
        !source_position_askers(&text, &askers))
        return false;
    for (size_t i = 0; i < askers.count; i++)
        if (!text_equal(move_path(back, askers.items[i]), askers.items[i]))
            return false;
    *has_strings =
        !text_equal(move_text(back, buffer_text(&code), MOVE_ABSOLUTE), buffer_text(&code));
    if (*has_strings && !source_only_passes_paths_on(&text, back))
        return false;
    text = source_move(&text, back, *has_strings);
    return file_write(copy, text.data, text.size);
}

static bool move_inputs(const struct task *task, struct strvec *inputs, bool *has_strings)
{
    const struct call *call = task->run->call;
    const struct plan *plan = &task->run->plan;
    const struct move back = move_reversed(&call->earlier.move);
    *inputs = strvec_copy(&task->step->inputs);
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i];
        if (plan->steps[plan_producer(plan, task->index, path)].kind != STEP_PREPROCESS)
            continue;
        inputs->items[i] = text_format("%s/moved%zu.%zu", call->scratch, task->index, i);
        if (!move_source(&back, path, inputs->items[i], has_strings))
            return false;
    }
    return true;
}

static bool find_key(const struct task *task, struct step_key *key, bool *has_strings)
{
    const struct call *call = task->run->call;
    const struct move back = move_reversed(&call->earlier.move);
    struct step old = *task->step;
    old.argv =
        moved_words(&back, old.key_argv.count > 0 ? &old.key_argv : &old.argv, call->scratch);
    old.key_argv = (struct strvec){0};
    old.env = moved_words(&back, &old.env, call->scratch);
    return move_inputs(task, &old.inputs, has_strings) &&
           step_key_compute(&task->run->plan, &old, key);
}

static bool accepts(void *data, struct observations *list)
{
    const struct call *call = ((const struct task *)data)->run->call;
    return follow_observations(call, &call->earlier.move, list);
}

/* Only a generated source may name an old folder, in its line markers. */
static bool follow_output(const struct move *move, const struct step_output *output)
{
    struct buffer text = {0};
    if (output->discarded)
        return true;
    if (!output->names_folder) {
        const struct strvec names = move_old_names(move);
        for (size_t i = 0; i < names.count; i++)
            if (names.items[i][0] == '/' && device_code_has_string(output->path, names.items[i]))
                return false;
        return true;
    }
    if (!file_read(output->path, FILE_READ_LIMIT, &text))
        return false;
    text = source_move(&text, move, false);
    return file_write(output->path, text.data, text.size);
}

static bool suits(const struct task *task)
{
    const struct step *step = task->step;
    const struct call *call = task->run->call;
    const struct front_end *front_end = tool_of(step)->front_end;
    if (call->earlier.id_source == NULL || call->config.verify || step->uncached ||
        !tool_of(step)->reads_only_inputs)
        return false;
    return step->kind == STEP_DEVICE_ASSEMBLE ||
           (step->kind == STEP_DEVICE_COMPILE && front_end != NULL &&
            !step_has_argument(step, front_end->unsuited_flags) &&
            !step_has_argument(step, front_end->path_flags));
}

bool moved_step_is_likely(const struct task *task)
{
    struct strvec inputs = {0};
    bool has_strings = false;
    return suits(task) && move_inputs(task, &inputs, &has_strings);
}

static bool try_moved(struct task *task, void *notes, struct step_result *result)
{
    (void)notes;
    const struct run *run = task->run;
    const struct move *move = &run->call->earlier.move;
    struct step_key key;
    struct result found;
    bool has_strings = false;
    /* After a string of another length, a message would give another column. */
    if (task->mode == TASK_GUESS || !suits(task) || !find_key(task, &key, &has_strings) ||
        !step_cache_get(task, &(struct results_judge){accepts, task}, key.digest, &found) ||
        (has_strings && found.out.size + found.err.size > 0) || !follow_messages(move, &found))
        return false;
    for (size_t i = 0; i < task->step->output_count; i++)
        if (!follow_output(move, &task->step->outputs[i]))
            return false;
    step_cache_serve(run, &found, result);
    return true;
}

const struct strategy moved_step_strategy = {0, try_moved, NULL};
