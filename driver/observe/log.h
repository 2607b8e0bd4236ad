/* The log that observer.so keeps, in memory shared by all the processes of a step. */
#ifndef CUDACC_DRIVER_OBSERVE_LOG_H
#define CUDACC_DRIVER_OBSERVE_LOG_H

#include "plan/step.h"

#include <stdatomic.h>
#include <stdint.h>

#define OBSERVER_LOG_VARIABLE "CUDACC_OBSERVER_LOG"
/* "PID PROGRAM": what getpid answers in that program, which writes it into its output. */
#define OBSERVER_PID_VARIABLE "CUDACC_OBSERVER_PID"
/* When set, a tool's large private mappings ask for huge pages. */
#define OBSERVER_HUGE_PAGES_VARIABLE "CUDACC_OBSERVER_HUGE_PAGES"
/* A file whose name ends in this is not removed. */
#define OBSERVER_KEEP_VARIABLE "CUDACC_OBSERVER_KEEP"
/* The file is sparse, and a process maps only as much as has been written. */
#define OBSERVER_LOG_SIZE ((uint64_t)256 << 20)

enum observer_event {
    /* The text is a path, and the number its inode or 0. */
    EVENT_READ = 'R',
    EVENT_WROTE = 'W',
    EVENT_REMOVED = 'D',
    EVENT_ABSENT = 'A',
    EVENT_PRESENT = 'P',
    EVENT_LISTED = 'L',
    EVENT_RESOLVED = 'N', /* through any links, to its real name */
    EVENT_READ_LINK = 'K',
    EVENT_LOADED = 'S',   /* a shared library or an interpreter */
    EVENT_STARTING = 'B', /* by exec. The process's next start is this one, if it is observed */
    EVENT_SPAWNED = 'C',  /* in a new process, whose id the event has */
    EVENT_EXECUTED = 'E', /* the first event of each program */
    /* The text is not a path. */
    EVENT_NOT_STARTED = 'F', /* the exec failed */
    EVENT_ARGUMENT = 'G',
    EVENT_INHERITED = 'H',   /* the number is a digest of the environment, folder and limits */
    EVENT_INTERPRETER = 'I', /* the program is a shell, or runs a script */
    EVENT_VARIABLE = 'V',
    EVENT_CLOCK = 'T',
    EVENT_STDIN = '0', /* it opened standard input by a name */
    EVENT_LOST = 'X',  /* something that could not be logged */
};

/* The NUL-terminated text follows it. */
struct event_header {
    uint64_t number;
    uint32_t pid;
    uint32_t kind;
};

struct observer_log {
    _Atomic uint64_t used; /* bytes of `events`; it grows past the log's size when any is lost */
    char cwd[4096];        /* paths are relative to this, wherever a process has gone */
    char events[];
};

/* observer.so offers this to a library that is loaded beside it, in a process with one thread. Off,
 * it lets go of the log. On again, it writes to the one that the environment then names. */
void observer_set_logging(bool is_on);

/* The rest is the reader's side. */

struct event {
    enum observer_event kind;
    uint32_t pid;
    uint64_t number;
    const char *text;
};

struct events {
    struct event *items;
    size_t count;
    size_t capacity;
};

struct open_log {
    int fd;
    int library_fd;
};

/* Whether its text is a path that was read, run or looked for. */
bool event_looks_at_path(const struct event *event);
/* Python only looks at a module that it has compiled before, which counts as reading it. */
bool event_finds_module(const struct event *event);

/* Appends to `env` the settings under which the step's processes write to the log, if they can. */
struct open_log log_open(const struct step *step, struct strvec *env);
/* In the order that they happened. None at all if the log overflowed. */
struct events log_close(const struct open_log *log);

/* A log's events as they are stored, and the way back. */
struct buffer log_read(int fd);
bool log_write(int fd, const struct buffer *bytes);
struct events log_parse(const struct buffer *bytes);

#endif
