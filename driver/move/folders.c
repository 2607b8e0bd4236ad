#include "driver/move/folders.h"

#include "driver/observe/facts.h"
#include "support/file.h"
#include "support/path.h"

#include <string.h>

#define MAX_FOLDERS 256
#define WHOLE_MAP "-ffile-prefix-map="
#define DEBUG_MAP "-fdebug-prefix-map="

static const char *const map_options[] = {WHOLE_MAP, DEBUG_MAP, "-fmacro-prefix-map=", NULL};

static bool is_movable(const char *folder)
{
    return !path_is_in_system(folder) && !path_is_within("/usr/local/include", folder);
}

void folders_add_if_movable(struct folders *folders, const char *spelled)
{
    const char *real = spelled == NULL ? NULL : path_real(spelled);
    if (real != NULL && is_movable(real) && is_movable(spelled) &&
        !strvec_contains(&folders->spelled, spelled))
        folders_add(folders, spelled, real);
}

/* The longest start of the path that is a folder, ends in a name, and is not left again by "..". */
static const char *folder_of(const char *path)
{
    const char *folder = file_is_folder(path) ? path : path_folder(path);
    const char *real = path_real(folder);
    for (; real != NULL && !text_equal(folder, path_folder(folder)); folder = path_folder(folder)) {
        const char *rest = folder;
        while (text_starts(rest, "../"))
            rest += strlen("../");
        const char *absolute = path_join("/", rest);
        const char *whole = path_real(folder);
        if (whole != NULL && text_equal(path_normal(absolute), absolute) &&
            path_is_within(real, whole))
            return folder;
    }
    return NULL;
}

struct folders folders_of_arguments(const struct call *call)
{
    const struct request *request = &call->request;
    struct folders folders = {0};
    for (size_t i = 0; i < request->named_paths.count && folders.real.count <= MAX_FOLDERS; i++)
        folders_add_if_movable(&folders, folder_of(request->named_paths.items[i]));
    return folders;
}

const char *folders_toolkit(const struct call *call)
{
    const struct backend *backend = &call->backend;
    if (!backend->toolchain->is_part_of_toolkit)
        return backend->toolkit == NULL ? NULL : backend->toolkit->root;
    return toolkit_of_program(backend->path) == NULL
               ? NULL
               : folder_of(path_folder(path_folder(backend->path)));
}

static bool holds(const struct folders *folders, const char *path)
{
    return folders_find(folders, path) < folders->real.count;
}

struct prefix_maps {
    struct strvec options;
    struct strvec prefixes; /* each applies to any path that begins so, even within a name */
};

static struct prefix_maps find_prefix_maps(const struct strvec *words)
{
    struct prefix_maps maps = {0};
    for (size_t i = 0; i < words->count; i++) {
        for (const char *next = words->items[i]; (next = strstr(next, "-f")) != NULL; next++) {
            for (const char *const *option = map_options; *option != NULL; option++) {
                const char *value = text_after(next, *option);
                if (value == NULL)
                    continue;
                strvec_push(&maps.options, *option);
                strvec_push(&maps.prefixes, text_slice(value, strcspn(value, "=")));
            }
        }
    }
    return maps;
}

/* Under a prefix map a result shows the rest of a path, so a folder within one cannot move alone,
 * unless a later map hides it altogether. */
static struct folders mapped_folders(const struct prefix_maps *maps)
{
    struct folders folders = {0};
    for (size_t i = 0; i < maps->prefixes.count; i++) {
        const char *prefix = maps->prefixes.items[i];
        bool is_shown = prefix[0] != '/';
        for (size_t j = 0; j < maps->prefixes.count; j++)
            is_shown |= !text_equal(prefix, maps->prefixes.items[j]) &&
                        text_starts(prefix, maps->prefixes.items[j]) &&
                        (j > i || !text_equal(maps->options.items[i], WHOLE_MAP));
        if (!is_shown)
            folders_add_if_movable(&folders, path_normal(prefix));
    }
    return folders;
}

/* Then a result may show the end of its name, which no search for the whole would find. */
static bool is_half_mapped(const struct prefix_maps *maps, const char *folder)
{
    for (size_t i = 0; i < maps->prefixes.count; i++)
        if (text_starts(folder, maps->prefixes.items[i]))
            return true;
    return false;
}

static void add_plain(struct folders *folders, const struct folders *more,
                      const struct folders *unless_within)
{
    for (size_t i = 0; i < more->real.count; i++) {
        const char *spelled = more->spelled.items[i];
        const char *real = more->real.items[i];
        if (folder_name_is_plain(spelled) && folder_name_is_plain(real) &&
            !holds(unless_within, real) && !strvec_contains(&folders->spelled, spelled))
            folders_add(folders, spelled, real);
    }
}

/* A translation may add a map that the command line does not spell out. */
static struct strvec words_with_maps(const struct call *call)
{
    struct strvec words = strvec_copy(&call->request.key_words);
    const struct intent *intent = call->backend.intent;
    const char *map = intent == NULL ? NULL : intent_value(intent, "debug-folder");
    if (map != NULL)
        strvec_push(&words, text_format(DEBUG_MAP "%s", map));
    return words;
}

static bool choose_folders(const struct call *call, struct folders *folders)
{
    const struct strvec words = words_with_maps(call);
    const struct prefix_maps maps = find_prefix_maps(&words);
    const struct folders mapped = mapped_folders(&maps);
    struct folders toolkit = {0};
    struct folders working = {0};
    const struct folders named = folders_of_arguments(call);
    struct folders whole = {0}; /* those that move with all that is in them */
    folders_add_if_movable(&toolkit, folders_toolkit(call));
    folders_add_if_movable(&working, path_spelled_cwd());
    add_plain(&whole, &call->request.paths.renaming.from, &(struct folders){0});
    add_plain(&whole, &mapped, &(struct folders){0});
    *folders = (struct folders){strvec_copy(&whole.spelled), strvec_copy(&whole.real)};
    const size_t first_unmapped = whole.real.count;
    add_plain(folders, &toolkit, &whole);
    add_plain(&whole, &toolkit, &(struct folders){0});
    add_plain(folders, &working, &whole);
    add_plain(folders, &named, &whole);
    for (size_t i = first_unmapped; i < folders->real.count; i++)
        if (is_half_mapped(&maps, folders->spelled.items[i]) ||
            is_half_mapped(&maps, folders->real.items[i]))
            return false;
    return folders->real.count <= MAX_FOLDERS;
}

/* A compiler drops a folder that it has been given under another name. Of a system header's two
 * names, gcc writes the shorter into dependency files. */
static void put_relations(struct strvec *fields, const struct call *call,
                          const struct folders *folders)
{
    const struct request *request = &call->request;
    struct strvec reals = strvec_copy(&folders->real);
    for (size_t i = 0; i < request->named_paths.count && i < MAX_FOLDERS; i++) {
        const char *real = path_real(request->named_paths.items[i]);
        /* An output is missing only until the compile, and must count the same after it. */
        strvec_push(&reals, real == NULL ? text_format("%zu", i) : real);
    }
    for (size_t i = 0; i < reals.count; i++)
        strvec_push(fields, text_format("%zu", strvec_find(&reals, reals.items[i])));
    for (size_t i = 0; i < folders->real.count && request->dependency_files.count > 0; i++)
        if (folders->spelled.items[i][0] == '/')
            strvec_push(fields, text_format("%d", (int)strlen(folders->spelled.items[i]) -
                                                      (int)strlen(folders->real.items[i])));
}

static struct strvec texts_of_call(const struct call *call)
{
    const struct request *request = &call->request;
    const char *source = path_real(request->sources.items[0]);
    struct strvec texts =
        STRVEC(request->dialect->name, call->backend.path, facts_value(call, FACT_WORKING_FOLDER),
               source == NULL ? "" : source,
               path_map_shares_checkouts(&request->paths) ? "relocated" : "as typed");
    strvec_extend(&texts, &call->backend.key_words);
    const struct strvec settings = tools_settings(&(struct strvec){0}, VARIABLES_OF_ALL);
    /* A result that shows it observes it. */
    for (size_t i = 0; i < settings.count; i++)
        if (!text_starts(settings.items[i], SOURCE_DATE_VARIABLE "="))
            strvec_push(&texts, settings.items[i]);
    return texts;
}

bool portable_call_make(const struct call *call, struct portable_call *portable)
{
    const struct request *request = &call->request;
    if (!call->config.other_folders || request->sources.count != 1 ||
        request->has_nameless_source || !choose_folders(call, &portable->folders))
        return false;
    struct move numbering = {.from = portable->folders};
    for (size_t i = 0; i < portable->folders.real.count; i++) {
        const char *number = text_format("\001%zu\001", i);
        folders_add(&numbering.to, number, number);
    }
    struct strvec fields = texts_of_call(call);
    for (size_t i = 0; i < fields.count; i++)
        fields.items[i] = move_text(&numbering, fields.items[i], MOVE_ABSOLUTE);
    for (size_t i = 0, paths = 0; i < request->key_words.count; i++) {
        const char *word = request->key_words.items[i];
        const bool is_path =
            paths < request->path_words.count && word == request->path_words.items[paths];
        paths += is_path;
        strvec_push(&fields, move_text(&numbering, word, is_path ? MOVE_ALL : MOVE_ABSOLUTE));
    }
    put_relations(&fields, call, &portable->folders);
    portable->text = strvec_shell_quote(&fields);
    return true;
}
