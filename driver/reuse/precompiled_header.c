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

enum {
    /* A header may take this share of the cache, and is made only with this share of memory free.
     */
    LARGEST_SHARE = 4,
    FREE_MEMORY_SHARE = 4,
};

/* About so much of a compile's time is what a header spares, for the text that it covers. */
static const double spared_share = 0.6;

static struct step making_step(const struct step *step, const char *source, const char *header)
{
    struct step making = {.kind = step->kind, .tool = step->tool, .env = step->env};
    for (size_t i = 0; i < step->argv.count; i++) {
        const char *word = step->argv.items[i];
        strvec_push(&making.argv, text_equal(word, step->host_source)     ? source
                                  : text_equal(word, step->outputs->path) ? header
                                  : text_equal(word, "-S")                ? "-c"
                                                                          : word);
    }
    making.argv.items[strvec_find(&making.argv, "-x") + 1] = "c++-header";
    return making;
}

struct digest header_lineage(const struct run *run, const struct step *step)
{
    const struct step making = making_step(step, "", "");
    return step_derived_key(&run->plan, &making, "precompiled header", NULL);
}

static struct digest related_key(const char *purpose, struct digest prefix)
{
    return hash_text(text_format("%s %s", purpose, hash_hex(prefix)));
}

static struct call without_remote(const struct call *call)
{
    struct call local = *call;
    local.store.remote = NULL;
    return local;
}

bool header_find(const struct call *call, struct digest prefix, struct header *header)
{
    const struct call local = without_remote(call);
    const struct observation_context context = facts_context(&local);
    const char *path = store_path(&call->store, related_key("header", prefix));
    struct result found;
    struct digest contents;
    /* Its time is what keeps it from being evicted. */
    if (utimensat(AT_FDCWD, path, NULL, 0) != 0 ||
        !results_get(&context, prefix, &(struct strvec){0}, &found) ||
        !hash_file(path, &contents) || !text_equal(hash_hex(contents), buffer_text(&found.out)))
        return false;
    *header = (struct header){path, found.observations, found.seconds};
    return true;
}

static void make(struct run *run, const struct step *step, const struct buffer *text,
                 const struct prefix *prefix, double seconds)
{
    const struct store *store = &run->call->store;
    const char *source = path_join(run->call->scratch, "prefix.h");
    const char *header = text_format("%s.gch", source);
    const struct step making = making_step(step, source, header);
    struct step_result result = {0};
    struct result made = {.seconds =
                              seconds * spared_share * (double)prefix->size / (double)text->size};
    struct digest contents;
    struct stat status;
    if (!file_write(source, text->data, prefix->size))
        return;
    (void)launch_observed(run, &making, &result);
    if (result.exit.how != PROCESS_EXITED)
        return;
    if (!step_succeeded(&result) || result.out.size + result.err.size > 0 ||
        result.why_unstored != NULL || !observations_sort_unique(&result.observations) ||
        stat(header, &status) != 0 || !hash_file(header, &contents) ||
        (store->max_size > 0 && (uint64_t)status.st_size > store->max_size / LARGEST_SHARE)) {
        (void)store_put(store, related_key("no header", prefix->digest), &(struct buffer){0}, NULL);
        return;
    }
    made.observations = result.observations;
    buffer_append_text(&made.out, hash_hex(contents));
    if (results_put(store, prefix->digest, &(struct strvec){0}, &made))
        (void)store_adopt(store, related_key("header", prefix->digest), header);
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
static _Noreturn void make_alone(const struct task *task, const struct buffer *text,
                                 const struct prefix *prefix, double seconds, struct pool_seat seat)
{
    struct call call = without_remote(task->run->call);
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
        if (!header_find(&call, prefix->digest, &(struct header){0}))
            make(&run, task->step, text, prefix, seconds);
        file_remove_tree(call.scratch);
    }
    pool_dismiss(pool, hash_hex(prefix->digest));
    _exit(EXIT_SUCCESS);
}

void header_make(const struct task *task, const struct buffer *text, const struct prefix *prefix,
                 double seconds)
{
    const struct store *store = &task->run->call->store;
    const struct machine machine = machine_find("");
    const char *pool = pool_path(store->dir);
    const struct pool_member member = {.name = hash_hex(prefix->digest),
                                       .title =
                                           text_format("%s making a precompiled header, from %s",
                                                       task->step->tool, task->step->source)};
    struct pool_seat seat;
    if (machine_available_memory(&machine) < machine_memory(&machine) / FREE_MEMORY_SHARE ||
        store_get(store, related_key("no header", prefix->digest), &(struct buffer){0}, NULL) ||
        !pool_may_be_joined(pool) || !pool_join(pool, &member, &seat))
        return;
    if (fork() == 0)
        make_alone(task, text, prefix, seconds, seat);
    close(seat.about);
    close(seat.listener);
}
