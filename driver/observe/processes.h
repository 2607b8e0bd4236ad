/* The programs that ran in a step, as its log tells them. */
#ifndef CUDACC_DRIVER_OBSERVE_PROCESSES_H
#define CUDACC_DRIVER_OBSERVE_PROCESSES_H

#include "driver/observe/log.h"
#include "toolchains/toolchain.h"

/* One program in one process, from its start to its end or its next exec. */
struct program {
    const char *path;
    uint32_t pid;
    uint64_t inode;
    uint64_t inherited; /* as in EVENT_INHERITED */
    struct strvec arguments;
    bool is_interpreter;
};

struct programs {
    struct program *items; /* in the order that they started */
    size_t count;
    size_t capacity;
    size_t *of_event; /* for each event, the index of its program; 0 for a mere fork */
    bool has_first;   /* the step's own program is among them */
    bool are_all;     /* no program was started that left no log, as a static one does */
};

struct programs programs_of(const struct step *step, const struct events *events);
/* Whether a wrapper around a compiler that was asked for its plan only passed the call on, so that
 * the plan is all that it would do. It may have added flags that change nothing but the steps. */
bool programs_show_plain_compiler(const struct programs *programs, const struct step *step,
                                  const struct toolchain *toolchain);

#endif
