/* bazel-remote takes under /ac/ only what parses as Bazel's ActionResult, a protocol buffer, and
 * adds fields of its own. An entry travels as that message's standard output. */
#ifndef CUDACC_CACHE_REMOTE_ACTION_RESULT_H
#define CUDACC_CACHE_REMOTE_ACTION_RESULT_H

#include "support/text.h"

/* What goes before an entry of this size. */
struct buffer action_result_prefix(size_t size);
/* The entry, within `message`; or NULL when that holds none. */
const char *action_result_entry(const struct buffer *message, size_t *size);

#endif
