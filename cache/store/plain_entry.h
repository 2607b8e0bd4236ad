/* The local store's other file format. It holds what an entry does, but uncompressed and with each
 * file starting on a block, so that restoring one is a reflink where the file system has them. */
#ifndef CUDACC_CACHE_STORE_PLAIN_ENTRY_H
#define CUDACC_CACHE_STORE_PLAIN_ENTRY_H

#include "cache/entry.h"

/* As entry_write and entry_read. `fd` is a regular file. */
bool plain_entry_write(int fd, struct digest key, const struct buffer *record,
                       const struct strvec *files);
bool plain_entry_read(int fd, struct digest key, struct buffer *record, const struct strvec *files);

#endif
