#include "driver/reuse/background.h"

#include "cache/digests.h"
#include "driver/snapshot/pool.h"
#include "support/file.h"
#include "support/machine.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LEAST_FREE_MEMORY_SHARE = 4
};

static struct digest hopeless_key(const struct background_work *work)
{
    return hash_text(text_format("hopeless %s", hash_hex(work->key)));
}

static void close_all_but(const struct pool_seat *seat)
{
    const int last = seat->about > seat->listener ? seat->about : seat->listener;
    for (int fd = STDERR_FILENO + 1; fd < last; fd++)
        if (fd != seat->about && fd != seat->listener)
            close(fd);
    process_close_from(last + 1);
}

static _Noreturn void work_alone(const struct task *task, const struct background_work *work,
                                 struct call call, const struct pool_seat *seat)
{
    const char *pool = pool_path(call.store.dir);
    struct run run = *task->run;
    struct demand demand = {.expected = call.demand->expected};
    process_detach();
    digests_close();
    close_all_but(seat);
    pool_sit(seat);
    /* Only one who dismisses it ever calls. */
    (void)fcntl(seat->listener, F_SETOWN, getpid());
    (void)fcntl(seat->listener, F_SETSIG, SIGTERM);
    (void)fcntl(seat->listener, F_SETFL, O_ASYNC);
    setenv("TMPDIR", pool, 1);
    call.scratch = scratch_folder_create();
    call.config.step_timeout = 0;
    call.priority = PRIORITY_SPARE;
    call.demand = &demand;
    run.call = &call;
    if (call.scratch != NULL) {
        if (!work->perform(&run, task->step, work->data) && process_interruption() == 0 &&
            file_is_folder(call.scratch))
            (void)store_put(&call.store, hopeless_key(work), &(struct buffer){0}, NULL);
        file_remove_tree(call.scratch);
    }
    pool_dismiss(pool, hash_hex(work->key));
    _exit(EXIT_SUCCESS);
}

void background_start(const struct task *task, const struct background_work *work)
{
    const struct store *store = &task->run->call->store;
    const struct machine machine = machine_find("");
    const char *pool = pool_path(store->dir);
    const struct pool_member member = {.name = hash_hex(work->key),
                                       .title =
                                           text_format("%s making a precompiled header, from %s",
                                                       task->step->tool, task->step->source)};
    struct pool_seat seat;
    if (machine_available_memory(&machine) < machine_memory(&machine) / LEAST_FREE_MEMORY_SHARE ||
        store_get(store, hopeless_key(work), &(struct buffer){0}, NULL) ||
        !pool_may_be_joined(pool) || !pool_join(pool, &member, &seat))
        return;
    struct call call = call_without_remote(task->run->call);
    call.store = store_for_background(&call.store);
    if (fork() == 0)
        work_alone(task, work, call, &seat);
    close(seat.about);
    close(seat.listener);
}
