/* The step layer of the cache. */
#ifndef CUDACC_DRIVER_REUSE_STEP_CACHE_H
#define CUDACC_DRIVER_REUSE_STEP_CACHE_H

#include "cache/results.h"
#include "driver/run/run.h"

/* The same for every run of this command, whatever its inputs hold. */
struct digest step_command_key(const struct plan *plan, const struct step *step);

struct step_key {
    struct digest digest;
    bool is_reduced; /* some input counts only in part */
};

/* False when an input cannot be read. */
bool step_key_compute(const struct plan *plan, const struct step *step, struct step_key *key);

/* The outputs that are stored, in order. */
struct strvec step_stored_outputs(const struct step *step);
/* Puts the outputs in place, and fills in the result. `entry` is for evicting it. */
bool step_cache_get(const struct run *run, const struct step *step, struct step_key key,
                    struct step_result *result, struct digest *entry);
void step_cache_put(const struct run *run, const struct step *step, struct step_key key,
                    struct step_result *result);

#endif
