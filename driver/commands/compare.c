/* cudacc compare: the kernels that one command gives on two compilers. */
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/compare/pairs.h"
#include "support/file.h"
#include "toolchains/reproducer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As for diff. */
#define EXIT_DIFFERENT 1
#define EXIT_TROUBLE 2

#define LONGEST_NAME 200

static const char *const resource_fields[KERNEL_RESOURCE_COUNT] = {
    [RESOURCE_REGISTERS] = "registers",
    [RESOURCE_STACK] = "stack",
    [RESOURCE_SPILL_STORES] = "spill_stores",
    [RESOURCE_SPILL_LOADS] = "spill_loads",
    [RESOURCE_SHARED] = "shared",
};

static uint64_t microseconds(double seconds)
{
    return (uint64_t)(seconds * 1e6);
}

static json_t *side_json(const struct pair *pair, size_t side)
{
    const struct kernel *kernel = pair->sides[side];
    if (kernel == NULL)
        return json_null();
    json_t *json = json_pack("{so so}", "symbol", report_json_text(kernel->symbol), "directives",
                             report_json_texts(&pair->directives[side]));
    for (size_t i = 0; i < KERNEL_RESOURCE_COUNT; i++)
        json_object_set_new(json, resource_fields[i],
                            kernel->has_resources ? json_integer((json_int_t)kernel->resources[i])
                                                  : json_null());
    return json;
}

static void print_json(const struct build *builds, const struct pairs *pairs)
{
    json_t *backends = json_array();
    json_t *kernels = json_array();
    for (const struct build *build = builds; build < builds + COMPARED_BUILDS; build++)
        json_array_append_new(
            backends,
            json_pack("{so so so so}", "name", report_json_text(backend_title(&build->backend)),
                      "path", report_json_text(build->backend.path), "seconds",
                      report_json_seconds(microseconds(build->seconds)), "cpu_seconds",
                      report_json_seconds(microseconds(build->cpu_seconds))));
    for (size_t i = 0; i < pairs->count; i++) {
        const struct pair *pair = &pairs->items[i];
        json_array_append_new(kernels, json_pack("{so so so so s[oo]}", "name",
                                                 report_json_text(pair->any->name), "source",
                                                 report_json_text(pair->any->source), "arch",
                                                 report_json_text(pair->any->arch), "difference",
                                                 report_json_text(pair->difference), "builds",
                                                 side_json(pair, 0), side_json(pair, 1)));
    }
    report_json(json_pack("{so so sI}", "backends", backends, "kernels", kernels, "differences",
                          (json_int_t)pairs->differences));
}

static void print_pair(const struct build *builds, const struct pair *pair)
{
    const char *name = pair->any->name;
    printf("%s (%s, %s)%s\n",
           report_styled(STYLE_HEADING, strlen(name) > LONGEST_NAME
                                            ? text_format("%.*s...", LONGEST_NAME, name)
                                            : name),
           pair->any->source, pair->any->arch,
           pair->difference == NULL ? "" : report_styled(STYLE_BAD, ": differs"));
    struct report_table table = {.alignments = "lrrrrrl"};
    REPORT_HEADINGS(&table, "", "Registers", "Stack", "Spill stores", "Spill loads", "Shared",
                    "Directives");
    for (size_t side = 0; side < COMPARED_BUILDS; side++) {
        const struct kernel *kernel = pair->sides[side];
        struct strvec cells = STRVEC(backend_title(&builds[side].backend));
        for (size_t i = 0; i < KERNEL_RESOURCE_COUNT; i++)
            strvec_push(&cells, kernel != NULL && kernel->has_resources
                                    ? report_number(kernel->resources[i])
                                    : "-");
        strvec_push(&cells, kernel == NULL ? report_styled(STYLE_BAD, "the kernel is missing")
                                           : strvec_join(&pair->directives[side], " "));
        report_row(&table, cells.items);
    }
    report_print_table(&table, "  ");
    putchar('\n');
}

static void print_text(const struct build *builds, const struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        print_pair(builds, &pairs->items[i]);
    struct report_table table = {.alignments = "lrrr"};
    REPORT_HEADINGS(&table, "", "Kernels", "Time", "Processor time");
    for (const struct build *build = builds; build < builds + COMPARED_BUILDS; build++)
        REPORT_ROW(&table, backend_title(&build->backend), report_number(build->count),
                   report_duration(microseconds(build->seconds)),
                   report_duration(microseconds(build->cpu_seconds)));
    report_print_table(&table, "");
    printf("\nKernels that are missing, or differ in their directives: %zu of %zu\n",
           pairs->differences, pairs->count);
}

/* No compiler has options of these names, so they may stand anywhere before "--". */
static struct strvec take_own_words(const struct strvec *args, struct strvec *command)
{
    struct strvec own = {0};
    size_t i = 0;
    for (; i < args->count && !text_equal(args->items[i], "--"); i++) {
        const bool is_own =
            text_matches_any(args->items[i], TEXTS("--json", "--with", "--with=*")) ||
            (i > 0 && text_equal(args->items[i - 1], "--with"));
        strvec_push(is_own ? &own : command, args->items[i]);
    }
    if (i < args->count)
        strvec_push_all(command, args->items + i + 1);
    return own;
}

/* Reads the command, and asks for the compiler that it names or was written for. */
static const char *understand(struct call *call)
{
    struct request *request = &call->request;
    const char *first = request->args.count == 0 ? "" : request->args.items[0];
    if (first[0] != '-' && (!file_exists(first) || file_is_executable(first)))
        request->dialect = toolchain_for_program(first);
    if (request->dialect != NULL)
        strvec_remove(&request->args, 0);
    call->query.backend = request->dialect == NULL ? NULL : first;
    if (request->dialect == NULL)
        request->dialect = toolchain_for_arguments(&request->args);
    if (request->dialect->comparison_flags == NULL)
        return text_format("%s is not a compiler to compare", first);
    if (call->query.backend == NULL)
        call->query.backend =
            request->dialect->dry_run_flag == NULL ? nvcc_toolchain.name : request->dialect->name;
    request->dialect->parse(request);
    /* Their flags are now among the arguments. */
    for (const char *const *name = reproducer_flag_variables; *name != NULL; name++)
        if (request->dialect == &nvcc_toolchain)
            unsetenv(*name);
    if (request->error != NULL)
        return request->error;
    return request->sources.count == 0 ? "give a command that compiles a source" : NULL;
}

static const char *default_rival(const struct config *config, const struct backend *first)
{
    const struct toolchain *set = toolchain_for_program(config->backend);
    if (set != NULL && set != first->toolchain)
        return config->backend;
    return (first->toolchain == &nvcc_toolchain ? &clang_toolchain : &nvcc_toolchain)->name;
}

static bool build_both(struct call *call, const char *rival, struct build *builds)
{
    for (size_t i = 0; i < COMPARED_BUILDS; i++) {
        report_progress(text_format("Compiling with %s", call->query.backend));
        builds[i] = build_kernels(call);
        report_progress(NULL);
        if (builds[i].error != NULL) {
            (void)fputs(builds[i].error, stderr);
            text_notify("cannot compare the command on %s", call->query.backend);
            return false;
        }
        const struct backend *backend = &builds[i].backend;
        const struct toolkit *toolkit =
            backend->toolkit != NULL ? backend->toolkit : toolkit_of_program(backend->path);
        call->query.cuda_path = toolkit != NULL ? toolkit->root : call->query.cuda_path;
        call->query.backend = rival != NULL ? rival : default_rival(&call->config, backend);
    }
    return true;
}

int command_compare(const struct config *config, const struct strvec *args)
{
    bool json = false;
    const char *rival = NULL;
    struct call call = {.config = *config,
                        .query = {.cuda_path = config->cuda_path, .cache_dir = config->dir}};
    const struct command_option options[] = {
        {"--json", &json, NULL}, {"--with", NULL, &rival}, {0}};
    const struct strvec own = take_own_words(args, &call.request.args);
    if (!commands_parse("compare", &own, options, 0, NULL))
        return EXIT_USAGE;
    const char *mistake = understand(&call);
    if (mistake != NULL)
        return commands_usage_error("compare", mistake);
    call.config.distribute = NULL;
    process_catch_signals();
    call.scratch = scratch_folder_create();
    if (call.scratch == NULL) {
        text_notify("cannot make a temporary folder: %s", strerror(errno));
        return EXIT_TROUBLE;
    }
    struct build builds[COMPARED_BUILDS];
    const bool has_both = build_both(&call, rival, builds);
    file_remove_tree(call.scratch);
    process_raise_interruption();
    if (!has_both)
        return EXIT_TROUBLE;
    const struct pairs pairs = pairs_match(builds);
    (json ? print_json : print_text)(builds, &pairs);
    return pairs.differences > 0 ? EXIT_DIFFERENT : EXIT_SUCCESS;
}
