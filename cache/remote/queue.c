#include "cache/remote/queue.h"

#include "cache/remote/backoff.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIME_DIGITS = 20,
    MAX_LANES = 8,
    ENTRIES_PER_LANE = 16,
    SHARE_OF_STORE = 10, /* an unsent queue may take a tenth of the store's size */
    MAX_PUT_OFF = 4, /* after so many entries, it is the server that is busy and not one entry */
    POLL_MICROSECONDS = 20000,
    IDLE_POLLS = 50, /* an uploader stays this long for the build's next entry */
};

void queue_add(const char *folder, struct digest key, const char *path)
{
    const char *queue = path_join(folder, "queue");
    const char *name = text_format("%0*" PRIu64 "%s", TIME_DIGITS,
                                   (uint64_t)(process_clock() * 1e6), hash_hex(key));
    if (!file_make_folders(queue, 0700) || !atomic_file_copy(path, path_join(queue, name)))
        health_note_loss(folder, text_format("cannot write to %s: %s", queue, strerror(errno)));
}

/* The paths, oldest first. */
static struct strvec list_queue(const char *folder)
{
    const char *queue = path_join(folder, "queue");
    struct strvec names = {0};
    struct strvec paths = {0};
    (void)file_list_folder(queue, &names);
    for (size_t i = 0; i < names.count; i++)
        if (strlen(names.items[i]) == TIME_DIGITS + 2 * sizeof(struct digest))
            strvec_push(&paths, path_join(queue, names.items[i]));
    return paths;
}

static size_t queue_length(const char *folder)
{
    struct arena_block *mark = arena_mark();
    const size_t length = list_queue(folder).count;
    arena_release(mark);
    return length;
}

static struct digest key_of(const char *path)
{
    const char *hex = path_base(path) + TIME_DIGITS;
    struct digest key;
    for (size_t i = 0; i < sizeof key.bytes; i++)
        key.bytes[i] = (unsigned char)strtoul(text_slice(hex + 2 * i, 2), NULL, 16);
    return key;
}

/* Returns NULL, or what is wrong. Trouble that may pass is waited out for `seconds`, or with 0, for
 * one round of pauses. */
static const char *await_server(const struct remote *remote, const char *folder, double seconds)
{
    const double deadline = seconds > 0 ? process_steady_clock() + seconds : INFINITY;
    struct backoff backoff = {0};
    struct transfer check = health_check(remote, folder);
    while (transfer_may_pass(check) && process_steady_clock() < deadline &&
           (seconds > 0 || !backoff_is_spent(&backoff))) {
        remote_disconnect();
        backoff_pause(&backoff, deadline - process_steady_clock());
        check = health_check(remote, folder);
    }
    return transfer_is_answered(check) ? NULL : check.problem;
}

/* Each further try has a new helper, which looks the host up and reads the credentials again: a
 * replica stays READONLY after a failover. Entries that fail in a row share one round of pauses. */
static struct transfer put_patiently(const struct remote *remote, const char *path,
                                     struct backoff *backoff)
{
    struct transfer transfer = session_put(remote, key_of(path), path);
    if (transfer.status == TRANSFER_FAILED) {
        remote_disconnect();
        transfer = session_put(remote, key_of(path), path);
    }
    /* A server that restarts is busy, then away, then busy. */
    const bool may_pass = transfer_may_pass(transfer);
    while (may_pass && (transfer_may_pass(transfer) || transfer.status == TRANSFER_FAILED) &&
           !backoff_is_spent(backoff)) {
        remote_disconnect();
        backoff_pause(backoff, INFINITY);
        transfer = session_put(remote, key_of(path), path);
    }
    if (transfer.status == TRANSFER_DONE)
        *backoff = (struct backoff){0};
    return transfer;
}

/* An entry is kept while the server is away, and dropped if a working server will not take it, so
 * that it cannot block the queue. False once an outage is noted. */
static bool settle_entry(const struct remote *remote, const char *folder, const char *path,
                         struct transfer transfer)
{
    const bool is_away = !transfer_is_answered(transfer) && transfer.status != TRANSFER_REFUSED &&
                         !transfer_is_answered(health_check(remote, folder));
    if (!is_away && transfer.status != TRANSFER_DONE)
        health_note_loss(folder, transfer.problem);
    if (!is_away && unlink(path) != 0 && errno != ENOENT)
        transfer.problem = text_format("cannot remove %s: %s", path, strerror(errno));
    else if (!is_away && transfer.status != TRANSFER_TIMED_OUT)
        return true;
    health_note_outage(remote, folder, transfer, key_of(path));
    return false;
}

/* A key always falls in the same lane, so that the newest of its versions is sent last. */
static bool send_lane(const struct remote *remote, const char *folder, const struct strvec *paths,
                      size_t lane, size_t lanes)
{
    struct backoff backoff = {0};
    const char *delay = NULL;
    for (size_t i = 0, put_off = 0; i < paths->count && put_off < MAX_PUT_OFF; i++) {
        if (hash_number(key_of(paths->items[i])) % lanes != lane)
            continue;
        const struct transfer transfer = put_patiently(remote, paths->items[i], &backoff);
        if (transfer.status == TRANSFER_BUSY) {
            delay = transfer.problem;
            put_off++;
        } else if (!settle_entry(remote, folder, paths->items[i], transfer)) {
            return false;
        }
    }
    if (delay != NULL)
        health_note_delay(folder, delay);
    return delay == NULL;
}

/* Each entry takes a round trip, so a long queue is sent on several connections. */
static bool send_queue(const struct remote *remote, const char *folder)
{
    struct arena_block *mark = arena_mark();
    const struct strvec paths = list_queue(folder);
    const size_t wanted = 1 + paths.count / ENTRIES_PER_LANE;
    const size_t lanes = wanted < MAX_LANES ? wanted : MAX_LANES;
    pid_t children[MAX_LANES] = {0};
    for (size_t lane = 1; lane < lanes; lane++) {
        children[lane] = fork();
        if (children[lane] == 0) {
            const bool sent = send_lane(remote, folder, &paths, lane, lanes);
            remote_disconnect();
            _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    bool sent = send_lane(remote, folder, &paths, 0, lanes);
    for (size_t lane = 1; lane < lanes; lane++) {
        int status = 0;
        if (children[lane] > 0)
            waitpid(children[lane], &status, 0);
        sent = sent && status == 0;
    }
    if (sent)
        health_note_delay(folder, NULL);
    arena_release(mark);
    return sent;
}

static void drop_oldest(const char *folder, uint64_t limit)
{
    const struct strvec paths = list_queue(folder);
    uint64_t total = 0;
    for (size_t i = paths.count; i-- > 0;) {
        struct stat status;
        total += stat(paths.items[i], &status) == 0 ? (uint64_t)status.st_size : 0;
        if (total > limit && unlink(paths.items[i]) == 0)
            health_note_loss(folder, "the queue outgrew its limit while the server was away");
    }
}

void queue_run_uploader(const struct remote *remote, const char *folder, int lock, uint64_t limit)
{
    bool well = health_outage(remote, folder) == NULL || await_server(remote, folder, 0) == NULL;
    /* An entry that arrives just before the lock is released has started no uploader. */
    do {
        for (int idle = 0; well && !remote->read_only && idle < IDLE_POLLS; idle++) {
            for (; well && queue_length(folder) > 0; idle = 0)
                well = send_queue(remote, folder);
            usleep(POLL_MICROSECONDS);
        }
        if (!well)
            drop_oldest(folder, limit);
        flock(lock, LOCK_UN);
    } while (well && !remote->read_only && queue_length(folder) > 0 &&
             flock(lock, LOCK_EX | LOCK_NB) == 0);
    remote_disconnect();
}

/* As a grandchild in its own session, it is neither waited for nor killed with the build. */
static bool detach(const struct remote *remote, const struct strvec *args, int lock)
{
    int status = 0;
    const pid_t child = fork();
    if (child == 0)
        _exit(setsid() < 0 || session_spawn(remote, args, lock) < 0);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return child > 0 && status == 0;
}

bool queue_start_uploader(const struct store *store, const char *folder)
{
    const uint64_t limit = store->max_size == 0 ? UINT64_MAX : store->max_size / SHARE_OF_STORE;
    const struct strvec args = STRVEC(store->remote->read_only ? "check" : "upload", folder,
                                      text_format("%" PRIu64, limit));
    const int lock = open(path_join(folder, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    const bool is_running =
        lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const bool started = is_running || (lock >= 0 && detach(store->remote, &args, lock));
    if (lock >= 0)
        close(lock);
    if (!started)
        drop_oldest(folder, limit);
    return started;
}

/* Returns NULL, or why the queue is not empty. */
static const char *await_queue(const struct store *store, const char *folder, double seconds)
{
    const double deadline = process_steady_clock() + seconds;
    if (queue_length(folder) == 0)
        return NULL;
    if (store->remote->read_only)
        return "the shared cache is set to read-only";
    health_note_delay(folder, NULL);
    const char *problem = await_server(store->remote, folder, seconds);
    while (problem == NULL && queue_length(folder) > 0) {
        /* Given a time limit, a busy server is tried until then. */
        const char *delay = health_delay(folder);
        if (delay != NULL && (seconds <= 0 || process_steady_clock() > deadline))
            return delay;
        if (seconds > 0 && process_steady_clock() > deadline)
            return text_format("gave up after %g s", seconds);
        if (!queue_start_uploader(store, folder))
            return "cannot start the uploader";
        usleep(POLL_MICROSECONDS);
        problem = health_outage(store->remote, folder);
    }
    return problem;
}

struct remote_backlog remote_flush(const struct store *store, double seconds)
{
    const char *folder = health_folder(store);
    if (folder == NULL)
        return (struct remote_backlog){0};
    const char *problem = await_queue(store, folder, seconds);
    remote_disconnect();
    const struct strvec losses = health_take_losses(folder);
    if (problem == NULL && losses.count > 0)
        problem = losses.items[losses.count - 1];
    return (struct remote_backlog){queue_length(folder), losses.count, problem};
}
