/* The token cutoff: an edit that changes no token, only where tokens are, keeps the call's outputs.
 * It spans all the steps after preprocessing, since those between would hand on old positions. */
#ifndef CUDACC_DRIVER_REUSE_TOKENS_H
#define CUDACC_DRIVER_REUSE_TOKENS_H

#include "driver/reuse/trial.h"

struct token_cutoff {
    bool *is_early; /* for each step: it runs all the same */
    bool has_key;
    struct digest key;
    struct step whole; /* stands for the other steps, and has the outputs that they deliver */
    struct task task;
    struct trial trial;
};

/* False when it does not apply to this run. */
bool tokens_begin(struct token_cutoff *cutoff, const struct run *run);
/* Once the early steps are done. If it finds the outputs, the other steps are done too. */
void tokens_find(struct token_cutoff *cutoff, struct run *run);
/* Once the run has ended. */
void tokens_learn(struct token_cutoff *cutoff, struct run *run);

#endif
