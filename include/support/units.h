/* Sizes and durations as people write and read them. */
#ifndef CUDACC_SUPPORT_UNITS_H
#define CUDACC_SUPPORT_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* "10G" and "10 GB" are powers of 1000, "10Gi" and "10GiB" of 1024, in either case. A number alone
 * is bytes, but is refused from 1 to 999, where its writer surely meant a larger unit. */
bool units_parse_size(const char *text, uint64_t *bytes);
#define UNITS_SIZE_HINT "a size such as 500M, 10 GB or 10GiB"
/* "1.5", "1.5s", "200ms", "10m", "2h" */
bool units_parse_seconds(const char *text, double *seconds);
/* "8", "0.5" */
bool units_parse_number(const char *text, double *number);

/* "1.5 GB" */
const char *units_size(uint64_t bytes);
/* "12 ms", "3.4 s", "5 min 6 s", "7 h 8 min" */
const char *units_seconds(double seconds);

#endif
