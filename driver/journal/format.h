/* The stored forms of calls and totals. Each is a frame: a mark that names the format, a checksum
 * and counted bytes. A later release may append fields inside a frame, or use another mark. */
#ifndef CUDACC_DRIVER_JOURNAL_FORMAT_H
#define CUDACC_DRIVER_JOURNAL_FORMAT_H

#include "driver/journal/journal.h"

void journal_encode_call(struct buffer *file, const struct past_call *call);
/* The next sound call. Its text points into the buffer being read. */
bool journal_decode_call(struct wire_reader *file, struct past_call *call);

void journal_encode_totals(struct buffer *file, const struct totals *totals);
/* Zeroed when there are none that are sound. */
struct totals journal_decode_totals(const struct buffer *file);

void totals_add(struct totals *totals, const struct past_call *call);
void totals_count_reason(struct totals *totals, const char *reason, uint64_t calls);
void totals_list_rescue(struct totals *totals, struct rescued_file file);

#endif
