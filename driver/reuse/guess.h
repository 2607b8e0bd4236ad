/* Starting a step on an idle core before one of its inputs exists, by letting the tool guess it.
 * The result goes only to the cache, under the key of what was guessed: the step itself then finds
 * it there if the guess was right, so a wrong guess can cost time but never reach an output. */
#ifndef CUDACC_DRIVER_REUSE_GUESS_H
#define CUDACC_DRIVER_REUSE_GUESS_H

#include "driver/run/run.h"

/* The step's other inputs exist. */
bool guess_is_worthwhile(const struct run *run, size_t index);
void guess_execute(const struct run *run, size_t index, struct step_result *result);
/* The real input exists. False too while the tool has not yet made its guess. */
bool guess_is_refuted(const struct step *step);

/* A key for the step that leaves out its guessed input. Holding its lock, and then marking it,
 * keeps other calls from guessing at what this one makes. */
struct digest guess_claim(const struct plan *plan, const struct step *step);
void guess_mark(const struct store *store, struct digest claim);

#endif
