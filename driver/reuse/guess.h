/* Starting a step on an idle core before one of its inputs exists, by letting the tool guess it.
 * The result goes only to the cache, under the key of what was guessed: the step itself then finds
 * it there if the guess was right, so a wrong guess can cost time but never reach an output. */
#ifndef CUDACC_DRIVER_REUSE_GUESS_H
#define CUDACC_DRIVER_REUSE_GUESS_H

#include "driver/state/state.h"

/* The input that the step can start without, or NULL. */
const char *guess_input(const struct plan *plan, const struct step *step);
/* The step's other inputs exist. */
bool guess_is_worthwhile(const struct run *run, size_t index);
/* From now on, for this command. */
void guess_give_up(const struct run *run, size_t index);
/* The real input exists. False too while the tool has not yet made its guess. */
bool guess_is_refuted(const struct plan *plan, const struct step *step);

#endif
