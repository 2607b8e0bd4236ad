/* The processes that one user's calls have left on one machine: snapshots, and those that are
 * making a precompiled header. The pool is a private folder with two files for each. NAME is the
 * socket that it listens on. NAME.about describes it, is locked while it lives and touched when it
 * is used, and ends it by being removed. */
#ifndef CUDACC_DRIVER_SNAPSHOT_POOL_H
#define CUDACC_DRIVER_SNAPSHOT_POOL_H

#include "support/text.h"

#include <stdint.h>

struct pool_member {
    const char *name;
    const char *title;
    uint64_t bytes; /* of memory, some of which it may share with others */
    /* Set by pool_list. */
    double idle_seconds;
    uint64_t pid; /* 0 for a moment after it has joined */
};

struct pool_members {
    struct pool_member *items;
    size_t count;
    size_t capacity;
};

/* The pool's place in a cache folder. It need not exist. */
const char *pool_path(const char *cache_folder);
/* Makes it if need be. False unless it is this user's alone; and under a tracer, such as strace,
 * which would wait for whatever is left running. */
bool pool_may_be_joined(const char *pool);

/* The living, most recently used first. What the dead left behind is removed. */
struct pool_members pool_list(const char *pool);
/* Ends the least recently used until the rest fit. */
void pool_trim(const char *pool, uint64_t keep_bytes);
/* Ends them all, waits for that, and returns how many there were. */
size_t pool_empty(const char *pool);

/* A snapshot's two files. Once every copy of these is closed, it counts as dead. */
struct pool_seat {
    int about;
    int listener;
};

/* False when the name is taken. */
bool pool_join(const char *pool, const struct pool_member *member, struct pool_seat *seat);
/* Records that this process is the one in the seat. */
void pool_sit(const struct pool_seat *seat);
bool pool_is_dismissed(const struct pool_seat *seat);
void pool_dismiss(const char *pool, const char *name);
/* A socket, or -1. */
int pool_connect(const char *pool, const char *name);
/* A socket whose other end is this user's, or -1. */
int pool_accept(const struct pool_seat *seat);

#endif
