/* One failure, and what has been learnt about it so far. */
#ifndef CUDACC_DRIVER_ADVICE_INQUIRY_H
#define CUDACC_DRIVER_ADVICE_INQUIRY_H

#include "driver/faults/fault.h"
#include "driver/state/state.h"

struct inquiry {
    const struct call *call;
    struct backend backend;
    struct step step;
    struct fault fault;
    const struct toolkit *toolkit; /* that the backend used; NULL when that is not known */
    struct intent intent;          /* the request, whatever its dialect */
    struct strvec groups;          /* of the pattern that matched, from \1 */
    struct strset passed_trials;
    struct strset failed_trials;
};

/* It starts no process. */
struct inquiry inquiry_open(const struct run *run, struct fault fault);
/* All zero when the toolkit is not known. */
struct toolkit_info inquiry_toolkit_info(const struct inquiry *inquiry);
/* The architectures that the call names: "75", "90a". */
struct strvec inquiry_archs(const struct inquiry *inquiry);

#endif
