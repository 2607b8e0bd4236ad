/* snapshot.so, which is loaded into a front end after observer.so: see request.h. */
#ifndef CUDACC_DRIVER_SNAPSHOT_PRELOAD_PRELOAD_H
#define CUDACC_DRIVER_SNAPSHOT_PRELOAD_PRELOAD_H

#include "driver/observe/log.h"
#include "driver/snapshot/request.h"

/* Kept open so that whoever waits for this process sees it end. */
#define LIFELINE_FD 58
#define CALLER_FD 57
#define INPUT_FD 56

#pragma GCC visibility push(hidden)

/* names.c: the arguments that name the source. The tool has parsed its options, and keeps a
 * pointer to each of these until it makes its module id. */

/* Points it at memory of ours. False if a pointer cannot be found. */
bool names_capture(const struct strvec *stand_ins);
bool names_set(const struct strvec *names);
/* Whether it has looked at any of them since they were captured. */
bool names_were_read(void);
/* Stops watching. */
void names_release(void);
/* What looks like the module id that it has made from them, or NULL. It is only a guess. */
const char *names_module_id(void);

/* past.c: what the tool has done so far, apart from reading its input. */

struct past {
    const char *folder; /* that it works in */
    struct buffer log;
    struct events events;
    struct buffer surroundings; /* the state of each file and variable in the log */
    struct buffer written;      /* the name and contents of each file that it wrote */
    bool knows_source;          /* by its name or its module id */
};

/* Takes on the folder that the environment names: its files, and its request. */
bool past_enter_folder(struct snapshot_request *request);
/* False if a fork would lack something: a thread, a descriptor or a file that may have changed
 * since `started`. */
bool past_record(struct past *past, double started);
/* Whether those files and variables are the same for the present environment. */
bool past_holds(const struct past *past);
/* Does it all again, for the present folder and log. */
bool past_replay(const struct past *past);

/* resident.c */

/* Leaves a snapshot behind if there is room, and returns false. Returns true in each fork of the
 * snapshot that is to go on for a caller, with that caller's request. */
bool resident_fork(struct snapshot_request *request, const struct snapshot_stop *stop,
                   double started);
/* Has the snapshot that the request names do this process's work, and exits as that does. Returns
 * if it will not. */
void resident_call(const struct snapshot_request *request);

#pragma GCC visibility pop

#endif
