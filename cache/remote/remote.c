#include "cache/remote.h"

#include "cache/remote/queue.h"

#include <sys/mman.h>
#include <unistd.h>

#define ENTRY_START "cudacc"

static bool is_usable(const struct store *store, const char *folder)
{
    const enum health health = health_consult(store->remote, folder);
    if (health == HEALTH_OUT_CHECK_DUE)
        (void)queue_start_uploader(store, folder);
    return health == HEALTH_GOOD;
}

/* One damaged entry is only a miss, but a login page in place of every entry is an outage. */
static struct transfer judge_answer(const struct remote *remote, const char *folder, int fd)
{
    char start[sizeof ENTRY_START] = "";
    if (pread(fd, start, sizeof start - 1, 0) > 0 && text_equal(start, ENTRY_START))
        return (struct transfer){TRANSFER_DONE, NULL};
    const struct transfer check = health_check(remote, folder);
    return transfer_is_answered(check) ? (struct transfer){TRANSFER_MISSING, NULL}
                                       : (struct transfer){TRANSFER_FAILED, check.problem};
}

int remote_fetch(const struct store *store, struct digest key)
{
    const char *folder = health_folder(store);
    if (folder == NULL || !is_usable(store, folder))
        return -1;
    const int fd = memfd_create("cudacc-entry", MFD_CLOEXEC);
    if (fd < 0)
        return -1;
    struct transfer transfer = session_get(store->remote, key, fd);
    if (transfer.status == TRANSFER_DONE)
        transfer = judge_answer(store->remote, folder, fd);
    if (transfer.status == TRANSFER_DONE && lseek(fd, 0, SEEK_SET) == 0)
        return fd;
    close(fd);
    if (!transfer_is_answered(transfer)) {
        health_note_outage(store->remote, folder, transfer, key);
        (void)health_consult(store->remote, folder);
    }
    /* It ends the outage as soon as the trouble has passed, even if no other call comes. */
    if (transfer_may_pass(transfer))
        (void)queue_start_uploader(store, folder);
    return -1;
}

void remote_upload(const struct store *store, struct digest key, const char *path)
{
    const char *folder = health_folder(store);
    if (folder == NULL || store->remote->read_only)
        return;
    queue_add(folder, key, path);
    if (is_usable(store, folder))
        (void)queue_start_uploader(store, folder);
}

const char *remote_check(const struct store *store)
{
    const char *folder = health_folder(store);
    if (folder == NULL)
        return "it needs a local cache folder that can be written";
    const struct transfer check = health_check(store->remote, folder);
    remote_disconnect();
    /* A doubtful miss is the most that some readers can get, but a writer would be turned away. */
    return transfer_is_answered(check) && store->remote->read_only ? NULL : check.problem;
}
