/* A step with stand-ins for every name of its own, as request.h describes; and the way back. */
#ifndef CUDACC_DRIVER_SNAPSHOT_DISGUISE_H
#define CUDACC_DRIVER_SNAPSHOT_DISGUISE_H

#include "driver/snapshot/request.h"
#include "driver/state/state.h"
#include "toolchains/source_text.h"

struct disguise {
    const struct step *real;
    struct step step;
    const char *folder;
    const char *input; /* the real step's preprocessed source */
    struct compact_source source;
    /* Names that the tool is never told, and that are put right in what it writes. */
    struct strvec stand_ins;
    struct strvec names;
};

/* Makes the folder, and adds the source's names to the request. False if the step does not suit. */
bool disguise_put_on(struct disguise *disguise, const struct run *run, const struct step *step,
                     struct snapshot_request *request);
/* Gathers what the tool printed. False if a stand-in is left there or in an output. */
bool disguise_take_off(const struct disguise *disguise, struct step_result *result);

#endif
