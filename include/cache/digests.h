/* Digests of files' contents, remembered in the cache folder while their stat signatures hold. */
#ifndef CUDACC_CACHE_DIGESTS_H
#define CUDACC_CACHE_DIGESTS_H

#include "cache/store.h"

/* False for what is not a regular file, or cannot be read. */
bool digests_of_path(const struct store *store, const char *path, struct digest *digest);
/* The same, for a caller that has just taken the file's status. */
bool digests_of_file(const struct store *store, const char *path, const struct stat *status,
                     struct digest *digest);

/* Closes the table of digests, which otherwise stays open. The next use opens it again. */
void digests_close(void);

/* Whether the file may have changed after `moment`, as far as its timestamps can tell. */
bool ctime_is_after(const struct stat *status, double moment);
/* Whether the file is there, and has not changed after `moment`. */
bool file_is_unchanged_since(const char *path, double moment);
/* Whether it is old enough that another edit would give it another signature. */
bool ctime_is_settled(const struct stat *status);

#endif
