/* The programs that carry an order to a worker and bring back its reply. */
#ifndef CUDACC_DRIVER_DISTRIBUTE_ENGINES_H
#define CUDACC_DRIVER_DISTRIBUTE_ENGINES_H

#include "plan/step.h"

struct shipment {
    const struct step *step;
    const char *order_path;
    const char *reply_path;
    struct buffer messages; /* what the engine and the worker said */
};

struct engine {
    const char *name;
    struct process_exit (*send)(struct shipment *shipment);
    int pause_seconds; /* after it fails, for which steps stay here */
};

/* NULL for none. */
const struct engine *engine_find(const char *name);

#endif
