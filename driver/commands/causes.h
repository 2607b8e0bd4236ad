/* Why a call was not a hit, found by comparing it with the last call for the same file. */
#ifndef CUDACC_DRIVER_COMMANDS_CAUSES_H
#define CUDACC_DRIVER_COMMANDS_CAUSES_H

#include "driver/journal/journal.h"

/* One phrase a cause; none for a hit or a bypass. */
struct strvec causes_of_miss(const struct journal *journal, size_t index);

#endif
