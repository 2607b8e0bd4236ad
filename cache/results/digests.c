/* A sparse table that all processes share without a lock: a slot that is torn, damaged or lost
 * fails its check, and the file is read again. */
#include "cache/digests.h"
#include "support/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUCKET_COUNT = 1 << 13,
    BUCKET_SLOTS = 4,
    /* Below this, reading the file is as quick as reading a note about it. */
    REMEMBERED_FILE_SIZE = 1 << 12,
    LARGE_FILE_SIZE = 1 << 20,
};

struct slot {
    struct digest contents;
    struct digest check; /* of the file's identity and `contents` */
};

/* File timestamps lag the clock by up to a tick, or by two seconds where they have no fraction. */
static const double tick_seconds = 0.02;
static const double coarse_stamp_seconds = 2;

bool ctime_is_after(const struct stat *status, double moment)
{
    const long fraction = status->st_ctim.tv_nsec;
    return (double)status->st_ctim.tv_sec +
               (fraction == 0 ? coarse_stamp_seconds : (double)fraction / 1e9) >
           moment;
}

bool file_is_unchanged_since(const char *path, double moment)
{
    struct stat status;
    return stat(path, &status) == 0 && !ctime_is_after(&status, moment);
}

bool ctime_is_settled(const struct stat *status)
{
    return !ctime_is_after(status, process_clock() - tick_seconds);
}

/* It stays open, since one step asks about hundreds of files. */
static int table_fd = -1;
static char *opened_for;

void digests_close(void)
{
    if (table_fd >= 0)
        close(table_fd);
    table_fd = -1;
}

static int table_of(const struct store *store)
{
    if (table_fd < 0 || !text_equal(opened_for, store->dir)) {
        free(opened_for);
        digests_close();
        table_fd = store_open_file(store, "digests", O_RDWR);
        opened_for = table_fd < 0 ? NULL : strdup(store->dir);
    }
    return table_fd;
}

/* Images with fixed timestamps reuse inode numbers, so a small file is known by its path too. A
 * large one is told apart by its size, and is often reached by several paths. */
static struct digest identity_of(const char *path, const struct stat *status)
{
    struct digest parts[2] = {hash_text(status->st_size < LARGE_FILE_SIZE ? path : "")};
    const uint64_t signature = hash_signature(status);
    memcpy(&parts[1], &signature, sizeof signature);
    return hash_bytes(parts, sizeof parts);
}

static struct slot slot_of(struct digest identity, struct digest contents)
{
    const struct digest parts[] = {identity, contents};
    return (struct slot){contents, hash_bytes(parts, sizeof parts)};
}

static off_t bucket_of(struct digest identity)
{
    return (off_t)(hash_number(identity) % BUCKET_COUNT * BUCKET_SLOTS * sizeof(struct slot));
}

/* When it is not there, `place` is where to put it. */
static bool look_up(int table, struct digest identity, struct digest *digest, off_t *place)
{
    struct slot bucket[BUCKET_SLOTS] = {0};
    size_t chosen = identity.bytes[sizeof identity - 1] % BUCKET_SLOTS;
    const bool is_readable = pread(table, bucket, sizeof bucket, bucket_of(identity)) >= 0;
    for (size_t i = 0; is_readable && i < BUCKET_SLOTS; i++) {
        *digest = bucket[i].contents;
        if (hash_number(bucket[i].check) == 0)
            chosen = i;
        else if (hash_equal(bucket[i].check, slot_of(identity, *digest).check))
            return true;
    }
    *place = bucket_of(identity) + (off_t)(chosen * sizeof *bucket);
    return false;
}

static bool hash_and_remember(int table, off_t place, const char *path, struct digest identity,
                              struct digest *digest)
{
    struct stat after;
    if (!hash_file(path, digest))
        return false;
    const struct slot slot = slot_of(identity, *digest);
    if (stat(path, &after) == 0 && hash_equal(identity_of(path, &after), identity))
        (void)!pwrite(table, &slot, sizeof slot, place);
    return true;
}

bool digests_of_file(const struct store *store, const char *path, const struct stat *status,
                     struct digest *digest)
{
    if (!S_ISREG(status->st_mode))
        return false;
    if (status->st_size < REMEMBERED_FILE_SIZE || !ctime_is_settled(status))
        return hash_file(path, digest);

    const struct digest identity = identity_of(path, status);
    const int table = table_of(store);
    off_t place = 0;
    if (look_up(table, identity, digest, &place))
        return true;
    /* The jobs of a cold build wait for the one that reads a tool. */
    const int lock = status->st_size < LARGE_FILE_SIZE ? -1 : store_lock(store, identity);
    const bool is_known = (lock >= 0 && look_up(table, identity, digest, &place)) ||
                          hash_and_remember(table, place, path, identity, digest);
    if (lock >= 0)
        close(lock);
    return is_known;
}

bool digests_of_path(const struct store *store, const char *path, struct digest *digest)
{
    struct stat status;
    return stat(path, &status) == 0 && digests_of_file(store, path, &status, digest);
}
