/* cudacc bundle list | show | replay | reduce */
#include "driver/bundle/replay.h"
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIME_LIMIT "10m"

enum {
    EXIT_OTHER_FAILURE = 3,
    LISTED_SUMMARY_LIMIT = 60,
};

static const char *printable(const char *text)
{
    return text == NULL ? "-" : text_printable(text);
}

static const char *field(const json_t *metadata, const char *section, const char *key)
{
    return printable(bundle_text(metadata, section, key));
}

/* A path, a part of a name in the bundle folder, or nothing for the newest. NULL once reported. */
static const char *find_bundle(const struct config *config, const struct strvec *operands)
{
    const char *wanted = operands->count == 0 ? NULL : operands->items[0];
    if (wanted != NULL && (file_exists(wanted) || strchr(wanted, '/') != NULL))
        return wanted;
    struct strvec matches = {0};
    const char *folder = config->bundle_dir == NULL ? "" : config->bundle_dir;
    const struct bundle_listing listing = bundle_list(folder);
    for (size_t i = 0; i < listing.count; i++)
        if (wanted == NULL ? i == 0 : strstr(path_base(listing.files[i].path), wanted) != NULL)
            strvec_push(&matches, listing.files[i].path);
    if (matches.count == 1)
        return matches.items[0];
    if (wanted == NULL)
        text_notify("there are no bundles in %s", folder);
    else if (matches.count == 0)
        text_notify("'%s' is neither a file nor the name of a bundle in %s", wanted, folder);
    else
        text_notify("'%s' is in the names of %zu bundles; see 'cudacc bundle list'", wanted,
                    matches.count);
    return NULL;
}

static bool report_problem(const char *path, const char *problem)
{
    if (problem != NULL)
        text_notify("%s: %s", path, printable(problem));
    return problem != NULL;
}

static const char *outcome_of(const json_t *metadata)
{
    return json_is_true(json_object_get(metadata, "rescued"))
               ? text_format("rescued with %s", field(metadata, NULL, "rescue"))
               : "not rescued";
}

static const char *compiler_of(const json_t *metadata)
{
    return text_format("%s %s", field(metadata, "compiler", "name"),
                       field(metadata, "compiler", "version"));
}

static json_t *listed_json(const struct bundle_file *file, const json_t *metadata)
{
    static const char *const keys[] = {"name",   "created",  "rescued",
                                       "rescue", "compiler", "failure"};
    json_t *item = json_pack("{s:o, s:I}", "path", report_json_text(file->path), "bytes",
                             (json_int_t)file->size);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(item, keys[i], json_object_get(metadata, keys[i]));
    return item;
}

static int list(const struct config *config, const struct strvec *args)
{
    bool as_json = false;
    const struct command_option options[] = {{"--json", &as_json, NULL}, {NULL, NULL, NULL}};
    if (!commands_parse("bundle", args, options, 0, NULL))
        return EXIT_USAGE;
    const char *folder = config->bundle_dir == NULL ? "" : config->bundle_dir;
    const struct bundle_listing listing = bundle_list(folder);
    json_t *bundles = json_array();
    struct report_table table = {.alignments = "llrlll"};
    REPORT_ROW(&table, "BUNDLE", "CREATED", "SIZE", "COMPILER", "OUTCOME", "FAILURE");
    for (size_t i = 0; i < listing.count; i++) {
        const struct bundle_file *file = &listing.files[i];
        json_t *metadata = NULL;
        if (report_problem(file->path, bundle_read_metadata(file->path, &metadata)))
            continue;
        json_array_append_new(bundles, listed_json(file, metadata));
        REPORT_ROW(
            &table, printable(path_base(file->path)), field(metadata, NULL, "created"),
            units_size(file->size), compiler_of(metadata), outcome_of(metadata),
            text_format("%.*s", LISTED_SUMMARY_LIMIT, field(metadata, "failure", "summary")));
        json_decref(metadata);
    }
    if (as_json)
        report_json(json_pack("{s:o, s:O}", "folder", report_json_text(config->bundle_dir),
                              "bundles", bundles));
    else if (json_array_size(bundles) == 0)
        printf("There are no bundles in %s.\n", folder);
    else
        report_print_table(&table, "");
    json_decref(bundles);
    return EXIT_SUCCESS;
}

static void print_metadata(const char *path, const json_t *metadata)
{
    const struct strvec command = bundle_texts(metadata, "call", "arguments");
    const struct strvec notes = bundle_texts(metadata, NULL, "notes");
    const char *arch = bundle_text(metadata, "failure", "arch");
    struct report_table table = {.alignments = "ll"};
    REPORT_ROW(&table, "Bundle", text_format("%s (contains source)", printable(path)));
    REPORT_ROW(&table, "Created", field(metadata, NULL, "created"));
    REPORT_ROW(&table, "Compiler",
               text_format("%s (%s)", compiler_of(metadata), field(metadata, "compiler", "path")));
    REPORT_ROW(&table, "Command",
               text_format("%s %s", field(metadata, "call", "dialect"),
                           printable(strvec_shell_quote(&command))));
    REPORT_ROW(&table, "Step",
               text_format("%s%s%s", field(metadata, "failure", "tool"),
                           arch == NULL ? "" : " for ", arch == NULL ? "" : printable(arch)));
    REPORT_ROW(&table, "Fault", field(metadata, "failure", "kind"));
    REPORT_ROW(&table, "Message", field(metadata, "failure", "summary"));
    REPORT_ROW(&table, "Outcome", outcome_of(metadata));
    const json_t *attempts = json_object_get(metadata, "attempts");
    for (size_t i = 1; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        const char *change = bundle_text(attempt, NULL, "change");
        REPORT_ROW(&table, i == 1 ? "Tried" : "",
                   text_format("%s: %s with %s",
                               json_integer_value(json_object_get(attempt, "status")) == 0
                                   ? "works"
                                   : "fails",
                               field(attempt, NULL, "step"),
                               change == NULL ? "its own flags" : printable(change)));
    }
    for (size_t i = 0; i < notes.count; i++)
        REPORT_ROW(&table, i == 0 ? "Notes" : "", printable(notes.items[i]));
    report_print_table(&table, "");
}

static int show(const struct config *config, const struct strvec *args)
{
    bool as_json = false;
    const struct command_option options[] = {{"--json", &as_json, NULL}, {NULL, NULL, NULL}};
    struct strvec operands = {0};
    json_t *metadata = NULL;
    if (!commands_parse("bundle", args, options, 1, &operands))
        return EXIT_USAGE;
    const char *path = find_bundle(config, &operands);
    if (path == NULL || report_problem(path, bundle_read_metadata(path, &metadata)))
        return EXIT_USAGE;
    if (as_json) {
        json_object_set_new(metadata, "path", report_json_text(path));
        report_json(metadata);
    } else {
        print_metadata(path, metadata);
        json_decref(metadata);
    }
    return EXIT_SUCCESS;
}

static void close_bundle(struct open_bundle *bundle)
{
    json_decref(bundle->metadata);
    if (bundle->scratch != NULL)
        file_remove_tree(bundle->scratch);
}

/* False once it has said why. */
static bool open_bundle(const struct config *config, const char *path, struct open_bundle *bundle)
{
    process_catch_signals();
    *bundle = (struct open_bundle){.rules = fallback_rules_load(config->fallback_rules)};
    if (path == NULL || report_problem(path, bundle_read_metadata(path, &bundle->metadata)))
        return false;
    for (size_t i = 0; i < bundle->rules.problems.count; i++)
        text_notify("%s", bundle->rules.problems.items[i]);
    const char *problem = NULL;
    bundle->scratch = scratch_folder_create();
    if (bundle->scratch == NULL) {
        problem = text_format("no temporary folder: %s", strerror(errno));
    } else if (file_is_folder(path)) {
        bundle->folder = path_join(path_cwd(), path);
    } else {
        bundle->folder = path_join(bundle->scratch, "bundle");
        problem = bundle_unpack(path, bundle->folder);
    }
    if (report_problem(path, problem))
        close_bundle(bundle);
    return problem == NULL;
}

static int report_replay(const struct replay_result *result, const char *compiler, bool as_json)
{
    static const struct {
        const char *name;
        const char *words;
        int status;
    } verdicts[] = {
        [REPLAY_COMPILES] = {"compiles", "compiles it: the failure is gone", EXIT_SUCCESS},
        [REPLAY_SAME_FAILURE] = {"same-failure", "fails in the same way", REPLAY_SAME_FAILURE},
        [REPLAY_OTHER_FAILURE] = {"other-failure", "fails in another way", EXIT_OTHER_FAILURE},
    };
    if (as_json) {
        report_json(json_pack(
            "{s:s, s:o, s:o, s:i, s:o, s:o}", "result", verdicts[result->verdict].name, "compiler",
            report_json_text(compiler), "from", report_json_text(result->from), "status",
            result->status, "summary", report_json_text(result->summary), "output",
            report_json_text(result->output)));
    } else {
        (void)fputs(result->output, stderr);
        printf("%s %s%s%s\n", printable(compiler), verdicts[result->verdict].words,
               result->summary == NULL ? "" : ": ",
               result->summary == NULL ? "" : printable(result->summary));
    }
    return verdicts[result->verdict].status;
}

static int replay(const struct config *config, const struct strvec *args)
{
    bool as_json = false;
    struct replay_options how = {0};
    const struct command_option options[] = {{"--json", &as_json, NULL},
                                             {"--with", NULL, &how.compiler},
                                             {"--from", NULL, &how.from},
                                             {"--source", NULL, &how.source},
                                             {NULL, NULL, NULL}};
    struct strvec operands = {0};
    struct open_bundle bundle;
    if (!commands_parse("bundle", args, options, 1, &operands))
        return EXIT_USAGE;
    if (how.source != NULL && !file_exists(how.source))
        return commands_usage_error("bundle", text_format("there is no file %s", how.source));
    const char *path = find_bundle(config, &operands);
    if (!open_bundle(config, path, &bundle))
        return EXIT_USAGE;
    const struct replay_result result = replay_run(&bundle, &how);
    const char *compiler = how.compiler != NULL ? how.compiler : compiler_of(bundle.metadata);
    close_bundle(&bundle);
    process_raise_interruption();
    if (result.verdict != REPLAY_IMPOSSIBLE)
        return report_replay(&result, compiler, as_json);
    (void)fputs(result.output, stderr);
    (void)report_problem(path, text_format("cannot replay it: %s", result.summary));
    return EXIT_USAGE;
}

static void report_reduction(const struct reduction *reduction, const char *path,
                             const char *output, bool as_json)
{
    if (as_json) {
        report_json(json_pack("{s:o, s:I, s:I, s:o}", "output", report_json_text(output),
                              "original_lines", (json_int_t)reduction->original_lines, "lines",
                              (json_int_t)reduction->lines, "stopped",
                              report_json_text(reduction->stopped)));
        return;
    }
    printf("Reduced from %zu lines to %zu, in %s.\n", reduction->original_lines, reduction->lines,
           output);
    if (reduction->stopped != NULL)
        printf("It may shrink further: %s.\n", reduction->stopped);
    printf("To compile it: cudacc bundle replay %s --source %s\n", text_shell_quote(path),
           text_shell_quote(output));
}

/* Named after the bundle's own file, since the metadata could name any place. */
static const char *default_output(const char *path, const json_t *metadata)
{
    const char *name = path_base(path_real(path));
    const char *file = bundle_text(metadata, "replay", "preprocessed_file");
    if (text_ends(name, BUNDLE_SUFFIX))
        name = text_slice(name, strlen(name) - strlen(BUNDLE_SUFFIX));
    return text_format("%s-reduced%s", name, file == NULL ? "" : printable(path_suffix(file)));
}

static int reduce(const struct config *config, const struct strvec *args)
{
    bool as_json = false;
    const char *compiler = NULL;
    const char *output = NULL;
    const char *limit = DEFAULT_TIME_LIMIT;
    const struct command_option options[] = {
        {"--json", &as_json, NULL}, {"--with", NULL, &compiler},    {"--output", NULL, &output},
        {"-o", NULL, &output},      {"--time-limit", NULL, &limit}, {NULL, NULL, NULL}};
    struct strvec operands = {0};
    struct open_bundle bundle;
    double seconds = 0;
    if (!commands_parse("bundle", args, options, 1, &operands))
        return EXIT_USAGE;
    if (!units_parse_seconds(limit, &seconds) || seconds <= 0)
        return commands_usage_error("bundle", "--time-limit takes a duration such as 90s or 10m");
    if (output != NULL && (!file_is_folder(path_folder(output)) || file_is_folder(output)))
        return commands_usage_error("bundle", text_format("%s cannot be written", output));
    if (compiler != NULL && strchr(compiler, '/') != NULL)
        compiler = path_join(path_cwd(), compiler);
    const char *path = find_bundle(config, &operands);
    if (!open_bundle(config, path, &bundle))
        return EXIT_USAGE;
    if (output == NULL)
        output = default_output(path, bundle.metadata);

    struct reduction reduction = {0};
    const char *problem = reduce_bundle(&bundle, compiler, seconds, &reduction);
    close_bundle(&bundle);
    if (problem != NULL) {
        (void)report_problem(path, text_format("cannot reduce it: %s", problem));
    } else if (atomic_file_write(output, reduction.text.data, reduction.text.size, 0600)) {
        report_reduction(&reduction, path, output, as_json);
    } else {
        problem = strerror(errno);
        (void)report_problem(output, problem);
        (void)fputs(buffer_text(&reduction.text), stdout);
    }
    (void)fflush(stdout);
    process_raise_interruption();
    return problem == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_bundle(const struct config *config, const struct strvec *args)
{
    static const struct {
        const char *name;
        int (*run)(const struct config *config, const struct strvec *args);
    } verbs[] = {{"list", list}, {"show", show}, {"replay", replay}, {"reduce", reduce}};
    if (args->count == 0 || args->items[0][0] == '-')
        return list(config, args);
    struct strvec rest = strvec_copy(args);
    struct strvec names = {0};
    strvec_remove(&rest, 0);
    if (rest.count == 1 && text_equal(rest.items[0], "--help")) {
        rest.items[0] = "bundle";
        return command_help(config, &rest);
    }
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (text_equal(args->items[0], verbs[i].name))
            return verbs[i].run(config, &rest);
        strvec_push(&names, verbs[i].name);
    }
    return commands_usage_error("bundle", text_format("unknown action '%s'%s", args->items[0],
                                                      suggest_clause(args->items[0], &names)));
}
