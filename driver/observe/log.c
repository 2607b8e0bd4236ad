#include "driver/observe/log.h"

#include "support/arena.h"
#include "support/path.h"
#include "support/wire.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct open_log log_open(const struct step *step, struct strvec *env)
{
    struct open_log log = {
        .fd = memfd_create("observer", MFD_CLOEXEC),
        .library_fd = open(path_installed("lib/cudacc/observer.so"), O_RDONLY | O_CLOEXEC),
    };
    char self[32] = "";
    /* In a new PID namespace over an old /proc, getpid would name another process. */
    if (log.library_fd < 0 || ftruncate(log.fd, (off_t)OBSERVER_LOG_SIZE) != 0 ||
        readlink("/proc/self", self, sizeof self - 1) < 0)
        return log;
    const char *cwd = path_cwd();
    if (pwrite(log.fd, cwd, strlen(cwd), offsetof(struct observer_log, cwd)) < 0)
        return log;
    /* Both are named through /proc: LD_PRELOAD cannot hold a space, and tools close descriptors. */
    const char *others = process_variable(&step->env, "LD_PRELOAD");
    STRVEC_PUSH(env,
                text_format("LD_PRELOAD=/proc/%s/fd/%d %s", self, log.library_fd,
                            others == NULL ? "" : others),
                text_format(OBSERVER_LOG_VARIABLE "=/proc/%s/fd/%d", self, log.fd));
    if (step->fixed_pid != 0)
        strvec_push(env, text_format(OBSERVER_PID_VARIABLE "=%u %s", step->fixed_pid, step->tool));
    return log;
}

struct buffer log_read(int fd)
{
    uint64_t used = 0;
    if (pread(fd, &used, sizeof used, 0) < 0 || used >= OBSERVER_LOG_SIZE)
        used = 0;
    struct buffer bytes = {arena_alloc(used + 1), used, used + 1};
    if (pread(fd, bytes.data, used, offsetof(struct observer_log, events)) != (ssize_t)used)
        bytes.size = 0;
    return bytes;
}

bool log_write(int fd, const struct buffer *bytes)
{
    const uint64_t used = bytes->size;
    return pwrite(fd, bytes->data, used, offsetof(struct observer_log, events)) == (ssize_t)used &&
           pwrite(fd, &used, sizeof used, 0) == sizeof used;
}

struct events log_parse(const struct buffer *bytes)
{
    struct events events = {0};
    for (struct wire_reader reader = wire_read(bytes); reader.left > 0 && !reader.failed;) {
        struct event_header header;
        wire_get_fixed(&reader, &header, sizeof header);
        LIST_APPEND(&events,
                    (struct event){header.kind, header.pid, header.number, wire_get_text(&reader)});
    }
    return events;
}

struct events log_close(const struct open_log *log)
{
    const struct buffer bytes = log_read(log->fd);
    close(log->fd);
    close(log->library_fd);
    return log_parse(&bytes);
}

bool event_looks_at_path(const struct event *event)
{
    static const enum observer_event kinds[] = {EVENT_READ,   EVENT_ABSENT,   EVENT_PRESENT,
                                                EVENT_LISTED, EVENT_RESOLVED, EVENT_READ_LINK,
                                                EVENT_LOADED, EVENT_EXECUTED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (event->kind == kinds[i])
            return true;
    return false;
}

bool event_finds_module(const struct event *event)
{
    return event->kind == EVENT_PRESENT && text_ends(event->text, ".py") &&
           strstr(event->text, "/lib/python") == NULL;
}
