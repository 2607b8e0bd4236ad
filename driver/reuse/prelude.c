/* A pass of clang starts from a precompiled header of what it includes before any CUDA source. */
#include "driver/observe/launch.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/precompiled_header.h"

#include <errno.h>
#include <unistd.h>

static const double usual_spared_seconds = 0.35;

struct notes {
    struct header_use use;
    struct header_recipe wanted; /* with no command unless the header is missing */
};

static bool try_prelude(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    const struct run *run = task->run;
    const struct step *making = plan_extra(&run->plan, task->step, EXTRA_HEADER);
    if (making == NULL || !header_is_allowed(task))
        return false;
    const struct step command = {.argv = making->argv, .env = making->env};
    const struct digest key = step_derived_key(&run->plan, &command, "prelude", NULL);
    struct header header;
    if (!header_find(run->call, key, &header)) {
        notes->wanted = (struct header_recipe){key, making->argv, {0}, usual_spared_seconds};
        return false;
    }
    /* By a name of this call's own, so that the result does not depend on it. */
    const char *link = text_format("%s/%s.pch", run->call->scratch, hash_hex(key));
    struct step variant = *task->step;
    struct step_result made = {0};
    variant.argv = strvec_copy(&variant.argv);
    STRVEC_PUSH(&variant.argv, "-include-pch", link);
    if (symlink(header.path, link) != 0 && errno != EEXIST)
        return false;
    if ((launch_step(run, &variant, &made) && !dependencies_put_source_first(task->step)) ||
        !header_accept(task, &header, &notes->use, &made))
        return false;
    *result = made;
    return true;
}

/* Making one costs about what one use saves, so it waits only for a second compile. */
static void learn(struct task *task, void *memory, struct step_result *result)
{
    const struct notes *notes = memory;
    const struct store *store = &task->run->call->store;
    if (plan_extra(&task->run->plan, task->step, EXTRA_HEADER) == NULL ||
        !header_learn(task, &notes->use, result) || notes->wanted.argv.count == 0)
        return;
    const struct digest seen = hash_text(text_format("seen %s", hash_hex(notes->wanted.key)));
    if (store_get(store, seen, &(struct buffer){0}, NULL))
        header_make(task, &notes->wanted);
    else
        (void)store_put(store, seen, &(struct buffer){0}, NULL);
}

const struct strategy prelude_strategy = {sizeof(struct notes), try_prelude, learn};
