/* Permission to run one more step at once. A call always has one slot: the one that the build tool
 * gave it. Further slots are jobserver tokens or, with no jobserver, idle cores. */
#ifndef CUDACC_DRIVER_RUN_SLOTS_H
#define CUDACC_DRIVER_RUN_SLOTS_H

#include "cache/store.h"
#include "support/machine.h"

struct slots {
    unsigned limit;   /* on all slots, the first included */
    bool is_explicit; /* the user asked for `limit`, idle or not */
    struct machine machine;
    unsigned cores;
    int jobserver; /* or -1 */
    int core_locks;
    struct buffer held; /* a token for each further slot */
    struct buffer locked_cores;
};

/* `threads` is 0 unless the user gave a number. */
void slots_open(struct slots *slots, const struct store *store, unsigned threads);
/* Takes one more if it is free now. */
bool slots_take(struct slots *slots);
/* Gives back all but `count` slots. */
void slots_keep(struct slots *slots, size_t count);
size_t slots_count(const struct slots *slots);
void slots_close(struct slots *slots);

#endif
