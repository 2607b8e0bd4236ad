/* The facts about a call that a result may be tied to, and which of them a step's result is. */
#ifndef CUDACC_DRIVER_OBSERVE_FACTS_H
#define CUDACC_DRIVER_OBSERVE_FACTS_H

#include "driver/state/state.h"

/* These names are stored, and read as "the ... changed". */
#define FACT_WORKING_FOLDER "working folder"
#define FACT_CALL_ID "output path" /* the working folder and the outputs' names */
#define FACT_PROCESSOR "processor"
#define FACT_TERMINAL "use of a terminal"
#define FACT_MAY_CHANGE_FLAGS "permission to retry with other flags"
#define FACT_MAY_CHANGE_COMPILER "permission to retry with another compiler"
#define FACT_STACK_LIMIT "stack limit"
#define FACT_STEP_TIMEOUT "step timeout"

struct observation_context facts_context(const struct call *call);
const char *facts_value(const struct call *call, const char *name);
void facts_observe(const struct call *call, const char *name, struct observations *list);
/* Adds the variables that can change any tool's output to a key. */
void key_variables(struct buffer *key, const struct strvec *env);

/* Adds what the result of a step that has just run depends on, beyond the files that it read. */
void facts_observe_step(const struct call *call, const struct step *step,
                        struct step_result *result);

#endif
