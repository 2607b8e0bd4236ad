/* A bundle in memory, on its way to being exported. */
#ifndef CUDACC_DRIVER_BUNDLE_PACKAGE_H
#define CUDACC_DRIVER_BUNDLE_PACKAGE_H

#include "driver/bundle/replay.h"

struct package_file {
    const char *name; /* within the bundle */
    struct buffer contents;
    bool is_folder;
};

struct package_files {
    struct package_file *items;
    size_t count;
    size_t capacity;
};

struct package {
    struct reproduction reproduction;
    struct package_files files;
    const char *signature; /* of the failure */
};

/* Adds all that is under `folder`, by names that start with `name`. A link in a stranger's bundle
 * could lead to any file of ours, and so is refused. False with errno set. */
bool package_add_tree(struct package_files *files, const char *folder, const char *name,
                      bool is_trusted);
uint64_t package_size(const struct package *package);
/* The files and the script. */
bool package_write(const struct package *package, const char *folder);
/* Those, the report and the metadata: all that a bundle holds. `holdings` is as for report_for. */
bool package_write_bundle(const struct package *package, const json_t *metadata,
                          const struct strvec *holdings, const char *folder);
/* Replays each recipe. The result is the first that is not the same failure, or else the first. */
struct replay_result package_replay(const struct package *package, const struct open_bundle *origin,
                                    double timeout_seconds);

#endif
