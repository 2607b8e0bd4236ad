/* The facts about a call that a result may be tied to, and which of them a step's result is. */
#ifndef CUDACC_DRIVER_OBSERVE_FACTS_H
#define CUDACC_DRIVER_OBSERVE_FACTS_H

#include "driver/run/run.h"

/* These names are stored, and read as "the ... changed". */
#define FACT_WORKING_FOLDER "working folder"
#define FACT_IDENTITY "output path"
#define FACT_PROCESSOR "processor"
#define FACT_TERMINAL "use of a terminal"
#define FACT_MAY_CHANGE_FLAGS "permission to retry with other flags"
#define FACT_MAY_CHANGE_COMPILER "permission to retry with another compiler"
#define FACT_STEP_TIMEOUT "step timeout"

struct world world_of(const struct job *job);
const char *world_fact(const struct job *job, const char *name);
void world_take_fact(const struct job *job, const char *name, struct observations *list);
/* Adds the variables that can change any tool's output to a key. */
void world_key_variables(struct buffer *key, const struct strvec *env);

/* Adds what the result of a step that has just run depends on, beyond the files that it read. */
void world_tie_step(const struct job *job, const struct step *step, struct step_result *result);

#endif
