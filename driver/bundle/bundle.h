/* Crash bundles as files: a .tar.gz with one top folder. All of this needs libarchive and jansson,
 * so only helpers and commands may use it. docs/fallback.md describes the contents. */
#ifndef CUDACC_DRIVER_BUNDLE_BUNDLE_H
#define CUDACC_DRIVER_BUNDLE_BUNDLE_H

#include "driver/bundle/format.h"
#include "support/text.h"

#include <jansson.h>

/* These return NULL, or what went wrong. */

/* Writes `folder`, whose name becomes the top folder, atomically and for its owner alone. */
const char *bundle_pack(const char *folder, const char *destination, uint64_t max_size);
/* Unpacks the contents of the top folder into the empty `folder`, and writes nowhere else. */
const char *bundle_unpack(const char *path, const char *folder);
/* Reads a bundle, or a folder that holds an unpacked one. The caller releases the metadata. */
const char *bundle_read_metadata(const char *path, json_t **metadata);

/* The metadata's text under `section` (NULL for the top level), or NULL. */
const char *bundle_text(const json_t *metadata, const char *section, const char *key);
struct strvec bundle_texts(const json_t *metadata, const char *section, const char *key);

struct bundle_file {
    const char *path;
    uint64_t size;
    double modified;
};

struct bundle_listing {
    struct bundle_file *files; /* newest first */
    size_t count;
    size_t capacity;
};

/* The files in the folder that are named as cudacc names bundles. */
struct bundle_listing bundle_list(const char *folder);
/* Removes the oldest of those, but never `spared`, until they fit. */
void bundle_trim(const char *folder, uint64_t max_size, const char *spared);

#endif
