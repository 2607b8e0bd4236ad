/* Lays the sources of settings over one another. */
#include "driver/config/config.h"

#include "driver/config/file.h"
#include "driver/config/keys.h"
#include "support/path.h"
#include "support/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE_PREFIX "CUDACC_"
#define FILE_NAME "cudacc.conf"

static const char *const blanks[] = {" ", "\t", "\r", "\n", "\xc2\xa0", NULL};

static size_t key_index(const char *name)
{
    size_t index = 0;
    while (index < config_key_count && !text_equal(config_keys[index].name, name))
        index++;
    return index;
}

static struct strvec key_names(void)
{
    struct strvec names = {0};
    for (size_t i = 0; i < config_key_count; i++)
        strvec_push(&names, config_keys[i].name);
    return names;
}

/* Files of variables leave carriage returns, and web pages no-break spaces. */
static const char *trimmed(const char *text)
{
    const char *end = text + strlen(text);
    for (const char *const *blank = blanks; *blank != NULL;) {
        const size_t size = strlen(*blank);
        const bool fits = size <= (size_t)(end - text);
        if (fits && memcmp(text, *blank, size) == 0) {
            text += size;
            blank = blanks;
        } else if (fits && memcmp(end - size, *blank, size) == 0) {
            end -= size;
            blank = blanks;
        } else {
            blank++;
        }
    }
    return text_slice(text, (size_t)(end - text));
}

static const char *assign(struct config *config, size_t index, const char *text, const char *origin,
                          const char *folder)
{
    text = trimmed(text);
    const char *problem = config_key_assign(&config_keys[index], config, text, folder);
    if (problem == NULL)
        config->origins[index] = text[0] == '\0' ? NULL : origin;
    return problem;
}

static const char *setting_text(const config_setting_t *setting)
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_STRING:
        return text_format("%s", config_setting_get_string(setting));
    case CONFIG_TYPE_BOOL:
        return config_setting_get_bool(setting) ? "true" : "false";
    case CONFIG_TYPE_INT:
        return text_format("%d", config_setting_get_int(setting));
    case CONFIG_TYPE_FLOAT:
        return text_format("%f", config_setting_get_float(setting));
    default:
        return NULL;
    }
}

static const char *apply_setting(struct config *config, const config_setting_t *setting,
                                 const char *place)
{
    const char *name = config_setting_name(setting);
    const size_t index = key_index(name);
    if (index == config_key_count) {
        const struct strvec names = key_names();
        return text_format("unknown key '%s'%s", name, suggest_clause(name, &names));
    }
    const char *text = setting_text(setting);
    if (text == NULL)
        return text_format("%s takes one value, not a list or group", name);
    const enum config_kind kind = config_keys[index].kind;
    if (config_setting_type(setting) != CONFIG_TYPE_STRING && kind != KIND_SWITCH &&
        kind != KIND_SECONDS && kind != KIND_NUMBER)
        return text_format("%s takes %s in double quotes", name,
                           kind == KIND_SIZE ? "a size such as \"10G\"," : "text");
    const char *problem = assign(config, index, text, place, path_folder(place));
    return problem == NULL ? NULL : text_format("%s: %s", name, problem);
}

static void apply_file(struct config *config, const char *path, bool required)
{
    strvec_push(&config->files, path);
    struct config_file file;
    const char *problem = config_file_read(&file, path);
    if (problem != NULL) {
        if (required || !file.is_absent)
            strvec_push(&config->problems, text_format("%s (the file is ignored)", problem));
        return;
    }
    const config_setting_t *root = config_root_setting(&file.tree);
    for (int i = 0; i < config_setting_length(root); i++) {
        const config_setting_t *setting = config_setting_get_elem(root, (unsigned)i);
        const char *place = config_file_place(&file, setting);
        problem = apply_setting(config, setting, place);
        if (problem != NULL)
            strvec_push(&config->problems, text_format("%s: %s", place, problem));
    }
    config_destroy(&file.tree);
}

static const char *apply_variable(struct config *config, const char *variable, const char *value)
{
    const char *name = text_with_case(variable + strlen(VARIABLE_PREFIX), tolower);
    const size_t index = key_index(name);
    if (index < config_key_count)
        return assign(config, index, value, variable, NULL);
    /* Other variables share the prefix, so only a near miss counts as a mistake. */
    const struct strvec names = key_names();
    const char *nearest = suggest_nearest(name, &names, strlen(name) / 4);
    if (nearest == NULL)
        return NULL;
    return text_format("unknown variable; did you mean " VARIABLE_PREFIX "%s?",
                       text_with_case(nearest, toupper));
}

static void apply_environment(struct config *config)
{
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *equals = text_starts(*entry, VARIABLE_PREFIX) ? strchr(*entry, '=') : NULL;
        if (equals == NULL)
            continue;
        const char *variable = text_slice(*entry, (size_t)(equals - *entry));
        const char *problem = apply_variable(config, variable, equals + 1);
        if (problem != NULL)
            strvec_push(&config->problems, text_format("%s: %s", variable, problem));
    }
}

/* Our folder under an XDG base folder, whose specification ignores relative paths. */
static const char *user_folder(const char *variable, const char *under_home)
{
    const char *base = getenv(variable);
    if (base != NULL && base[0] == '/')
        return path_join(base, "cudacc");
    const char *home = getenv("HOME");
    if (home != NULL && home[0] == '/')
        return path_join(path_join(home, under_home), "cudacc");
    return NULL;
}

static void derive_defaults(struct config *config)
{
    if (config->dir == NULL)
        config->dir = user_folder("XDG_CACHE_HOME", ".cache");
    if (config->bundle_dir == NULL && config->dir != NULL)
        config->bundle_dir = path_join(config->dir, "bundles");
}

void config_load(struct config *config)
{
    *config = (struct config){0};
    for (size_t i = 0; i < config_key_count; i++)
        assign(config, i, "", NULL, NULL);

    apply_file(config, path_installed_config(FILE_NAME), false);
    const char *folder = user_folder("XDG_CONFIG_HOME", ".config");
    if (folder != NULL)
        apply_file(config, path_join(folder, FILE_NAME), false);
    const char *named = getenv(VARIABLE_PREFIX "CONFIG");
    if (named != NULL && named[0] != '\0')
        apply_file(config, named, true);
    apply_environment(config);
    derive_defaults(config);
}

const char *config_origin(const struct config *config, const char *key)
{
    const size_t index = key_index(key);
    return index < config_key_count ? config->origins[index] : NULL;
}

bool config_is_set(const struct config *config, const char *key)
{
    return config_origin(config, key) != NULL;
}

struct store config_store(const struct config *config)
{
    return (struct store){
        .dir = config->dir,
        .max_size = config->max_size,
        .compress_above = config->compress_above,
        .ignores_results = config->recache,
        .group_shared = config->group_shared,
    };
}

struct remote config_remote(const struct config *config)
{
    return (struct remote){
        .url = config->remote,
        .read_only = config->remote_read_only,
        .timeout_seconds = config->remote_timeout,
        .credentials_file = config->remote_credentials,
        .ca_file = config->remote_ca_file,
    };
}
