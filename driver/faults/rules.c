/* Reads rules files. An entry with anything wrong in it is left out whole, since half a rule could
 * apply to failures that its author did not mean. */
#include "driver/faults/rules.h"

#include "driver/config/file.h"
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <string.h>

struct reader {
    struct fallback_rules *rules;
    const struct config_file *file;
    bool entry_is_bad;
};

const char *fault_kind_name(enum fault_kind kind)
{
    static const char *const names[FAULT_KIND_COUNT] = {
        [FAULT_USER] = "user",   [FAULT_SOURCE] = "source", [FAULT_BACKEND] = "backend",
        [FAULT_CRASH] = "crash", [FAULT_HANG] = "hang",     [FAULT_MEMORY] = "memory",
    };
    return names[kind];
}

static void reject(struct reader *reader, const config_setting_t *setting, const char *cause)
{
    strvec_push(&reader->rules->problems,
                text_format("%s: %s", config_file_place(reader->file, setting), cause));
    reader->entry_is_bad = true;
}

/* `known` holds the keys with a space between them. */
static bool check_group(struct reader *reader, const config_setting_t *group, const char *known)
{
    if (!config_setting_is_group(group)) {
        reject(reader, group, "expected a group in braces");
        return false;
    }
    const struct strvec keys = strvec_split(known, " ");
    for (unsigned i = 0; i < (unsigned)config_setting_length(group); i++) {
        const config_setting_t *member = config_setting_get_elem(group, i);
        if (!strvec_contains(&keys, config_setting_name(member)))
            reject(reader, member,
                   text_format("unknown key '%s' (known: %s)", config_setting_name(member), known));
    }
    return true;
}

static const char *text_of(struct reader *reader, const config_setting_t *setting, const char *key)
{
    if (setting == NULL)
        return NULL;
    if (config_setting_type(setting) == CONFIG_TYPE_STRING)
        return text_format("%s", config_setting_get_string(setting));
    reject(reader, setting, text_format("'%s' takes text in double quotes", key));
    return NULL;
}

static const char *read_text(struct reader *reader, const config_setting_t *group, const char *key)
{
    return text_of(reader, config_setting_get_member(group, key), key);
}

/* A single value counts as a list of one. */
static const config_setting_t *element(const config_setting_t *setting, unsigned index)
{
    if (setting != NULL && (config_setting_is_array(setting) || config_setting_is_list(setting)))
        return config_setting_get_elem(setting, index);
    return index == 0 ? setting : NULL;
}

static struct strvec read_texts(struct reader *reader, const config_setting_t *group,
                                const char *key)
{
    const config_setting_t *setting = config_setting_get_member(group, key);
    struct strvec texts = {0};
    for (unsigned i = 0; element(setting, i) != NULL; i++) {
        const char *text = text_of(reader, element(setting, i), key);
        if (text != NULL)
            strvec_push(&texts, text);
    }
    return texts;
}

static const regex_t *compile_pattern(struct reader *reader, const config_setting_t *group,
                                      const char *key, const char *source)
{
    regex_t *pattern = arena_alloc(sizeof *pattern);
    const int error = regcomp(pattern, source, REG_EXTENDED);
    if (error == 0)
        return pattern;
    char cause[128];
    (void)regerror(error, pattern, cause, sizeof cause);
    reject(reader, config_setting_get_member(group, key),
           text_format("'%s' is not a regular expression: %s", key, cause));
    return NULL;
}

/* Several patterns are alternatives. */
static const regex_t *read_pattern(struct reader *reader, const config_setting_t *group,
                                   const char *key, bool whole_word)
{
    const struct strvec choices = read_texts(reader, group, key);
    if (choices.count == 0)
        return NULL;
    const char *source = strvec_join(&choices, "|");
    return compile_pattern(reader, group, key, whole_word ? text_format("^(%s)$", source) : source);
}

/* A bit for each of `names` that the key lists. */
static unsigned read_choices(struct reader *reader, const config_setting_t *group, const char *key,
                             const struct strvec *names)
{
    const struct strvec chosen = read_texts(reader, group, key);
    unsigned bits = 0;
    for (size_t i = 0; i < chosen.count; i++) {
        const size_t index = strvec_find(names, chosen.items[i]);
        if (index < names->count)
            bits |= 1U << index;
        else
            reject(reader, config_setting_get_member(group, key),
                   text_format("unknown %s '%s' (known: %s)", key, chosen.items[i],
                               strvec_join(names, " ")));
    }
    return bits;
}

static unsigned read_steps(struct reader *reader, const config_setting_t *group)
{
    struct strvec names = {0};
    for (int kind = 0; kind < STEP_BUILTIN; kind++)
        strvec_push(&names, step_kind_name((enum step_kind)kind));
    return read_choices(reader, group, "step", &names);
}

static unsigned read_faults(struct reader *reader, const config_setting_t *group)
{
    struct strvec names = {0};
    for (int kind = 0; kind < FAULT_KIND_COUNT; kind++)
        strvec_push(&names, fault_kind_name((enum fault_kind)kind));
    return read_choices(reader, group, "fault", &names);
}

static struct rule_scope read_scope_without_pattern(struct reader *reader,
                                                    const config_setting_t *group)
{
    struct strvec compilers = {0};
    for (size_t i = 0; toolchains[i] != NULL; i++)
        strvec_push(&compilers, toolchains[i]->name);
    (void)read_choices(reader, group, "compiler", &compilers);
    struct rule_scope scope = {0};
    if (!reader->entry_is_bad)
        scope.compilers = read_texts(reader, group, "compiler");
    scope.steps = read_steps(reader, group);
    return scope;
}

static struct rule_scope read_scope(struct reader *reader, const config_setting_t *group)
{
    struct rule_scope scope = read_scope_without_pattern(reader, group);
    scope.pattern = read_pattern(reader, group, "pattern", false);
    return scope;
}

static struct word_edit read_edit(struct reader *reader, const config_setting_t *group)
{
    return (struct word_edit){read_pattern(reader, group, "remove", true),
                              read_texts(reader, group, "add")};
}

static const struct flag_change *read_change(struct reader *reader, const config_setting_t *group)
{
    struct flag_change *change = arena_alloc(sizeof *change);
    if (!check_group(reader, group, "name step add remove driver shown risk needs unless"))
        return change;
    const unsigned steps = read_steps(reader, group);
    if (__builtin_popcount(steps) > 1)
        reject(reader, group, "a change is made to one step");
    change->name = read_text(reader, group, "name");
    change->step = steps == 0 ? STEP_KIND_COUNT : (enum step_kind)__builtin_ctz(steps);
    change->edit = read_edit(reader, group);
    change->shown = read_text(reader, group, "shown");
    change->risk = read_text(reader, group, "risk");
    change->needs = read_pattern(reader, group, "needs", true);
    change->unless = read_pattern(reader, group, "unless", true);
    const config_setting_t *driver = config_setting_get_member(group, "driver");
    if (driver != NULL && check_group(reader, driver, "add remove"))
        change->driver_edit = read_edit(reader, driver);
    if (!reader->entry_is_bad && driver == NULL && change->edit.remove == NULL &&
        change->edit.add.count == 0)
        reject(reader, group, "a change needs 'add', 'remove' or 'driver'");
    return change;
}

/* The last of that name, so that a later file can redefine one for its own rules. */
static const struct flag_change *find_change(struct reader *reader, const config_setting_t *setting,
                                             const char *key)
{
    const char *name = text_of(reader, setting, key);
    const struct change_list *known = &reader->rules->changes;
    for (size_t i = known->count; name != NULL && i-- > 0;)
        if (text_equal(known->items[i]->name, name))
            return known->items[i];
    if (name != NULL)
        reject(reader, setting, text_format("no change is named '%s'", name));
    return NULL;
}

static struct change_list read_changes(struct reader *reader, const config_setting_t *group,
                                       const char *key)
{
    const config_setting_t *setting = config_setting_get_member(group, key);
    struct change_list list = {0};
    for (unsigned i = 0; element(setting, i) != NULL; i++) {
        const config_setting_t *item = element(setting, i);
        LIST_APPEND(&list, config_setting_is_group(item) ? read_change(reader, item)
                                                         : find_change(reader, item, key));
    }
    return list;
}

static const char *read_version(struct reader *reader, const config_setting_t *group,
                                const char *key)
{
    const char *version = read_text(reader, group, key);
    if (version != NULL &&
        (strspn(version, "0123456789") == 0 || version[strspn(version, "0123456789.")] != '\0'))
        reject(reader, group, text_format("'%s' takes a version such as \"12.1\"", key));
    return version;
}

static void add_change(struct reader *reader, const config_setting_t *group)
{
    const struct flag_change *change = read_change(reader, group);
    if (!reader->entry_is_bad && change->name == NULL)
        reject(reader, group, "a change in 'changes' needs a 'name'");
    if (!reader->entry_is_bad)
        LIST_APPEND(&reader->rules->changes, change);
}

static void add_message(struct reader *reader, const config_setting_t *group)
{
    if (!check_group(reader, group, "compiler step pattern fault"))
        return;
    const struct rule_scope scope = read_scope(reader, group);
    const unsigned faults = read_faults(reader, group);
    if (!reader->entry_is_bad && (scope.pattern == NULL || __builtin_popcount(faults) != 1))
        reject(reader, group, "a message needs a 'pattern' and one 'fault'");
    if (reader->entry_is_bad)
        return;
    struct fallback_rules *rules = reader->rules;
    ARENA_APPEND(rules->messages, rules->message_count, rules->message_capacity,
                 (struct message_rule){scope, (enum fault_kind)__builtin_ctz(faults)});
}

static void add_retry(struct reader *reader, const config_setting_t *group)
{
    if (!check_group(reader, group,
                     "compiler min_version max_version step fault pattern try suggest reason "
                     "advice stop"))
        return;
    struct retry_rule rule = {.scope = read_scope(reader, group)};
    rule.faults = read_faults(reader, group);
    rule.min_version = read_version(reader, group, "min_version");
    rule.max_version = read_version(reader, group, "max_version");
    rule.tries = read_changes(reader, group, "try");
    rule.suggestions = read_changes(reader, group, "suggest");
    rule.reason = read_text(reader, group, "reason");
    rule.advice = read_text(reader, group, "advice");
    const config_setting_t *stop = config_setting_get_member(group, "stop");
    if (stop != NULL && config_setting_type(stop) != CONFIG_TYPE_BOOL)
        reject(reader, stop, "'stop' takes true or false");
    if (reader->entry_is_bad)
        return;
    rule.stop = stop != NULL && config_setting_get_bool(stop);
    struct fallback_rules *rules = reader->rules;
    ARENA_APPEND(rules->retries, rules->retry_count, rules->retry_capacity, rule);
}

/* Each pattern makes a rule of its own, so that the groups of each count from \1. */
static void add_cause(struct reader *reader, const config_setting_t *group)
{
    if (!check_group(reader, group, "compiler step fault pattern when cause cure"))
        return;
    struct cause_rule rule = {.scope = read_scope_without_pattern(reader, group)};
    rule.faults = read_faults(reader, group);
    rule.place = config_file_place(reader->file, group);
    rule.when = read_text(reader, group, "when");
    rule.causes = read_texts(reader, group, "cause");
    rule.cures = read_texts(reader, group, "cure");
    const struct strvec patterns = read_texts(reader, group, "pattern");
    if (!reader->entry_is_bad &&
        (rule.causes.count == 0 || (patterns.count == 0 && rule.faults == 0)))
        reject(reader, group, "an entry of 'causes' needs a 'cause', and a 'pattern' or 'fault'");

    struct fallback_rules *rules = reader->rules;
    const size_t old_count = rules->cause_count;
    for (size_t i = 0; i == 0 || i < patterns.count; i++) {
        if (i < patterns.count)
            rule.scope.pattern = compile_pattern(reader, group, "pattern", patterns.items[i]);
        ARENA_APPEND(rules->causes, rules->cause_count, rules->cause_capacity, rule);
    }
    if (reader->entry_is_bad)
        rules->cause_count = old_count;
}

static void read_section(struct reader *reader, const config_setting_t *root, const char *key,
                         void (*add)(struct reader *reader, const config_setting_t *group))
{
    const config_setting_t *section = config_setting_get_member(root, key);
    for (unsigned i = 0; element(section, i) != NULL; i++) {
        reader->entry_is_bad = false;
        add(reader, element(section, i));
    }
}

static void read_root(struct reader *reader, const config_setting_t *root)
{
    const config_setting_t *format = config_setting_get_member(root, "format");
    if (format != NULL && config_setting_get_int(format) != FALLBACK_RULES_FORMAT) {
        reject(reader, format,
               text_format("this release reads format %d, a number without quotes",
                           FALLBACK_RULES_FORMAT));
        return;
    }
    (void)check_group(reader, root, "format messages changes rules causes");
    read_section(reader, root, "changes", add_change);
    read_section(reader, root, "messages", add_message);
    read_section(reader, root, "rules", add_retry);
    read_section(reader, root, "causes", add_cause);
}

/* Moves the items from `old_count` on to the front. */
static void put_new_first(void *items, size_t old_count, size_t count, size_t item_size)
{
    if (old_count == 0 || old_count == count)
        return;
    char *bytes = items;
    char *old = memcpy(arena_alloc(old_count * item_size), bytes, old_count * item_size);
    memmove(bytes, bytes + old_count * item_size, (count - old_count) * item_size);
    memcpy(bytes + (count - old_count) * item_size, old, old_count * item_size);
}

void fallback_rules_read(struct fallback_rules *rules, const char *path)
{
    const size_t old_messages = rules->message_count;
    const size_t old_retries = rules->retry_count;
    const size_t old_causes = rules->cause_count;
    struct config_file file = {0};
    const char *problem = config_file_read(&file, path);
    if (problem != NULL) {
        strvec_push(&rules->problems, problem);
        return;
    }
    read_root(&(struct reader){.rules = rules, .file = &file}, config_root_setting(&file.tree));
    config_destroy(&file.tree);
    put_new_first(rules->messages, old_messages, rules->message_count, sizeof *rules->messages);
    put_new_first(rules->retries, old_retries, rules->retry_count, sizeof *rules->retries);
    put_new_first(rules->causes, old_causes, rules->cause_count, sizeof *rules->causes);
}

static struct fallback_rules load_over(struct fallback_rules rules, const char *user_file)
{
    fallback_rules_read(&rules, path_installed_config(FALLBACK_RULES_FILE));
    if (user_file != NULL)
        fallback_rules_read(&rules, user_file);
    return rules;
}

struct fallback_rules fallback_rules_load(const char *user_file)
{
    return load_over((struct fallback_rules){0}, user_file);
}

struct fallback_rules fallback_rules_load_with_causes(const char *user_file)
{
    struct fallback_rules rules = {0};
    fallback_rules_read(&rules, path_installed_config(CAUSES_FILE));
    return load_over(rules, user_file);
}
