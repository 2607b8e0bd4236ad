/* What a mistyped word was meant to be. */
#ifndef CUDACC_SUPPORT_SUGGEST_H
#define CUDACC_SUPPORT_SUGGEST_H

#include "support/text.h"

/* The candidate fewest edits away, whatever the case; NULL when all are more than `limit` away. */
const char *suggest_nearest(const char *word, const struct strvec *candidates, size_t limit);
/* "; did you mean 'NEAREST'?" when one is near enough to be likely, else "". */
const char *suggest_clause(const char *word, const struct strvec *candidates);

#endif
