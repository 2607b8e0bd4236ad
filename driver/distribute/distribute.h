/* Running device steps on other machines. */
#ifndef CUDACC_DRIVER_DISTRIBUTE_DISTRIBUTE_H
#define CUDACC_DRIVER_DISTRIBUTE_DISTRIBUTE_H

#include "driver/state/state.h"

/* Whether the step is of a kind and likely length to send away. Its inputs exist.
 * `expected_seconds` is how long it took last time, or 0 when that is not known. */
bool distribute_wants(const struct call *call, const struct step *step, double expected_seconds);

/* Runs it on a worker. On success the outputs are in place, `exit`, `out` and `err` are filled in,
 * and `read_files` lists the local files that the worker's copies were proved equal to (the tool,
 * libdevice). False, for any failure at all, means that the step is to run here; it comes
 * once this machine has room, which the calling process then holds until it ends. */
bool distribute_step(const struct call *call, const struct plan *plan, const struct step *step,
                     struct step_result *result, struct strvec *read_files);

/* The worker: reads one order and writes its reply. Returns NULL, or why there is none. */
const char *distribute_serve(int order_fd, int reply_fd);

#endif
