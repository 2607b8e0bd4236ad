/* The bounded record of calls behind `cudacc stats`, `explain` and `trace`. */
#ifndef CUDACC_DRIVER_JOURNAL_RECORD_H
#define CUDACC_DRIVER_JOURNAL_RECORD_H

#include "driver/state/state.h"

enum call_outcome {
    CALL_HIT,        /* the whole call, from the local store */
    CALL_REMOTE_HIT, /* the whole call, from the shared cache */
    CALL_MISS,       /* it ran a plan, some of whose steps may have hit */
    CALL_BYPASS,     /* the plain compiler ran */
    CALL_FAILED,     /* the compile failed */
};

struct call_summary {
    enum call_outcome outcome;
    const char *reason;    /* why (reasons.h) it bypassed, or was not stored whole; or NULL */
    const char *change;    /* why the last result with these arguments is stale; or NULL */
    const char *notice;    /* of a rescue, now or when the result was made; or NULL */
    bool verify_mismatch;  /* a cached result proved unlike a fresh one */
    double saved_seconds;  /* on a whole-call hit, the tools' time when the result was made */
    const struct run *run; /* NULL when no plan ran */
};

/* On the path of every hit: it must cost next to nothing, print nothing and never fail. */
void journal_record(const struct call *call, const struct call_summary *summary);

#endif
