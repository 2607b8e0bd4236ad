/* All that reproduce.sh does, as data, so that an export can cut it down and write it anew. */
#ifndef CUDACC_DRIVER_BUNDLE_REPRODUCTION_H
#define CUDACC_DRIVER_BUNDLE_REPRODUCTION_H

#include "driver/bundle/bundle.h"
#include "driver/bundle/recipe.h"

#define LOCATION_COMPILER "compiler"
#define LOCATION_TOOL "tool"       /* the program of the step that failed */
#define LOCATION_SUPPORT "support" /* cudacc's own headers, of which the bundle has a copy */
#define LOCATION_TOOLKIT_PREFIX "cuda_"
#define LOCATION_OPTIONAL_PREFIX "path" /* a flag that names it is left out where it is missing */

/* Something installed that the commands name, and that the script looks for. */
struct location {
    const char *variable; /* of the script */
    const char *path;     /* as the commands spell it */
    const char *hint;     /* where to look first; it may start with "~/" */
};

struct reproduction {
    struct {
        struct recipe *items;
        size_t count;
        size_t capacity;
    } recipes;
    struct {
        struct location *items;
        size_t count;
        size_t capacity;
    } locations;
    struct strvec env;
    const char *start;               /* the recipe that runs unless another is asked for */
    const char *start_with_compiler; /* the same, when a compiler is named */
    const char *preprocessed_file;   /* or NULL */
    uint64_t stack_bytes;            /* these three are 0 for no limit */
    uint64_t memory_bytes;
    uint64_t milliseconds;
};

/* `folder` is the unpacked bundle. It has no locations if none were stored. */
struct reproduction reproduction_read(const json_t *metadata, const char *folder);
void reproduction_store(const struct reproduction *reproduction, json_t *metadata);
/* NULL when there is none. */
const struct recipe *reproduction_recipe(const struct reproduction *reproduction, const char *from);
/* Of all its commands and settings. */
struct strvec reproduction_words(const struct reproduction *reproduction);
/* The bundle's folder that holds all that the recipe reads. */
const char *recipe_top_folder(const struct recipe *recipe);
/* Release 0.1.0 recorded its commands only in its script. */
void reproduction_parse_script(struct reproduction *reproduction, const char *script);

/* Looks on this machine, which should be the one that failed. */
void locations_find(struct reproduction *reproduction, const json_t *metadata);
/* Whether a command or a setting names it. */
bool location_is_used(const struct reproduction *reproduction, const struct location *location);
/* Where its path is in the word, as a whole path or the start of one; or NULL. */
const char *location_in_word(const struct location *location, const char *word);

const char *script_for(const struct reproduction *reproduction);
/* `holdings` lists an export's files, and is NULL for a bundle as it was first written. */
const char *report_for(const json_t *metadata, const struct reproduction *reproduction,
                       const struct strvec *holdings);
/* The report with the metadata's table of other compilers, in place of any that it had. */
const char *report_with_replays(const char *report, const json_t *metadata);

/* A -D flag with a value. */
struct definition {
    const char *word; /* of the command */
    const char *name;
    const char *value;
};

struct definitions {
    struct definition *items;
    size_t count;
    size_t capacity;
};

struct definitions definitions_in(const struct reproduction *reproduction);

#endif
