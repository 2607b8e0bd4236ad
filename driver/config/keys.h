/* The table of settings, and how each kind of value is read. */
#ifndef CUDACC_DRIVER_CONFIG_KEYS_H
#define CUDACC_DRIVER_CONFIG_KEYS_H

#include "driver/config/config.h"

enum config_kind {
    KIND_PROGRAM, /* a name, or a path */
    KIND_WORD,    /* one of `choices` */
    KIND_URL,
    KIND_PATH,
    KIND_TOOLKIT,
    KIND_REAL_FOLDER, /* with links resolved */
    KIND_SWITCH,
    KIND_SIZE,
    KIND_SECONDS,
    KIND_NUMBER,
    KIND_FALLBACK, /* one of `choices`, stored as its enum fallback_mode */
};

struct config_key {
    const char *name;
    size_t offset; /* in struct config */
    enum config_kind kind;
    const char *preset;  /* NULL for none, or for one that follows from other settings */
    const char *choices; /* with spaces between */
    const char *summary;
};

extern const struct config_key config_keys[];
extern const size_t config_key_count;

/* Relative paths start at `folder`, or the working folder if that is NULL. Empty text is the
 * preset. Returns NULL, or what is wrong with the text; then the setting is unchanged. */
const char *config_key_assign(const struct config_key *key, struct config *config, const char *text,
                              const char *folder);

#endif
