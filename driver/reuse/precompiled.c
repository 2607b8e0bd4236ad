/* The host compile starts from a precompiled header of the declarations that its input shares with
 * earlier ones. Only a silent compile is kept, since gcc words and suppresses warnings otherwise
 * for a precompiled header. */
#include "driver/observe/launch.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/precompiled_header.h"
#include "driver/reuse/prefixes.h"
#include "driver/reuse/trial.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHORTCUT "a precompiled header"
/* What is known of a command that printed. */
#define WARNS "warns"
#define WARNS_WITH_HEADER "warns with a header"

/* Making one costs what three uses save, so it waits for a third compile. */
static const unsigned least_sightings = 2;
static const double least_seconds = 0.2;
static const double least_gain_share = 0.25; /* of the text, beyond the header in use */

struct notes {
    struct trial trial;
    struct buffer text;
    const struct prefix *wanted; /* a header that is worth making */
    bool has_printed;            /* with a header */
};

static struct digest noise_key(const struct task *task)
{
    return step_derived_key(&task->run->plan, task->step, "host warnings", NULL);
}

/* The first line names the source, to which gcc would ascribe only a few helper functions. */
static bool read_nameless(const char *path, struct buffer *text)
{
    struct buffer whole = {0};
    if (!file_read(path, FILE_READ_LIMIT, &whole) || source_name(&whole) == NULL)
        return false;
    const size_t first = strcspn(whole.data, "\n");
    buffer_append_text(text, "# 1 \"source.cu\"");
    buffer_append(text, whole.data + first, whole.size - first);
    return true;
}

/* The rest keeps its name, which is in the object, and its neighbours, which it includes. */
static bool launch_rest(const struct task *task, const struct buffer *rest, const char *header,
                        struct step_result *made)
{
    const struct step *step = task->step;
    const char *folder = mkdtemp(text_format("%s/restXXXXXX", task->run->call->scratch));
    if (folder == NULL || symlink(header, path_join(folder, "prefix.h.gch")) != 0)
        return false;
    for (size_t i = 0; i < step->inputs.count; i++) {
        const char *input = step->inputs.items[i];
        const char *copy = path_join(folder, path_base(input));
        if (text_equal(input, step->host_source) ? !file_write(copy, rest->data, rest->size)
                                                 : symlink(input, copy) != 0)
            return false;
    }
    struct step variant = *step;
    variant.argv = strvec_copy(&step->argv);
    variant.argv.items[strvec_find(&step->argv, step->host_source)] =
        path_join(folder, path_base(step->host_source));
    STRVEC_PUSH(&variant.argv, "-include", path_join(folder, "prefix.h"));
    (void)launch_step(task->run, &variant, made);
    return true;
}

static bool try_header(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    const struct call *call = task->run->call;
    if (task->step->host_source == NULL || !call->config.precompiled_headers ||
        call->config.recache || call->store.dir == NULL || !trial_allows(task, SHORTCUT) ||
        store_get(&call->store, noise_key(task), &(struct buffer){0}, NULL) ||
        !read_nameless(task->step->host_source, &notes->text))
        return false;
    const struct source_cuts cuts = host_source_cuts(&notes->text);
    struct prefixes prefixes = {0};
    for (size_t i = 0; i < cuts.count; i++)
        LIST_APPEND(&prefixes, (struct prefix){.size = cuts.items[i]});
    prefixes_compare(&prefixes, &call->store, header_lineage(task->run, task->step), &notes->text);

    struct header header = {0};
    size_t used = prefixes.count;
    while (used > 0 && !header_find(call, prefixes.items[used - 1].digest, &header))
        used--;
    const size_t cut = used == 0 ? 0 : prefixes.items[used - 1].size;
    const struct prefix *shared = prefixes_longest(&prefixes, least_sightings, notes->text.size);
    shared =
        shared == NULL ? NULL : prefixes_longest(&prefixes, 0, prefixes_short_of(shared->size));
    if (shared != NULL &&
        (double)shared->size > (double)cut + least_gain_share * (double)notes->text.size)
        notes->wanted = shared;

    struct step_result made = {.origin = ORIGIN_PRECOMPILED};
    const struct buffer rest =
        used == 0 ? (struct buffer){0} : host_source_after(&notes->text, cut);
    if (used == 0 || !launch_rest(task, &rest, header.path, &made))
        return false;
    if (made.exit.how != PROCESS_INTERRUPTED && made.exit.how != PROCESS_TIMED_OUT &&
        (!step_succeeded(&made) || made.out.size + made.err.size > 0)) {
        notes->has_printed = made.exit.how == PROCESS_EXITED && file_exists(header.path);
        return false;
    }
    observations_extend(&made.observations, &header.observations);
    made.work_seconds += header.spared_seconds;
    if (!trial_is_over(task, SHORTCUT, &made, &notes->trial))
        return false;
    if (notes->wanted != NULL && step_succeeded(&made))
        header_make(task, &notes->text, notes->wanted, made.work_seconds);
    *result = made;
    return true;
}

static void learn(struct task *task, void *memory, struct step_result *result)
{
    const struct notes *notes = memory;
    const struct store *store = &task->run->call->store;
    trial_end(task, &notes->trial, result);
    if (task->step->host_source == NULL || !step_succeeded(result))
        return;
    const bool warns = result->out.size + result->err.size > 0;
    struct buffer noise = {0};
    if (warns || notes->has_printed) {
        buffer_append_text(&noise, warns ? WARNS : WARNS_WITH_HEADER);
        (void)store_put(store, noise_key(task), &noise, NULL);
    } else if (store_get(store, noise_key(task), &noise, NULL) && text_equal(noise.data, WARNS)) {
        store_remove(store, noise_key(task));
    } else if (notes->wanted != NULL && result->work_seconds > least_seconds) {
        header_make(task, &notes->text, notes->wanted, result->work_seconds);
    }
}

const struct strategy precompiled_strategy = {sizeof(struct notes), try_header, learn};
