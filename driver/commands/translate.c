/* cudacc translate: the commands that a command line comes to on a backend, as a shell script. */
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "toolchains/translation.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct translated {
    struct plan plan;
    struct strvec approximated;
    struct strvec ignored;
};

/* A kind of compiler need not be installed to be translated for. */
static const char *choose(struct request *request, const struct backend_query *query,
                          struct backend *backend)
{
    const struct toolchain *kind = toolchain_named(query->backend);
    if (kind == NULL || kind->find(query, false).count > 0)
        return backend_choose(request, query, backend);
    *backend = (struct backend){.toolchain = kind, .path = kind->program};
    return backend_prepare(request, query, backend);
}

static struct translated translate(const struct request *request, const struct backend *backend)
{
    struct translated result = {.plan = plan_preview()};
    if (backend->intent == NULL) {
        struct step *step = plan_insert(&result.plan, 0, STEP_WHOLE);
        (void)backend_plain_command(request, backend, &step->argv, &step->env);
        return result;
    }
    translation_render(request, backend, &result.plan);
    result.approximated = rendering_approximations(backend->toolchain->renderings, backend->intent);
    if (result.plan.lacks_edits)
        strvec_push(
            &result.approximated,
            "these commands: only cudacc adds nvcc's attributes, alignment and kernel names");
    result.ignored = backend->intent->notes;
    return result;
}

static void print_comments(const char *label, const struct strvec *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        printf("# %s: %s\n", label, text_replace(lines->items[i], "\n", "\n# "));
}

static void print_script(const struct translated *result)
{
    for (size_t i = 0; i < result->plan.count; i++) {
        const struct step *step = &result->plan.steps[i];
        if (step->kind == STEP_BUILTIN)
            printf("# cudacc itself would now %s\n", step->tool);
        else if (step->env.count > 0)
            printf("env %s %s\n", strvec_shell_quote(&step->env), strvec_shell_quote(&step->argv));
        else
            printf("%s\n", strvec_shell_quote(&step->argv));
    }
    print_comments("approximated", &result->approximated);
    print_comments("ignored", &result->ignored);
}

static void print_json(const struct request *request, const struct backend *backend,
                       const struct translated *result)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < result->plan.count; i++) {
        const struct step *step = &result->plan.steps[i];
        json_array_append_new(
            steps, json_pack("{ss so so so}", "kind", step_kind_name(step->kind), "argv",
                             report_json_texts(step->kind == STEP_BUILTIN ? &(struct strvec){0}
                                                                          : &step->argv),
                             "env", report_json_texts(&step->env), "action",
                             report_json_text(step->kind != STEP_BUILTIN ? NULL : step->tool)));
    }
    report_json(json_pack("{ss ss so so so}", "from", request->dialect->name, "to",
                          backend->toolchain->name, "commands", steps, "approximated",
                          report_json_texts(&result->approximated), "ignored",
                          report_json_texts(&result->ignored)));
}

int command_translate(const struct config *config, const struct strvec *args)
{
    bool json = false;
    bool table = false;
    const char *from = NULL;
    struct backend_query query = {
        .backend = config->backend, .cuda_path = config->cuda_path, .cache_dir = config->dir};
    struct request request = {0};
    const struct command_option options[] = {{"--json", &json, NULL},
                                             {"--table", &table, NULL},
                                             {"--from", NULL, &from},
                                             {"--to", NULL, &query.backend},
                                             {0}};
    if (!commands_parse("translate", args, options, SIZE_MAX, &request.args))
        return EXIT_USAGE;
    if (table) {
        (void)fputs(translation_reference(), stdout);
        return EXIT_SUCCESS;
    }
    if (request.args.count == 0)
        return commands_usage_error("translate", "give the command line after --");

    request.dialect = toolchain_for_program(request.args.items[0]);
    if (request.dialect != NULL)
        strvec_remove(&request.args, 0);
    if (from != NULL && (request.dialect = toolchain_for_program(from)) == NULL)
        return commands_usage_error("translate", text_format("'%s' is not a dialect", from));
    if (request.dialect == NULL)
        request.dialect = toolchain_for_arguments(&request.args);
    request.dialect->parse(&request);

    struct backend backend;
    const char *problem =
        request.error != NULL ? request.error : choose(&request, &query, &backend);
    if (problem != NULL) {
        text_notify("%s", problem);
        return EXIT_FAILURE;
    }
    struct translated result = translate(&request, &backend);
    if (json)
        print_json(&request, &backend, &result);
    else
        print_script(&result);
    return EXIT_SUCCESS;
}
