/* The device-IR cutoff: a source that changed only in ways that device code cannot see keeps its
 * PTX. A probe stops the compiler before its optimiser, and PTX is stored by the digest of the IR.
 * This is what its two strategies share. */
#ifndef CUDACC_DRIVER_REUSE_CUTOFF_H
#define CUDACC_DRIVER_REUSE_CUTOFF_H

#include "cache/results.h"
#include "driver/reuse/strategy.h"

struct cutoff {
    const struct step *probe; /* NULL when the strategy does not apply */
    double least_seconds;     /* that the step must take for a first probe to be worth trying */
    bool has_ir;
    struct digest ir;
    struct step_result probed; /* from the probe of the input as it is; silent if there was none */
};

/* True when a probe is worth running now. Until one has been timed, `preprocess_seconds` stands
 * in for the front end's share of the step. */
bool cutoff_begin(struct task *task, struct cutoff *cutoff, double preprocess_seconds);
/* Whether probing pays for a step that takes this long. */
bool cutoff_pays(const struct task *task, const struct cutoff *cutoff, double seconds);
/* Sets `has_ir` and `ir` from the files of a probe that has run. */
void cutoff_read_ir(const struct step *probe, struct cutoff *cutoff);
/* Writes the output stored for the IR to `path`. */
bool cutoff_find(const struct task *task, const struct cutoff *cutoff, const char *path,
                 struct result *found);
/* Makes the step's result from the probe's, and from what was found. */
void cutoff_serve(struct task *task, const struct cutoff *cutoff, const struct result *found,
                  struct step_result *result);
void cutoff_store(const struct task *task, struct digest ir, const char *path, struct result *made);
/* A probe repeats the front end's diagnostics but not the optimiser's. So an output is stored only
 * if this digest is the same for the step as for its probe. */
struct digest cutoff_diagnostics(const struct step_result *result);

#endif
