/* nvcc's host compile starts from a precompiled header of the declarations that its input shares
 * with earlier ones. */
#include "driver/observe/launch.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/precompiled_header.h"
#include "driver/reuse/prefixes.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Making one costs what three uses save, so it waits for a third compile. */
static const unsigned least_sightings = 2;
static const double least_seconds = 0.2;
static const double least_gain_share = 0.25; /* of the text, beyond the header in use */

/* About so much of a compile's time is what a header spares, for the text that it covers. */
static const double spared_share = 0.6;

struct notes {
    struct header_use use;
    struct header_recipe wanted; /* with no text unless a header is worth making */
    double share;                /* of the input that it would cover */
};

static struct strvec making_command(const struct step *step)
{
    struct strvec argv = {0};
    for (size_t i = 0; i < step->argv.count; i++) {
        const char *word = step->argv.items[i];
        if (i > 0 && text_equal(step->argv.items[i - 1], "-x"))
            word = "c++-header";
        if (!text_equal(word, step->host_source) && !text_equal(word, step->outputs->path) &&
            !text_equal(word, "-o"))
            strvec_push(&argv, text_equal(word, "-S") ? "-c" : word);
    }
    return argv;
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

static struct prefixes compare_with_others(const struct task *task, const struct strvec *making,
                                           const struct buffer *text)
{
    const struct source_cuts cuts = host_source_cuts(text);
    const struct step command = {.argv = *making, .env = task->step->env};
    struct prefixes prefixes = {0};
    for (size_t i = 0; i < cuts.count; i++)
        LIST_APPEND(&prefixes, (struct prefix){.size = cuts.items[i]});
    prefixes_compare(&prefixes, &task->run->call->store,
                     step_derived_key(&task->run->plan, &command, "precompiled header", NULL),
                     text);
    return prefixes;
}

static void consider_making(struct notes *notes, const struct prefixes *prefixes,
                            const struct buffer *text, size_t cut)
{
    const struct prefix *shared = prefixes_longest(prefixes, least_sightings, text->size);
    if (shared != NULL)
        shared = prefixes_longest(prefixes, 0, prefixes_short_of(shared->size));
    if (shared == NULL ||
        (double)shared->size < (double)cut + least_gain_share * (double)text->size)
        return;
    notes->wanted.key = shared->digest;
    notes->wanted.text = (struct buffer){.data = text->data, .size = shared->size};
    notes->share = (double)shared->size / (double)text->size;
}

static void make_if_wanted(const struct task *task, struct notes *notes, double seconds)
{
    notes->wanted.spared_seconds = seconds * spared_share * notes->share;
    if (notes->wanted.text.size > 0 && seconds > least_seconds)
        header_make(task, &notes->wanted);
}

static bool try_header(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    struct buffer text = {0};
    if (task->step->host_source == NULL || !header_is_allowed(task) ||
        !read_nameless(task->step->host_source, &text))
        return false;
    notes->wanted.argv = making_command(task->step);
    const struct prefixes prefixes = compare_with_others(task, &notes->wanted.argv, &text);
    struct header header = {0};
    size_t used = prefixes.count;
    while (used > 0 && !header_find(task->run->call, prefixes.items[used - 1].digest, &header))
        used--;
    const size_t cut = used == 0 ? 0 : prefixes.items[used - 1].size;
    consider_making(notes, &prefixes, &text, cut);
    if (used == 0)
        return false;
    const struct buffer rest = host_source_after(&text, cut);
    struct step_result made = {0};
    if (!launch_rest(task, &rest, header.path, &made) ||
        !header_accept(task, &header, &notes->use, &made))
        return false;
    if (step_succeeded(&made))
        make_if_wanted(task, notes, made.work_seconds);
    *result = made;
    return true;
}

static void learn(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    if (task->step->host_source != NULL && header_learn(task, &notes->use, result))
        make_if_wanted(task, notes, result->work_seconds);
}

const struct strategy precompiled_strategy = {sizeof(struct notes), try_header, learn};
