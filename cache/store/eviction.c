/* A ledger holds each shard's size. When their sum passes the limit, a few shards are listed and
 * their least recently used entries go. Keys are uniform, so a few shards are a fair sample; a
 * small store is listed whole. Listing a shard also corrects its line, so a wrong ledger heals. */

#include "cache/store/folder.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    SAMPLE_ENTRIES = 1024,
    SAMPLE_SHARE_EVICTED = 4, /* at most a quarter, so that only old entries go */
    HEADROOM_SHARE = 10,      /* a tenth of the limit is freed, so that eviction is rare */
};

struct ledger {
    int64_t bytes[STORE_SHARD_COUNT];
    uint64_t next_shard;
    struct digest checksum;
};

struct listed_entry {
    const char *path;
    int64_t size;
    struct timespec used;
    unsigned shard;
};

struct listing {
    struct listed_entry *items;
    size_t count;
    size_t capacity;
};

static struct digest ledger_checksum(const struct ledger *ledger)
{
    return hash_bytes(ledger, offsetof(struct ledger, checksum));
}

/* Locked until it is closed. A damaged ledger reads as empty. */
static int ledger_open(const struct store *store, struct ledger *ledger)
{
    const int fd = store_open_file(store, text_format("v%d/ledger", ENTRY_FORMAT_VERSION), O_RDWR);
    if (fd < 0 || flock(fd, LOCK_EX) != 0 ||
        pread(fd, ledger, sizeof *ledger, 0) != sizeof *ledger ||
        !hash_equal(ledger->checksum, ledger_checksum(ledger)))
        *ledger = (struct ledger){0};
    return fd;
}

static void ledger_close(int fd, struct ledger *ledger)
{
    if (fd < 0)
        return;
    ledger->checksum = ledger_checksum(ledger);
    (void)file_write_fd(fd, ledger, sizeof *ledger);
    close(fd);
}

static uint64_t ledger_total(const struct ledger *ledger)
{
    uint64_t total = 0;
    for (size_t i = 0; i < STORE_SHARD_COUNT; i++)
        total += ledger->bytes[i] > 0 ? (uint64_t)ledger->bytes[i] : 0;
    return total;
}

/* Returns the shard's size. */
static int64_t list_shard(const struct store *store, unsigned shard, struct listing *listing)
{
    const char *folder = path_join(store->dir, store_shard_name(shard));
    struct strvec names = {0};
    int64_t bytes = 0;
    (void)file_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(folder, names.items[i]);
        struct stat status;
        if (lstat(path, &status) != 0 || S_ISDIR(status.st_mode))
            continue;
        LIST_APPEND(listing, (struct listed_entry){path, status.st_size, status.st_mtim, shard});
        bytes += status.st_size;
    }
    return bytes;
}

static int compare_use(const void *left_entry, const void *right_entry)
{
    const struct timespec left = ((const struct listed_entry *)left_entry)->used;
    const struct timespec right = ((const struct listed_entry *)right_entry)->used;
    if (left.tv_sec != right.tv_sec)
        return left.tv_sec < right.tv_sec ? -1 : 1;
    return (left.tv_nsec > right.tv_nsec) - (left.tv_nsec < right.tv_nsec);
}

static struct store_usage evict_sample(const struct store *store, struct ledger *ledger,
                                       size_t sample_entries, uint64_t keep_bytes)
{
    struct arena_block *const mark = arena_mark();
    struct listing listing = {0};
    unsigned listed = 0;
    for (; listed < STORE_SHARD_COUNT && listing.count < sample_entries; listed++) {
        const unsigned shard = (unsigned)(ledger->next_shard++ % STORE_SHARD_COUNT);
        ledger->bytes[shard] = list_shard(store, shard, &listing);
    }
    if (listing.count > 0)
        qsort(listing.items, listing.count, sizeof *listing.items, compare_use);

    const size_t most = listing.count / (listed == STORE_SHARD_COUNT ? 1 : SAMPLE_SHARE_EVICTED);
    const uint64_t total = ledger_total(ledger);
    struct store_usage removed = {0};
    for (size_t i = 0; i < most && (keep_bytes == 0 || total - removed.bytes > keep_bytes); i++) {
        const struct listed_entry *entry = &listing.items[i];
        if (unlink(entry->path) != 0)
            continue;
        ledger->bytes[entry->shard] -= entry->size;
        removed.bytes += (uint64_t)entry->size;
        removed.entries++;
    }
    arena_release(mark);
    return removed;
}

/* Enough to make room for a large entry, while one compile never pays for a lowered limit. */
static void evict(const struct store *store, struct ledger *ledger, uint64_t added)
{
    const uint64_t keep_bytes = store->max_size - store->max_size / HEADROOM_SHARE;
    uint64_t freed = 0;
    struct store_usage removed;
    do {
        removed = evict_sample(store, ledger, SAMPLE_ENTRIES, keep_bytes);
        freed += removed.bytes;
    } while (removed.entries > 0 && freed < 2 * added && ledger_total(ledger) > store->max_size);
}

void eviction_account(const struct store *store, unsigned shard, int64_t bytes)
{
    struct ledger ledger;
    const int fd = ledger_open(store, &ledger);
    /* An empty line may be a lost one. */
    if (ledger.bytes[shard] == 0)
        ledger.bytes[shard] = list_shard(store, shard, &(struct listing){0});
    else
        ledger.bytes[shard] += bytes;
    if (bytes > 0 && store->max_size > 0 && ledger_total(&ledger) > store->max_size)
        evict(store, &ledger, (uint64_t)bytes);
    ledger_close(fd, &ledger);
}

struct store_usage store_measure(const struct store *store)
{
    struct store_usage usage = {0};
    for (unsigned shard = 0; store->dir != NULL && shard < STORE_SHARD_COUNT; shard++) {
        struct arena_block *const mark = arena_mark();
        struct listing listing = {0};
        usage.bytes += (uint64_t)list_shard(store, shard, &listing);
        usage.entries += listing.count;
        arena_release(mark);
    }
    return usage;
}

struct store_usage store_trim(const struct store *store, uint64_t keep_bytes)
{
    if (store->dir == NULL || !file_is_folder(store->dir))
        return (struct store_usage){0};
    struct ledger ledger;
    const int fd = ledger_open(store, &ledger);
    const struct store_usage removed = evict_sample(store, &ledger, SIZE_MAX, keep_bytes);
    ledger_close(fd, &ledger);
    return removed;
}
