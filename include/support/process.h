/* Running programs by argument vector. A child has its own process group, which is killed when it
 * times out, when this process is interrupted, and (the child itself) when this process dies. */
#ifndef CUDACC_SUPPORT_PROCESS_H
#define CUDACC_SUPPORT_PROCESS_H

#include "support/text.h"

#include <sys/types.h>

enum process_ending {
    PROCESS_EXITED,      /* code: the exit status */
    PROCESS_SIGNALLED,   /* code: the signal */
    PROCESS_TIMED_OUT,   /* killed by us */
    PROCESS_INTERRUPTED, /* we were told to stop; code: that signal */
    PROCESS_NOT_STARTED, /* code: errno */
};

struct process_exit {
    enum process_ending how;
    int code;
};

/* Zeroed: our environment and folder, no input, no time limit. */
struct process_options {
    struct strvec env; /* NAME=VALUE sets and NAME unsets, over our environment, PATH included */
    const char *folder;
    const char *input_path;
    bool terminal_stderr; /* the child's stderr is a terminal, so that it keeps its colours */
    double timeout_seconds;
    /* Optional. It is called while the child runs, and returns the seconds until the next call. */
    double (*watch)(pid_t group, void *context);
    void *watch_context;
};

/* Appends what the program prints to `out` and `err`, which may be one buffer. With NULL it
 * prints to our own stream. `options` may be NULL. */
struct process_exit process_run(const struct strvec *argv, const struct process_options *options,
                                struct buffer *out, struct buffer *err);
bool process_succeeded(struct process_exit exit);
/* The status that a shell would report. */
int process_shell_status(struct process_exit exit);
/* Replaces this process. Returns only on failure, with errno set. */
void process_exec(const struct strvec *argv, const struct strvec *env);
/* For a fork that is to outlive the call: it leaves the session and the standard streams. */
void process_detach(void);
/* Closes every descriptor from `lowest` up. glibc has closefrom only since 2.34. */
void process_close_from(int lowest);
/* The value of a variable for a child that is given `env`, or NULL. */
const char *process_variable(const struct strvec *env, const char *name);

/* From now on, a terminating signal is noted rather than fatal, and interrupts waiting. */
void process_catch_signals(void);
/* Only this: a write past the file size limit fails like any other. */
void process_catch_size_limit(void);
/* As if that signal had been noted. */
void process_interrupt(int signal_number);
/* The signal noted, or 0. */
int process_interruption(void);
/* Dies of the signal noted, if any. Call it after cleaning up. */
void process_raise_interruption(void);

/* Seconds since the epoch, for dates and to compare with files' times. It can be set. */
double process_clock(void);
/* Seconds that only go forward, the same in every process: for durations and deadlines. */
double process_steady_clock(void);

#endif
