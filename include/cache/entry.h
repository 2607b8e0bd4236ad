/* The file format of the store and of remotes: a record and some files, compressed and checksummed.
 * An entry holds no file names: its reader says where each file goes. */
#ifndef CUDACC_CACHE_ENTRY_H
#define CUDACC_CACHE_ENTRY_H

#include "support/hash.h"
#include "support/text.h"

#define ENTRY_FORMAT_VERSION 1
#define ENTRY_MAX_RECORD_SIZE ((uint64_t)256 << 20)
#define ENTRY_MAX_SIZE ((uint64_t)16 << 30) /* all of it, uncompressed */
#define ENTRY_MAX_FILES 4096

/* Both work in constant memory, apart from the record. `files` may be NULL for none. */
bool entry_write(int fd, struct digest key, const struct buffer *record,
                 const struct strvec *files);
/* The files appear, each atomically, only once the whole entry has proved sound, made for this key
 * and holding as many files. With NULL for `files`, any that it holds are checked and dropped. */
bool entry_read(int fd, struct digest key, struct buffer *record, const struct strvec *files);

#endif
