/* A finding is a question about a failure or the machine, written {NAME WORD...} in the texts of a
 * cause. It has an answer, which may be empty, or none. docs/advice.md lists them. */
#ifndef CUDACC_DRIVER_ADVICE_FINDINGS_H
#define CUDACC_DRIVER_ADVICE_FINDINGS_H

#include "driver/advice/inquiry.h"

/* What is wrong with the findings in the rule's texts, or NULL. */
const char *findings_mistake(const struct cause_rule *rule);
/* A text of a rule, with its groups and answers put in. It stops at the first finding that is
 * miswritten or has no answer, and returns NULL. */
const char *findings_fill(struct inquiry *inquiry, const char *text);

#endif
