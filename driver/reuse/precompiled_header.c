#include "driver/reuse/precompiled_header.h"

#include "cache/results.h"
#include "driver/observe/facts.h"
#include "driver/observe/launch.h"
#include "driver/reuse/keys.h"
#include "driver/snapshot/pool.h"
#include "support/file.h"
#include "support/machine.h"
#include "support/path.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTCUT "a precompiled header"
/* What is known of a command that printed. */
#define WARNS "warns"
#define WARNS_WITH_HEADER "warns with a header"

enum {
    /* A header may take this share of the cache, and is made only with this share of memory free.
     */
    LARGEST_SHARE = 4,
    FREE_MEMORY_SHARE = 4,
};

static struct digest related_key(const char *purpose, struct digest key)
{
    return hash_text(text_format("%s %s", purpose, hash_hex(key)));
}

bool header_find(const struct call *call, struct digest key, struct header *header)
{
    const struct call local = call_without_remote(call);
    const struct observation_context context = facts_context(&local);
    const char *path = store_path(&call->store, related_key("header", key));
    struct result found;
    struct digest contents;
    /* Its time is what keeps it from being evicted. */
    if (utimensat(AT_FDCWD, path, NULL, 0) != 0 ||
        !results_get(&context, key, &(struct strvec){0}, &found) || !hash_file(path, &contents) ||
        !text_equal(hash_hex(contents), buffer_text(&found.out)))
        return false;
    *header = (struct header){path, found.observations, found.seconds};
    return true;
}

static void make(const struct run *run, const struct step *step, const struct header_recipe *recipe)
{
    const struct store *store = &run->call->store;
    const char *source = path_join(run->call->scratch, "prefix.h");
    const char *header = path_join(run->call->scratch, "header");
    struct step making = {step->kind, step->tool, .argv = strvec_copy(&recipe->argv),
                          .env = step->env};
    struct step_result result = {0};
    struct result made = {.seconds = recipe->spared_seconds};
    struct digest contents;
    struct stat status;
    STRVEC_PUSH(&making.argv, "-o", header);
    if (recipe->text.size > 0)
        strvec_push(&making.argv, source);
    if (!file_write(source, recipe->text.data, recipe->text.size))
        return;
    (void)launch_observed(run, &making, &result);
    if (result.exit.how != PROCESS_EXITED)
        return;
    if (!step_succeeded(&result) || result.out.size + result.err.size > 0 ||
        result.why_unstored != NULL || !observations_sort_unique(&result.observations) ||
        stat(header, &status) != 0 || !hash_file(header, &contents) ||
        (store->max_size > 0 && (uint64_t)status.st_size > store->max_size / LARGEST_SHARE)) {
        (void)store_put(store, related_key("no header", recipe->key), &(struct buffer){0}, NULL);
        return;
    }
    made.observations = result.observations;
    buffer_append_text(&made.out, hash_hex(contents));
    if (results_put(store, recipe->key, &(struct strvec){0}, &made))
        (void)store_adopt(store, related_key("header", recipe->key), header);
}

static void close_all_but(const struct pool_seat *seat)
{
    const int last = seat->about > seat->listener ? seat->about : seat->listener;
    for (int fd = STDERR_FILENO + 1; fd < last; fd++)
        if (fd != seat->about && fd != seat->listener)
            close(fd);
    closefrom(last + 1);
}

/* As a member of the pool, it is the only one to make this header, and `cudacc clean` ends it. */
static _Noreturn void make_alone(const struct task *task, const struct header_recipe *recipe,
                                 struct pool_seat seat)
{
    struct call call = call_without_remote(task->run->call);
    struct run run = *task->run;
    const char *pool = pool_path(call.store.dir);
    process_detach();
    close_all_but(&seat);
    pool_sit(&seat);
    /* Only one who dismisses it ever calls. */
    (void)fcntl(seat.listener, F_SETOWN, getpid());
    (void)fcntl(seat.listener, F_SETSIG, SIGTERM);
    (void)fcntl(seat.listener, F_SETFL, O_ASYNC);
    /* On the store's file system, so that the header can be moved into place. */
    setenv("TMPDIR", pool, 1);
    call.scratch = scratch_folder_create();
    call.config.step_timeout = 0;
    run.call = &call;
    if (call.scratch != NULL) {
        if (!header_find(&call, recipe->key, &(struct header){0}))
            make(&run, task->step, recipe);
        file_remove_tree(call.scratch);
    }
    pool_dismiss(pool, hash_hex(recipe->key));
    _exit(EXIT_SUCCESS);
}

void header_make(const struct task *task, const struct header_recipe *recipe)
{
    const struct store *store = &task->run->call->store;
    const struct machine machine = machine_find("");
    const char *pool = pool_path(store->dir);
    const struct pool_member member = {.name = hash_hex(recipe->key),
                                       .title =
                                           text_format("%s making a precompiled header, from %s",
                                                       task->step->tool, task->step->source)};
    struct pool_seat seat;
    if (machine_available_memory(&machine) < machine_memory(&machine) / FREE_MEMORY_SHARE ||
        store_get(store, related_key("no header", recipe->key), &(struct buffer){0}, NULL) ||
        !pool_may_be_joined(pool) || !pool_join(pool, &member, &seat))
        return;
    if (fork() == 0)
        make_alone(task, recipe, seat);
    close(seat.about);
    close(seat.listener);
}

static struct digest noise_key(const struct task *task)
{
    return step_derived_key(&task->run->plan, task->step, "warnings", NULL);
}

bool header_is_allowed(const struct task *task)
{
    const struct call *call = task->run->call;
    return call->config.precompiled_headers && !call->config.recache && call->store.dir != NULL &&
           trial_allows(task, SHORTCUT) &&
           !store_get(&call->store, noise_key(task), &(struct buffer){0}, NULL);
}

bool header_accept(const struct task *task, const struct header *header, struct header_use *use,
                   struct step_result *made)
{
    if (made->exit.how == PROCESS_INTERRUPTED || made->exit.how == PROCESS_TIMED_OUT)
        return true;
    if (!step_succeeded(made) || made->out.size + made->err.size > 0) {
        use->has_printed = made->exit.how == PROCESS_EXITED && file_exists(header->path);
        return false;
    }
    made->origin = ORIGIN_PRECOMPILED;
    made->work_seconds += made->spared_seconds = header->spared_seconds;
    observations_extend(&made->observations, &header->observations);
    return trial_is_over(task, SHORTCUT, made, &use->trial);
}

bool header_learn(const struct task *task, const struct header_use *use, struct step_result *result)
{
    const struct store *store = &task->run->call->store;
    const bool warns = result->out.size + result->err.size > 0;
    struct buffer noise = {0};
    trial_end(task, &use->trial, result);
    if (!step_succeeded(result))
        return false;
    if (warns || use->has_printed) {
        buffer_append_text(&noise, warns ? WARNS : WARNS_WITH_HEADER);
        (void)store_put(store, noise_key(task), &noise, NULL);
        return false;
    }
    if (store_get(store, noise_key(task), &noise, NULL) && text_equal(noise.data, WARNS))
        store_remove(store, noise_key(task));
    return true;
}
