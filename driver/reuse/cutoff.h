/* The device-IR cutoff: a source that changed only in ways that device code cannot see keeps its
 * PTX. A probe stops the compiler before its optimiser, and PTX is stored by the digest of the IR.
 * This is what its two strategies share. */
#ifndef CUDACC_DRIVER_REUSE_CUTOFF_H
#define CUDACC_DRIVER_REUSE_CUTOFF_H

#include "cache/results.h"
#include "driver/reuse/trial.h"

struct cutoff {
    const struct step *probe; /* NULL when the strategy does not apply */
    bool has_ir;
    struct digest ir;
    struct digest whole_ir;    /* under which release 0.1.0 stored the output */
    struct step_result probed; /* from the probe of the input as it is; silent if there was none */
    struct trial trial;
};

/* Whether the step's time tells what a probe of its source would take, until one has been timed. */
bool cutoff_times_front_end(const struct step *step);
/* Whether probing pays, by what the step took the last time. */
bool cutoff_will_probe(const struct run *run, const struct step *step);
/* True when a probe is worth running now. */
bool cutoff_begin(struct task *task, struct cutoff *cutoff);
/* Sets `has_ir` and `ir` from the files of a probe that has run. */
void cutoff_read_ir(const struct step *probe, struct cutoff *cutoff);
/* Writes the output stored for the IR to `path`. */
bool cutoff_find(const struct task *task, const struct cutoff *cutoff, const char *path,
                 struct result *found);
/* Makes the step's result from the probe's, and from what was found. False if that is on trial. */
bool cutoff_serve(struct task *task, struct cutoff *cutoff, const struct result *found,
                  struct step_result *result);
void cutoff_store(const struct task *task, struct digest ir, const char *path, struct result *made);
/* Takes the result of the full step. True if it succeeded, and probing would pay next time. */
bool cutoff_learn(struct task *task, const struct cutoff *cutoff, struct step_result *result);
/* A probe repeats the front end's diagnostics but not the optimiser's. So an output is stored only
 * if this digest is the same for the step as for its probe. */
struct digest cutoff_diagnostics(const struct step_result *result);

#endif
