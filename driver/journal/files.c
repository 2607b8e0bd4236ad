/* Appends take no lock: each is one write to a file opened for appending. */
#include "driver/config/config.h"
#include "driver/journal/format.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#define FOLDER "journal"
#define CURRENT FOLDER "/current"
#define PREVIOUS FOLDER "/previous"
#define TOTALS FOLDER "/totals"
#define NEXT_TOTALS FOLDER "/totals.next"
#define LOCK FOLDER "/lock"

enum {
    SMALLEST_FILE = 16 << 10,
    LARGEST_FILE = 4 << 20,
    READ_LIMIT = 8 * LARGEST_FILE,
};

static uint64_t size_limit(const struct config *config)
{
    if (config->max_size == 0)
        return LARGEST_FILE;
    return MAX(SMALLEST_FILE, MIN(LARGEST_FILE, config->max_size / 100));
}

static struct buffer read_part(const struct config *config, const char *name)
{
    struct buffer contents = {0};
    file_read(path_join(config->dir, name), READ_LIMIT, &contents);
    return contents;
}

static void load_totals(const struct config *config, struct journal *journal)
{
    const struct buffer contents = read_part(config, TOTALS);
    *journal = (struct journal){.totals = journal_decode_totals(&contents)};
}

static void load_calls(const struct config *config, const char *name, struct journal *journal)
{
    const struct buffer contents = read_part(config, name);
    struct wire_reader reader = wire_read(&contents);
    struct past_call call;
    while (journal_decode_call(&reader, &call)) {
        totals_add(&journal->totals, &call);
        if (call.is_reset)
            continue;
        ARENA_APPEND(journal->calls, journal->count, journal->capacity, call);
    }
}

static void fold_previous(const struct config *config)
{
    struct journal journal;
    load_totals(config, &journal);
    load_calls(config, PREVIOUS, &journal);
    struct buffer contents = {0};
    journal_encode_totals(&contents, &journal.totals);

    const struct store store = config_store(config);
    const int fd = store_open_file(&store, NEXT_TOTALS, O_WRONLY | O_TRUNC);
    if (fd < 0)
        return;
    const bool written = file_write_fd(fd, contents.data, contents.size);
    if (close(fd) == 0 && written)
        (void)rename(path_join(config->dir, NEXT_TOTALS), path_join(config->dir, TOTALS));
}

static void rotate(const struct config *config)
{
    const struct store store = config_store(config);
    const int lock = store_open_file(&store, LOCK, O_RDWR);
    if (lock < 0)
        return;
    const char *current = path_join(config->dir, CURRENT);
    struct stat status;
    /* Another call may have just done it. */
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 && stat(current, &status) == 0 &&
        (uint64_t)status.st_size > size_limit(config)) {
        fold_previous(config);
        (void)rename(current, path_join(config->dir, PREVIOUS));
    }
    close(lock);
}

bool journal_append(const struct config *config, const struct past_call *call)
{
    if (config->dir == NULL)
        return false;
    int fd = open(path_join(config->dir, CURRENT), O_WRONLY | O_APPEND | O_CLOEXEC);
    const struct store store = config_store(config);
    if (fd < 0 && store_folder(&store, FOLDER) != NULL)
        fd = store_open_file(&store, CURRENT, O_WRONLY | O_APPEND);
    if (fd < 0)
        return false;
    struct buffer frame = {0};
    journal_encode_call(&frame, call);
    const bool written = write(fd, frame.data, frame.size) == (ssize_t)frame.size;
    const off_t size = lseek(fd, 0, SEEK_CUR);
    close(fd);
    if (size > (off_t)size_limit(config))
        rotate(config);
    return written;
}

void journal_load(const struct config *config, struct journal *journal)
{
    *journal = (struct journal){0};
    if (config->dir == NULL)
        return;
    const int lock = open(path_join(config->dir, LOCK), O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_SH);
    load_totals(config, journal);
    load_calls(config, PREVIOUS, journal);
    load_calls(config, CURRENT, journal);
    if (lock >= 0)
        close(lock);
}
