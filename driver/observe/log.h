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
#define OBSERVER_LOG_SIZE ((uint64_t)256 << 20)

/* An event is one of these bytes, an inode number (or 0), and a NUL-terminated path. */
enum observer_event {
    EVENT_READ = 'R',
    EVENT_WROTE = 'W',
    EVENT_ABSENT = 'A',
    EVENT_PRESENT = 'P',
    EVENT_LISTED = 'L',
    EVENT_RESOLVED = 'N', /* a path through links, to its real name */
    EVENT_STARTING = 'B', /* a program, which will log EVENT_EXECUTED if it can be observed */
    EVENT_EXECUTED = 'E',
    EVENT_LOADED = 'S', /* a shared library or an interpreter */
    EVENT_CLOCK = 'T',
    EVENT_LOST = 'X', /* something that could not be logged */
};

struct observer_log {
    _Atomic uint64_t used; /* bytes of `events`; it grows past the log's size on overflow */
    char cwd[4096];        /* paths are relative to this, wherever a process has gone */
    char events[];
};

/* The rest is cudacc's side. */

struct event {
    enum observer_event kind;
    uint64_t inode;
    const char *path;
};

struct events {
    struct event *items;
    size_t count;
    size_t capacity;
};

struct open_log {
    struct observer_log *memory; /* NULL when there is no log, and so no event */
    int fd;
    int library_fd;
};

/* Appends to `env` the settings under which the step's processes write to the log. */
struct open_log log_open(const struct step *step, struct strvec *env);
/* None at all if the log overflowed. */
struct events log_close(const struct open_log *log);

#endif
