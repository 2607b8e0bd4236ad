#include "driver/config/keys.h"

#include "driver/config/paths.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "support/units.h"
#include "support/url.h"
#include "toolchains/toolchain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KEY(field) #field, offsetof(struct config, field)

const struct config_key config_keys[] = {
    {KEY(backend), KIND_PROGRAM, "auto", NULL, "auto, a kind of compiler, or its name or path"},
    {KEY(cuda_path), KIND_TOOLKIT, NULL, NULL, "root of the CUDA toolkit"},
    {KEY(library_warnings), KIND_SWITCH, "true", NULL,
     "warn of a library that leaves out code when it is translated"},
    {KEY(dir), KIND_PATH, NULL, NULL, "cache folder"},
    {KEY(max_size), KIND_SIZE, "10G", NULL, "size limit of the cache"},
    {KEY(compress_above), KIND_SIZE, "64M", NULL, "smaller outputs are kept uncompressed"},
    {KEY(group_shared), KIND_SWITCH, "false", NULL, "open the cache to its folder's Unix group"},
    {KEY(base_dir), KIND_REAL_FOLDER, NULL, NULL, "checkouts under this folder share results"},
    {KEY(other_folders), KIND_SWITCH, "true", NULL, "use results that were made in other folders"},
    {KEY(reproducible), KIND_SWITCH, "false", NULL, "keep folders and file times out of results"},
    {KEY(disable), KIND_SWITCH, "false", NULL, "do not use the cache"},
    {KEY(verify), KIND_SWITCH, "false", NULL, "on a hit, compile anyway and compare"},
    {KEY(recache), KIND_SWITCH, "false", NULL, "use no stored result, but store the new ones"},
    {KEY(host_launcher), KIND_PROGRAM, NULL, NULL,
     "ccache or sccache, for calls that are not CUDA"},
    {KEY(device_ir_cutoff), KIND_SWITCH, "true", NULL, "keep PTX when the device IR is unchanged"},
    {KEY(device_ir_cutoff_ratio), KIND_NUMBER, "8", NULL,
     "try that when a device compile took this many times its preprocessing"},
    {KEY(late_binding), KIND_SWITCH, "true", NULL,
     "keep the host side when only device code changed"},
    {KEY(snapshots), KIND_SWITCH, "true", NULL,
     "keep front ends waiting after the leading includes"},
    {KEY(snapshot_memory), KIND_SIZE, "0", NULL, "memory for those; 0 is a quarter of all"},
    {KEY(snapshot_idle), KIND_SECONDS, "1200", NULL, "seconds after which an unused one leaves"},
    {KEY(precompiled_headers), KIND_SWITCH, "true", NULL, "precompile leading includes that recur"},
    {KEY(token_cutoff), KIND_SWITCH, "true", NULL, "keep the outputs when no token has changed"},
    {KEY(memory_admission), KIND_SWITCH, "true", NULL, "start steps only when they fit in memory"},
    {KEY(memory_limit), KIND_SIZE, "0", NULL, "memory for all steps together; 0 is all there is"},
    {KEY(huge_pages), KIND_SWITCH, "true", NULL, "let compilers use transparent huge pages"},
    {KEY(fallback), KIND_FALLBACK, "flags", "off flags compilers",
     "what to try if a compiler breaks"},
    {KEY(fallback_rules), KIND_PATH, NULL, NULL, "a further file of fallback rules"},
    {KEY(step_timeout), KIND_SECONDS, "0", NULL, "seconds after which a step counts as hung"},
    {KEY(bundle_dir), KIND_PATH, NULL, NULL, "where crash bundles go"},
    {KEY(bundle_max_size), KIND_SIZE, "1G", NULL, "size limit of that folder"},
    {KEY(remote), KIND_URL, NULL, NULL, "URL of a shared cache"},
    {KEY(remote_read_only), KIND_SWITCH, "false", NULL, "never write to the shared cache"},
    {KEY(remote_timeout), KIND_SECONDS, "1", NULL, "seconds to wait for the shared cache"},
    {KEY(remote_credentials), KIND_PATH, NULL, NULL, "file of credentials for the shared cache"},
    {KEY(remote_ca_file), KIND_PATH, NULL, NULL, "certificates to trust for the shared cache"},
    {KEY(distribute), KIND_WORD, NULL, "distcc slurm", "run device steps on other machines"},
    {KEY(distribute_min_seconds), KIND_SECONDS, "1", NULL, "shorter steps stay on this machine"},
};

const size_t config_key_count = COUNT_OF(config_keys);
_Static_assert(COUNT_OF(config_keys) <= CONFIG_MAX_KEYS, "struct config has too few origins");

static const char *assign_switch(bool *field, const char *text)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *field = i % 2 == 1;
            return NULL;
        }
    return text_format("'%s' is neither true nor false", text);
}

static const char *assign_choice(const struct config_key *key, void *field, const char *text)
{
    const struct strvec choices = strvec_split(key->choices, " ");
    const size_t index = strvec_find(&choices, text_with_case(text, tolower));
    if (index == choices.count)
        return text_format("'%s' is not one of %s", text, strvec_join(&choices, ", "));
    if (key->kind == KIND_FALLBACK)
        *(enum fallback_mode *)field = (enum fallback_mode)index;
    else
        *(const char **)field = choices.items[index];
    return NULL;
}

static const char *unless_parsed(bool parsed, const char *text, const char *expected)
{
    return parsed ? NULL : text_format("'%s' is not %s", text, expected);
}

/* People also name a toolkit by its nvcc, or by the folder that they put on PATH. */
static const char *toolkit_root(const char *path)
{
    const char *bin = text_ends(path, "/bin/nvcc") ? path_folder(path) : path;
    return text_ends(bin, "/bin") && !file_exists(path_join(bin, "bin")) ? path_folder(bin) : path;
}

static const char *assign_path(enum config_kind kind, const char **field, const char *path,
                               const char *folder)
{
    const char *problem = config_path_resolve(&path, folder);
    if (problem != NULL)
        return problem;
    if (kind == KIND_REAL_FOLDER) {
        const char *real = path_real(path);
        if (real == NULL || !file_is_folder(real))
            return text_format("%s is not a folder", path);
        path = real;
    }
    *field = kind == KIND_TOOLKIT ? toolkit_root(path) : path;
    return NULL;
}

static const char *assign_program(const char **field, const char *text, const char *folder)
{
    const char *expanded = text;
    const char *problem = config_path_expand(&expanded);
    if (problem != NULL)
        return problem;
    if (strchr(expanded, '/') != NULL)
        return assign_path(KIND_PROGRAM, field, text, folder);
    const char *lower = text_with_case(expanded, tolower);
    const bool is_miswritten =
        !text_equal(lower, expanded) &&
        (text_equal(lower, "auto") || toolchain_for_program(lower) != NULL) &&
        file_find_program(expanded, getenv("PATH")) == NULL;
    *field = is_miswritten ? lower : expanded;
    return NULL;
}

/* The text is not quoted back, as it may hold a password. For the same reason a $ is a variable
 * only in a folder's URL. */
static const char *assign_url(const char **field, const char *text)
{
    if (strstr(text, "://") == NULL)
        return "expected a URL such as redis://HOST, https://HOST/PATH or file:///FOLDER";
    const char *folder = text_after(text, "file://");
    const char *problem = folder == NULL ? NULL : config_path_expand(&folder);
    if (problem == NULL)
        *field = folder == NULL ? text : text_format("file://%s", folder);
    return problem;
}

const char *config_key_assign(const struct config_key *key, struct config *config, const char *text,
                              const char *folder)
{
    void *field = (char *)config + key->offset;
    text = text[0] == '\0' ? key->preset : text;
    if (text == NULL) {
        *(const char **)field = NULL;
        return NULL;
    }
    if (text_matches_any(text, TEXTS("[\"']*", "\u201c*", "\u2018*")))
        return "the value itself starts with a quote; leave that out";
    if (!text_equal(text_printable(text), text))
        return "the value holds a control character, such as \\t or \\n";
    switch (key->kind) {
    case KIND_PROGRAM:
        return assign_program(field, text, folder);
    case KIND_URL:
        return assign_url(field, text);
    case KIND_PATH:
    case KIND_TOOLKIT:
    case KIND_REAL_FOLDER:
        return assign_path(key->kind, field, text, folder);
    case KIND_WORD:
    case KIND_FALLBACK:
        return assign_choice(key, field, text);
    case KIND_SWITCH:
        return assign_switch(field, text);
    case KIND_SIZE:
        return unless_parsed(units_parse_size(text, field), text, UNITS_SIZE_HINT);
    case KIND_SECONDS:
        return unless_parsed(units_parse_seconds(text, field), text,
                             "a time such as 30, 1.5s or 10m");
    case KIND_NUMBER:
        return unless_parsed(units_parse_number(text, field), text, "a number");
    }
    return NULL;
}

static const char *shown_value(const struct config_key *key, const void *field)
{
    switch (key->kind) {
    case KIND_SWITCH:
        return *(const bool *)field ? "true" : "false";
    case KIND_SIZE:
        return *(const uint64_t *)field == 0 ? "0" : units_size(*(const uint64_t *)field);
    case KIND_SECONDS:
    case KIND_NUMBER:
        return text_format("%g", *(const double *)field);
    case KIND_FALLBACK:
        return strvec_split(key->choices, " ").items[*(const enum fallback_mode *)field];
    default:
        break;
    }
    const char *text = *(const char *const *)field;
    return key->kind == KIND_URL && text != NULL ? url_without_secrets(text, URL_STARRED) : text;
}

bool config_describe(const struct config *config, size_t index, struct config_setting *setting)
{
    if (index >= config_key_count)
        return false;
    const struct config_key *key = &config_keys[index];
    *setting = (struct config_setting){
        .key = key->name,
        .value = shown_value(key, (const char *)config + key->offset),
        .origin = config->origins[index] == NULL ? "default" : config->origins[index],
        .summary = key->summary,
    };
    return true;
}
