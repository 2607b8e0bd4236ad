/* Precompiled headers: made in the background, and kept in the local store as they were written,
 * beside a result that says what they depend on. */
#ifndef CUDACC_DRIVER_REUSE_PRECOMPILED_HEADER_H
#define CUDACC_DRIVER_REUSE_PRECOMPILED_HEADER_H

#include "driver/reuse/trial.h"

struct header {
    const char *path;
    struct observations observations;
    double spared_seconds;
};

/* How one is made. */
struct header_recipe {
    struct digest key;
    struct strvec argv; /* less `-o HEADER`, and the source if there is `text` */
    struct buffer text;
    double spared_seconds;
};

bool header_find(const struct call *call, struct digest key, struct header *header);
/* Returns at once. */
void header_make(const struct task *task, const struct header_recipe *recipe);

/* Only a silent compile is kept, since a compiler words and suppresses warnings otherwise for a
 * precompiled header. So a command that prints does without one. */
struct header_use {
    struct trial trial;
    bool has_printed; /* with a header */
};

bool header_is_allowed(const struct task *task);
/* Judges the result of a compile with the header. False if the step must run without. */
bool header_accept(const struct task *task, const struct header *header, struct header_use *use,
                   struct step_result *made);
/* Takes the result of a compile without one. True if a header would suit it. */
bool header_learn(const struct task *task, const struct header_use *use,
                  struct step_result *result);

#endif
