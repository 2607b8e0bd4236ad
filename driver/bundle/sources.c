/* Mirrors the call's own files under sources/, each at its absolute path, so that the command runs
 * there as it did here. Headers are found by reading #include lines, whatever conditions guard
 * them: that takes in too many, but needs no working preprocessor. */
#include "driver/bundle/incident.h"

#include "driver/bundle/format.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/path.h"
#include "support/wire.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCANNED_FILE_LIMIT ((size_t)64 << 20)

struct mirror {
    struct draft *draft;
    struct strvec include_folders; /* other than the compiler's own */
    struct strvec library_folders;
    struct strvec unscanned;
    struct strset copied;
    struct strvec paths; /* in arguments */
    struct strvec names; /* that stand for them */
};

/* The absolute path with "." and ".." worked out. The folders on the way are made in the mirror,
 * since the path as it was written must lead somewhere too. */
static const char *settle_path(const struct mirror *mirror, const char *path, bool is_folder)
{
    const char *root = path_join(mirror->draft->folder, BUNDLE_FROM_SOURCES);
    const struct strvec parts = strvec_split(path_join(path_cwd(), path), "/");
    struct strvec kept = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..") && kept.count > 0) {
            (void)file_make_folders(path_join(root, strvec_join(&kept, "/")), 0700);
            strvec_remove(&kept, kept.count - 1);
        } else if (!text_equal(parts.items[i], "..") && !text_equal(parts.items[i], ".")) {
            strvec_push(&kept, parts.items[i]);
        }
    }
    if (is_folder)
        (void)file_make_folders(path_join(root, strvec_join(&kept, "/")), 0700);
    return text_format("/%s", strvec_join(&kept, "/"));
}

/* How the mirror of the working folder reaches the mirror of `path`. */
static const char *mirrored_name(const struct mirror *mirror, const char *path, bool is_folder)
{
    const char *settled = settle_path(mirror, path, is_folder);
    if (path[0] != '/')
        return path;
    const char *relative = path_relative(settled, path_cwd());
    return relative[0] == '-' || relative[0] == '@' ? path_join(".", relative) : relative;
}

static bool add_file(struct mirror *mirror, const char *path, bool is_source)
{
    struct stat status;
    struct digest digest;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const char *settled = settle_path(mirror, path, false);
    if (mirror->copied.count >= BUNDLE_MAX_ENTRIES || !strset_add(&mirror->copied, settled) ||
        !hash_file(path, &digest))
        return true;
    wire_put_bytes(&mirror->draft->fingerprint, digest.bytes, sizeof digest.bytes);
    draft_copy(mirror->draft, path, text_format(BUNDLE_FROM_SOURCES "%s", settled));
    if (is_source)
        strvec_push(&mirror->unscanned, path);
    return true;
}

/* Takes every candidate, which serves #include_next as well. */
static bool add_header(struct mirror *mirror, const char *first_folder, const char *name)
{
    const bool found = add_file(mirror, path_join(first_folder, name), true);
    for (size_t i = 0; i < mirror->include_folders.count; i++)
        (void)add_file(mirror, path_join(mirror->include_folders.items[i], name), true);
    return found;
}

static void scan_file(struct mirror *mirror, const char *path)
{
    struct buffer text = {0};
    if (!file_read(path, SCANNED_FILE_LIMIT, &text))
        return;
    for (const char *next = strchr(buffer_text(&text), '#'); next != NULL;
         next = strchr(next + 1, '#')) {
        const char *rest = text_after(next + 1 + strspn(next + 1, " \t"), "include");
        if (rest == NULL)
            continue;
        rest += text_starts(rest, "_next") ? strlen("_next") : 0;
        rest += strspn(rest, " \t");
        if (*rest != '"' && *rest != '<')
            continue;
        const char *name = text_slice(rest + 1, strcspn(rest + 1, "\">\n"));
        if (add_header(mirror, path_folder(path), name) && name[0] == '/')
            strvec_push_unique(&mirror->draft->notes,
                               text_format("%s is included by its absolute path, which the copy in "
                                           "sources/ does not replace.",
                                           name));
    }
}

static struct strvec mirror_folders(const struct mirror *mirror, const struct strvec *folders,
                                    struct strvec *searched)
{
    struct strvec names = {0};
    for (size_t i = 0; i < folders->count; i++) {
        const char *folder = folders->items[i];
        if (reproducer_is_installed_folder(folder)) {
            strvec_push(&names, path_join(path_cwd(), folder));
        } else {
            strvec_push(&names, mirrored_name(mirror, folder, true));
            strvec_push_unique(searched, folder);
        }
    }
    return names;
}

/* The argument's words within the mirror. */
static struct strvec mirror_argument(struct mirror *mirror, const struct argument *argument)
{
    struct strvec values = {0};
    switch (argument_role(argument)) {
    case ROLE_DROPPED:
        return values;
    case ROLE_INCLUDE_FOLDER:
        values = mirror_folders(mirror, &argument->values, &mirror->include_folders);
        break;
    case ROLE_LIBRARY_FOLDER:
        values = mirror_folders(mirror, &argument->values, &mirror->library_folders);
        break;
    case ROLE_INPUT:
    case ROLE_FORCED_INCLUDE:
        for (size_t i = 0; i < argument->values.count; i++)
            strvec_push(&values, mirrored_name(mirror, argument->values.items[i], false));
        break;
    default:
        return argument->words;
    }
    strvec_extend(&mirror->paths, &argument->values);
    strvec_extend(&mirror->names, &values);
    return draft_respell(argument, &values);
}

static void add_named_files(struct mirror *mirror, const struct argument *argument)
{
    const struct strvec *sources = &mirror->draft->given.request.sources;
    for (size_t i = 0; i < argument->values.count; i++) {
        const char *value = argument->values.items[i];
        if (argument_role(argument) == ROLE_INPUT)
            (void)add_file(mirror, value, strvec_contains(sources, value));
        if (argument_role(argument) == ROLE_FORCED_INCLUDE)
            (void)add_header(mirror, ".", value);
        for (size_t j = 0;
             argument_role(argument) == ROLE_LIBRARY && j < mirror->library_folders.count; j++)
            (void)add_file(
                mirror, text_format("%s/lib%s.a", mirror->library_folders.items[j], value), false);
    }
}

static void mirror_variables(struct mirror *mirror, struct strvec *env)
{
    for (const char *const *name = reproducer_include_variables; *name != NULL; name++) {
        const struct strvec folders = path_list(getenv(*name));
        const struct strvec names = mirror_folders(mirror, &folders, &mirror->include_folders);
        if (names.count > 0)
            strvec_push(env, text_format("%s=%s", *name, strvec_join(&names, ":")));
    }
}

/* A header that a macro names is known only from the preprocessor's line markers. */
static void add_hinted_files(struct mirror *mirror, const struct strvec *hints)
{
    const struct strvec *sources = &mirror->draft->given.request.sources;
    struct strvec folders = strvec_copy(&mirror->include_folders);
    for (size_t i = 0; i < sources->count; i++)
        strvec_push(&folders, path_folder(sources->items[i]));
    for (size_t i = 0; i < hints->count; i++) {
        const char *hint = hints->items[i];
        bool is_own = hint[0] != '/';
        for (size_t j = 0; j < folders.count && !is_own; j++)
            is_own = folders.items[j][0] == '/' && text_starts(hint, folders.items[j]);
        if (is_own)
            (void)add_file(mirror, hint, true);
    }
}

static struct strvec mirror_command_line(struct mirror *mirror, const struct command_line *line)
{
    struct strvec args = {0};
    for (size_t i = 0; i < line->count; i++) {
        const struct strvec words = mirror_argument(mirror, &line->arguments[i]);
        strvec_extend(&args, &words);
    }
    return args;
}

/* A translation's commands are for several tools, so paths are known in them by their values. */
static const char *rename_word(const struct mirror *mirror, const char *word)
{
    for (size_t i = 0; i < mirror->paths.count; i++) {
        const char *path = mirror->paths.items[i];
        if (!text_ends(word, path))
            continue;
        const char *flag = text_slice(word, strlen(word) - strlen(path));
        if (flag[0] == '\0' || (flag[0] == '-' && strlen(flag) == 2))
            return text_format("%s%s", flag, mirror->names.items[i]);
    }
    return word;
}

static void mirror_translation(struct mirror *mirror, const char *compiler)
{
    struct draft *draft = mirror->draft;
    const struct strvec *outputs = &draft->given.request.outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        strvec_push(&mirror->paths, outputs->items[i]);
        strvec_push(&mirror->names, text_format("output%zu%s", i, path_suffix(outputs->items[i])));
    }
    for (size_t i = 0; i < draft->translation.count; i++) {
        const struct step *command = &draft->translation.steps[i];
        if (command->kind == STEP_BUILTIN) {
            strvec_push_unique(&draft->notes, "One step of the translation is cudacc's own, so "
                                              "starting from sources may fail in another way.");
            continue;
        }
        struct strvec args = {0};
        for (size_t j = 1; j < command->argv.count; j++)
            strvec_push(&args, rename_word(mirror, command->argv.items[j]));
        const char *program = command->argv.items[0];
        recipe_add(&draft->sources, text_equal(program, compiler) ? NULL : program, &args);
    }
}

void draft_gather_sources(struct draft *draft, const char *compiler, const struct strvec *hints)
{
    struct mirror mirror = {.draft = draft};
    const struct strvec given = mirror_command_line(&mirror, &draft->given);
    draft->as_given.folder = text_format(BUNDLE_FROM_SOURCES "%s", settle_path(&mirror, ".", true));
    recipe_add(&draft->as_given, NULL, &given);
    mirror_variables(&mirror, &draft->as_given.env);

    draft->sources.folder = draft->as_given.folder;
    draft->sources.env = strvec_copy(&draft->translated.env);
    strvec_extend(&draft->sources.env, &draft->as_given.env);
    if (draft->translation.count > 0) {
        mirror_translation(&mirror, compiler);
    } else {
        const struct strvec args = mirror_command_line(&mirror, &draft->translated);
        recipe_add(&draft->sources, NULL, &args);
    }
    for (size_t i = 0; i < draft->given.count; i++)
        add_named_files(&mirror, &draft->given.arguments[i]);
    for (size_t i = 0; i < draft->translated.count; i++)
        add_named_files(&mirror, &draft->translated.arguments[i]);
    add_hinted_files(&mirror, hints);
    for (size_t i = 0; i < mirror.unscanned.count; i++)
        scan_file(&mirror, mirror.unscanned.items[i]);
}
