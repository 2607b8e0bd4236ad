#include "driver/observe/log.h"

#include "support/arena.h"
#include "support/path.h"
#include "support/wire.h"

#include <fcntl.h>
#include <stdio.h>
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
    void *memory = mmap(NULL, OBSERVER_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, log.fd, 0);
    if (memory == MAP_FAILED)
        return log;
    log.memory = memory;
    snprintf(log.memory->cwd, sizeof log.memory->cwd, "%s", path_cwd());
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

struct events log_close(const struct open_log *log)
{
    struct buffer bytes = {0};
    if (log->memory != NULL) {
        const uint64_t used = log->memory->used;
        if (used < OBSERVER_LOG_SIZE - sizeof *log->memory)
            buffer_append(&bytes, log->memory->events, used);
        munmap(log->memory, OBSERVER_LOG_SIZE);
    }
    close(log->fd);
    close(log->library_fd);
    struct events events = {0};
    for (struct wire_reader reader = wire_read(&bytes); reader.left > 0 && !reader.failed;) {
        char kind = 0;
        uint64_t inode = 0;
        wire_get_fixed(&reader, &kind, 1);
        wire_get_fixed(&reader, &inode, sizeof inode);
        LIST_APPEND(&events,
                    (struct event){(enum observer_event)kind, inode, wire_get_text(&reader)});
    }
    return events;
}
