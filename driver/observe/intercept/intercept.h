/* observer.so: loaded into every process of a step, it logs each path that the process reads,
 * writes or fails to find, and each variable and program that it asks for. No compiler reports what
 * it fails to find, yet a header that appears earlier on the search path changes the result as
 * surely as an edit. tests/e2e/observer.bats compares the log with strace's.
 *
 * This code runs before the C library and allocators are ready, and in children of vfork. */
#ifndef CUDACC_DRIVER_OBSERVE_INTERCEPT_INTERCEPT_H
#define CUDACC_DRIVER_OBSERVE_INTERCEPT_INTERCEPT_H

#include "driver/observe/log.h"

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* getenv, unlogged. */
const char *intercept_variable(const char *name);
bool intercept_is_logging(void);
/* Whether this program is a shell, or runs a script. */
extern bool intercept_is_interpreter;

/* These keep errno. A `pid` of 0 is this process's. */
void note_text(enum observer_event event, int pid, uint64_t number, const char *text);
void note_path(enum observer_event event, int folder_fd, const char *path, uint64_t inode);

/* The C library's definition. Where it has several, dlsym before glibc 2.36 gives the oldest. */
void *intercept_next(const char *name);

#pragma GCC visibility pop

/* Defines `name` to call the C library's, and then to run `afterwards` on its `result`. */
#define INTERPOSE(type, name, parameters, arguments, prologue, afterwards)                         \
    type name parameters;                                                                          \
    type name parameters                                                                           \
    {                                                                                              \
        static __typeof__(&(name)) next;                                                           \
        if (next == NULL)                                                                          \
            *(void **)&next = intercept_next(#name);                                               \
        prologue;                                                                                  \
        type result = next arguments;                                                              \
        afterwards;                                                                                \
        return result;                                                                             \
    }

#endif
