/* What cudacc and snapshot.so, which it loads into a front end, tell each other.
 *
 * A front end that has read the first N bytes of its input is a function of those bytes and of its
 * arguments. A snapshot is a fork of it at that point, which waits to go on with another input. So
 * that it suits any compile, the tool is never told a real file name: it finds its files in a
 * folder that it holds open, and resuming swaps that folder for the caller's. */
#ifndef CUDACC_DRIVER_SNAPSHOT_REQUEST_H
#define CUDACC_DRIVER_SNAPSHOT_REQUEST_H

#include "support/text.h"

#include <stdint.h>

/* Holds the folder's real name. */
#define SNAPSHOT_FOLDER_VARIABLE "CUDACC_SNAPSHOT_FOLDER"
#define SNAPSHOT_FOLDER_FD 59
#define SNAPSHOT_FOLDER "/proc/thread-self/fd/59"

/* The folder's own files. */
#define SNAPSHOT_REQUEST "request"
#define SNAPSHOT_INPUT "input.ii"
#define SNAPSHOT_OUT "out"
#define SNAPSHOT_ERR "err"
#define SNAPSHOT_REPORT "report"

/* A place in the input where a snapshot may be taken. */
struct snapshot_stop {
    uint64_t offset;
    const char *shared_name; /* for one that knows nothing of its source but the text */
    const char *own_name;    /* for one that has read the source's name or module id; or "" */
};

struct snapshot_request {
    const char *pool;  /* pool.h */
    const char *title; /* for people */
    uint64_t budget;   /* bytes, for the whole pool */
    uint64_t idle_milliseconds;
    const char *resume; /* the snapshot to go on from, or "" */
    /* Arguments that name the source: what the tool is given, and what it must see in their place.
     */
    struct strvec stand_ins;
    struct strvec names;
    /* The tool that makes the module id announces it once it has parsed its input, long before it
     * writes it. One that was started early waits for that, when it comes to need the id. */
    const char *announcement; /* the file to write, or "" */
    const char *awaited;      /* the stand-in of the file that is not there yet, or "" */
    struct strvec suppliers;  /* files, of which the first to appear is copied there */
    struct {
        struct snapshot_stop *items; /* in order */
        size_t count;
        size_t capacity;
    } stops;
};

struct snapshot_report {
    bool is_sound; /* false until the tool has its real names, and again if it is lost */
    bool was_resumed;
    bool missed_stop;      /* for want of an `own_name` */
    double spared_seconds; /* that the snapshot had already spent */
};

bool snapshot_request_write(const char *folder, const struct snapshot_request *request);
bool snapshot_request_read(const char *folder, struct snapshot_request *request);
bool snapshot_report_write(const char *folder, struct snapshot_report report);
/* Zeroed when there is none. */
struct snapshot_report snapshot_report_read(const char *folder);

#endif
