#include "driver/snapshot/preload/preload.h"
#include "support/file.h"
#include "support/path.h"
#include "support/wire.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IN_FOLDER(name) SNAPSHOT_FOLDER "/" name

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value == NULL ? "" : value;
}

static bool open_as(int fd, const char *path, int flags)
{
    const int opened = open(path, flags, 0600);
    return opened == fd || (dup2(opened, fd) == fd && close(opened) == 0);
}

bool past_enter_folder(struct snapshot_request *request)
{
    const int output = O_WRONLY | O_CREAT | O_APPEND;
    return open_as(SNAPSHOT_FOLDER_FD, setting(SNAPSHOT_FOLDER_VARIABLE), O_PATH | O_DIRECTORY) &&
           open_as(INPUT_FD, IN_FOLDER(SNAPSHOT_INPUT), O_RDONLY) &&
           open_as(STDOUT_FILENO, IN_FOLDER(SNAPSHOT_OUT), output) &&
           open_as(STDERR_FILENO, IN_FOLDER(SNAPSHOT_ERR), output) &&
           snapshot_request_read(SNAPSHOT_FOLDER, request);
}

static bool is_about_file(const struct event *event)
{
    return event_looks_at_path(event) &&
           !text_matches_any(event->text, TEXTS("/proc/*", "/sys/*", "/dev/*"));
}

/* Returns the last time that any of the files changed. */
static double describe_surroundings(const struct events *events, struct buffer *description)
{
    double changed = 0;
    for (const struct event *event = events->items; event < events->items + events->count;
         event++) {
        struct stat status;
        if (event->kind == EVENT_VARIABLE) {
            wire_put_number(description, getenv(event->text) != NULL);
            wire_put_text(description, getenv(event->text));
        } else if (!is_about_file(event)) {
            continue;
        } else if (stat(event->text, &status) != 0) {
            wire_put_number(description, 0);
        } else if (S_ISDIR(status.st_mode) && event->kind != EVENT_LISTED) {
            wire_put_number(description, 1);
        } else {
            buffer_format(description, "%jx %jx %jx.%lx\n", (uintmax_t)status.st_dev,
                          (uintmax_t)status.st_ino, (uintmax_t)status.st_ctim.tv_sec,
                          (unsigned long)status.st_ctim.tv_nsec);
            if (changed < (double)status.st_ctim.tv_sec + 1)
                changed = (double)status.st_ctim.tv_sec + 1;
        }
    }
    return changed;
}

static bool is_alone(void)
{
    struct strvec threads = {0};
    struct strvec descriptors = {0};
    struct buffer maps = {0};
    (void)file_list_folder("/proc/self/task", &threads);
    (void)file_list_folder("/proc/self/fd", &descriptors);
    size_t strangers = 0;
    for (size_t i = 0; i < descriptors.count; i++) {
        const long fd = strtol(descriptors.items[i], NULL, 10);
        strangers += fd > STDERR_FILENO && (fd < INPUT_FD || fd > SNAPSHOT_FOLDER_FD);
    }
    /* One descriptor is the listing's own. */
    return threads.count == 1 && strangers == 1 &&
           file_read("/proc/self/maps", FILE_READ_LIMIT, &maps) &&
           strstr(maps.data, " rw-s ") == NULL;
}

static bool keep_file(struct past *past, const char *path)
{
    struct buffer contents = {0};
    if (!text_starts(path, IN_FOLDER("")) || !file_read(path, FILE_READ_LIMIT, &contents))
        return false;
    wire_put_text(&past->written, path);
    wire_put_bytes(&past->written, contents.data, contents.size);
    return true;
}

bool past_record(struct past *past, double started)
{
    const int log = open(setting(OBSERVER_LOG_VARIABLE), O_RDONLY);
    *past = (struct past){path_cwd(), log_read(log), .knows_source = names_were_read()};
    close(log);
    past->events = log_parse(&past->log);
    for (size_t i = 0; i < past->events.count; i++) {
        const struct event *event = &past->events.items[i];
        past->knows_source |= event->kind == EVENT_READ &&
                              text_starts(event->text, IN_FOLDER("")) &&
                              !text_equal(event->text, IN_FOLDER(SNAPSHOT_INPUT));
        if ((event->kind == EVENT_WROTE && !keep_file(past, event->text)) ||
            event->kind == EVENT_LOST || event->kind == EVENT_SPAWNED ||
            event->kind == EVENT_STARTING)
            return false;
    }
    return past->events.count > 0 && is_alone() && keep_file(past, IN_FOLDER(SNAPSHOT_OUT)) &&
           keep_file(past, IN_FOLDER(SNAPSHOT_ERR)) &&
           describe_surroundings(&past->events, &past->surroundings) < started;
}

bool past_holds(const struct past *past)
{
    struct buffer now = {0};
    (void)describe_surroundings(&past->events, &now);
    return now.size == past->surroundings.size &&
           memcmp(buffer_text(&now), buffer_text(&past->surroundings), now.size) == 0;
}

bool past_replay(const struct past *past)
{
    for (struct wire_reader reader = wire_read(&past->written); reader.left > 0;) {
        const char *path = wire_get_text(&reader);
        const struct buffer contents = wire_get_bytes(&reader);
        if (!file_write(path, contents.data, contents.size))
            return false;
    }
    const int log = open(setting(OBSERVER_LOG_VARIABLE), O_WRONLY);
    return log_write(log, &past->log) && close(log) == 0;
}
