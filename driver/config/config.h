/* Settings. Weakest first: built-in, the installation's cudacc.conf, the user's, the file in
 * CUDACC_CONFIG, the environment. Each key `some_key` is also CUDACC_SOME_KEY. */
#ifndef CUDACC_DRIVER_CONFIG_CONFIG_H
#define CUDACC_DRIVER_CONFIG_CONFIG_H

#include "cache/remote.h"
#include "support/text.h"

#include <stdint.h>

enum fallback_mode {
    FALLBACK_OFF,
    FALLBACK_FLAGS,
    FALLBACK_COMPILERS,
};

#define CONFIG_MAX_KEYS 48

/* Text that is not set is NULL. Folders are absolute. */
struct config {
    const char *backend; /* never NULL */
    const char *cuda_path;
    bool library_warnings;

    const char *dir;   /* NULL only when there is no home to put it in */
    uint64_t max_size; /* 0 for no limit */
    uint64_t compress_above;
    bool group_shared; /* the cache is open to the folder's Unix group */
    const char *base_dir;
    bool other_folders;
    bool reproducible;
    bool disable;
    bool verify;
    bool recache;
    const char *host_launcher;

    double device_ir_cutoff_ratio;
    uint64_t snapshot_memory; /* 0 for a share of the machine's */
    double snapshot_idle;     /* seconds */
    uint64_t memory_limit;    /* 0 for none */
    bool memory_admission;
    bool device_ir_cutoff;
    bool late_binding;
    bool snapshots;
    bool precompiled_headers;
    bool token_cutoff;
    bool huge_pages;

    enum fallback_mode fallback;
    const char *fallback_rules; /* a further rules file */
    double step_timeout;        /* seconds; 0 for none */
    const char *bundle_dir;
    uint64_t bundle_max_size; /* 0 for no limit */

    const char *remote;
    bool remote_read_only;
    double remote_timeout;          /* seconds */
    const char *remote_credentials; /* a file */
    const char *remote_ca_file;
    const char *distribute;
    double distribute_min_seconds;

    /* One line for each thing that was wrong, with file, line and cause. The setting concerned
     * keeps its weaker value, since a bad setting must not fail a build. */
    struct strvec problems;
    struct strvec files;                  /* that were looked for, weakest first */
    const char *origins[CONFIG_MAX_KEYS]; /* by key: "FILE:LINE", a variable, or NULL */
};

void config_load(struct config *config);
/* "FILE:LINE" or the variable that gave this key its value, or NULL. */
const char *config_origin(const struct config *config, const char *key);
/* Whether a file or a variable gave this key its value. */
bool config_is_set(const struct config *config, const char *key);

/* A setting as it may be shown: never with credentials. */
struct config_setting {
    const char *key;
    const char *value;  /* NULL when it is not set */
    const char *origin; /* "default", "FILE:LINE" or a variable's name */
    const char *summary;
};

/* False when `index` is past the last setting. */
bool config_describe(const struct config *config, size_t index, struct config_setting *setting);

/* With no shared cache behind it. */
struct store config_store(const struct config *config);
/* Its `url` is NULL when no shared cache is set. */
struct remote config_remote(const struct config *config);

#endif
