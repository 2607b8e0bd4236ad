/* The local store: files named by key, within a size limit. Any call may fail, and the caller goes
 * on without it. Readers take no lock, since a file appears whole. */
#ifndef CUDACC_CACHE_STORE_H
#define CUDACC_CACHE_STORE_H

#include "cache/entry.h"
#include "support/hash.h"

/* The settings of a shared cache (remote.h). */
struct remote {
    const char *url; /* may hold a password: see url.h */
    bool read_only;
    double timeout_seconds;
    const char *credentials_file; /* or NULL */
    const char *ca_file;          /* or NULL */
};

struct store {
    const char *dir;         /* NULL: nothing is found and nothing can be stored */
    uint64_t max_size;       /* 0 for no limit */
    uint64_t compress_above; /* see store_put_outputs; 0 for no limit */
    bool group_shared;
    bool ignores_results;        /* results_get finds none */
    bool adds_only_entries;      /* see store_for_background */
    const struct remote *remote; /* behind this store, or NULL */
};

/* Makes `name` under the cache folder with the store's permissions. Returns its path, or NULL. */
const char *store_folder(const struct store *store, const char *name);
/* For work that outlasts the build, when a script may be removing the cache: any new folder would
 * make that fail. Makes every entry's folder now, and returns a store that makes no more. */
struct store store_for_background(const struct store *store);
/* Opens a bookkeeping file under the cache folder, creating it with the store's permissions. */
int store_open_file(const struct store *store, const char *name, int flags);

/* Where the entry with this key is, or would be. */
const char *store_path(const struct store *store, struct digest key);
/* As entry_read and entry_write. Reading counts as a use, and writing may evict. */
bool store_get(const struct store *store, struct digest key, struct buffer *record,
               const struct strvec *files);
bool store_put(const struct store *store, struct digest key, const struct buffer *record,
               const struct strvec *files);
/* For what a build will ask for again and again: it may be left uncompressed. */
bool store_put_outputs(const struct store *store, struct digest key, const struct buffer *record,
                       const struct strvec *files);
/* Moves a file in as it is, for a tool to read at store_path. It is evicted like an entry. */
bool store_adopt(const struct store *store, struct digest key, const char *file);
void store_remove(const struct store *store, struct digest key);

/* Waits until no live process holds this key. Close the result (-1 for no lock) to release it. */
int store_lock(const struct store *store, struct digest key);

struct store_usage {
    uint64_t bytes;
    uint64_t entries;
};

/* These scan the whole store, so they are not for use inside a compile. */
struct store_usage store_measure(const struct store *store);
/* Removes the least recently used entries until `keep_bytes` remain, and returns what went. */
struct store_usage store_trim(const struct store *store, uint64_t keep_bytes);

#endif
