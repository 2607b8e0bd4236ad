/* What passes between cudacc and cudacc-worker. An order and its reply are each one entry file
 * (entry.h): a record, and the step's input or output files, compressed and checksummed. */
#ifndef CUDACC_DRIVER_DISTRIBUTE_ORDER_H
#define CUDACC_DRIVER_DISTRIBUTE_ORDER_H

#include "support/hash.h"
#include "support/text.h"

#define WORKER_TOOLKITS_VARIABLE "CUDACC_WORKER_TOOLKITS"

/* Paths are the sender's, within `folder`. */
struct order {
    const char *tool;
    struct strvec digests; /* in hex, of the tool's files (portable.h) */
    struct strvec args;
    struct strvec env;
    const char *folder;
    struct strvec inputs;
    struct strvec outputs;
    uint64_t fixed_pid; /* as in struct step */
    bool terminal_stderr;
    uint64_t timeout_milliseconds; /* 0 for none */
};

/* A reply holds the outputs only when the step succeeded. */
struct reply {
    bool succeeded;
    struct buffer out;
    struct buffer err;
};

/* Writes it with its inputs, and sets `id`, which the reply must quote. */
bool order_write(const char *path, const struct order *order, struct digest *id);
/* With NULL for `inputs` it reads just the order; otherwise it puts the input files there. */
bool order_read(const char *path, struct order *order, const struct strvec *inputs,
                struct digest *id);

bool reply_write(int fd, struct digest id, const struct reply *reply, const struct strvec *outputs);
/* The outputs appear only when the whole reply is sound, and says that the step succeeded. */
bool reply_read(const char *path, struct digest id, struct reply *reply,
                const struct strvec *outputs);

#endif
