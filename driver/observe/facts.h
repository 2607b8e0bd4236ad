/* The facts about a call that a result may be tied to, and which of them a step's result is. */
#ifndef CUDACC_DRIVER_OBSERVE_FACTS_H
#define CUDACC_DRIVER_OBSERVE_FACTS_H

#include "driver/state/state.h"

/* These names are stored, and read as "the ... changed". */
#define FACT_WORKING_FOLDER "working folder"
#define FACT_CALL_ID "output path" /* the working folder and the outputs' names */
#define FACT_PROCESSOR "processor"
#define FACT_INODE "inode of " /* and a path */
#define FACT_TERMINAL "use of a terminal"
#define FACT_MAY_CHANGE_FLAGS "permission to retry with other flags"
#define FACT_MAY_CHANGE_COMPILER "permission to retry with another compiler"
#define FACT_STACK_LIMIT "stack limit"
#define FACT_STEP_TIMEOUT "step timeout"
/* A result from other folders is not kept as this call's own under `verify`, which needs its
 * origin. */
#define FACT_OTHER_FOLDERS "use of other folders"
/* It always holds. It marks a result whose paths depend on flags that the plan does not show. */
#define FACT_WRAPPER_FLAGS "flags of a wrapper"

struct observation_context facts_context(const struct call *call);
const char *facts_value(const struct call *call, const char *name);
void facts_observe(const struct call *call, const char *name, struct observations *list);
/* Marks a result that was made from one in other folders. */
void facts_observe_move(struct observations *list);
bool facts_include(const struct observations *list, const char *name);
/* Adds the variables that can change the tools' outputs to a key. */
void key_variables(struct buffer *key, const struct strvec *env, enum variable_scope scope);

/* Adds what the result of a step that has just run depends on, beyond the files that it read. */
void facts_observe_step(const struct call *call, const struct step *step,
                        struct step_result *result);

#endif
