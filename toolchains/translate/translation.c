#include "toolchains/translation.h"

#include "plan/reasons.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

static bool is_question(const struct intent *intent)
{
    struct strvec questions = STRVEC("version", "help", "list-archs", "list-codes", "ask-host");
    return strvec_contains(&questions, intent_value(intent, "goal"));
}

static bool makes_a_file_a_source(const struct intent *intent)
{
    struct strvec goals = STRVEC("object", "ptx", "cubin", "fatbin", "preprocess");
    return strvec_contains(&goals, intent_value(intent, "goal"));
}

static const char *check_files(const struct intent *intent)
{
    size_t sources = intent_source_count(intent);
    if (makes_a_file_a_source(intent) && sources > 1 && intent_find(intent, "output") != NULL)
        return "one output file was named for several sources";
    if (sources > 0 || intent_is(intent, "goal", "run"))
        return NULL;
    if (makes_a_file_a_source(intent) || intent_is(intent, "goal", "dependencies"))
        return "no source file was given";
    if (intent_find(intent, "object") == NULL && intent_find(intent, "library") == NULL)
        return "no input file was given";
    return NULL;
}

void translation_print_commands(const struct plan *plan, struct buffer *text)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->steps[i].kind != STEP_BUILTIN)
            buffer_format(text, " %s\n", strvec_shell_quote(&plan->steps[i].argv));
}

static void print_steps(const struct request *request, const struct backend *backend,
                        const struct plan *plan, struct buffer *text)
{
    if (request->dialect->print_steps != NULL)
        request->dialect->print_steps(backend, plan, text);
    else
        translation_print_commands(plan, text);
}

static void check_toolkit_version(struct intent *intent, const struct backend *backend)
{
    const struct term *wanted = intent_find(intent, "toolkit-version");
    if (wanted == NULL || backend->toolkit == NULL)
        return;
    struct toolkit_info info = toolkit_info(backend->toolkit, backend->cache_dir);
    const char *version = text_format("%u.%u", info.major, info.minor);
    if (!text_equal(version, wanted->value))
        intent_refuse(intent, wanted->origin,
                      text_format("its toolkit is %s; set CUDACC_CUDA_PATH to the other", version));
}

const char *translation_check(const struct request *request, const struct backend *backend,
                              struct intent *intent)
{
    if (is_question(intent))
        return NULL;
    rendering_check(backend->toolchain->renderings, intent);
    backend->toolchain->check(intent);
    targets_check(intent);
    check_toolkit_version(intent, backend);

    struct buffer message = {0};
    if (intent->refused != NULL)
        buffer_format(&message, "%s cannot take '%s' from %s's command line: %s",
                      backend->toolchain->name, intent->refused, request->dialect->name,
                      intent->why);
    else if (check_files(intent) != NULL)
        buffer_append_text(&message, check_files(intent));

    /* CMake finds the toolkit in what a bad command line prints under -v. */
    struct buffer printed_steps = {0};
    if (message.size > 0 && intent_find(intent, "verbose") != NULL)
        print_steps(request, backend, &(struct plan){0}, &printed_steps);
    if (printed_steps.size > 0)
        buffer_format(&message, "\n%.*s", (int)printed_steps.size - 1, printed_steps.data);
    return message.data;
}

static struct strvec program_to_run(const struct intent *intent)
{
    const char *program = intent_value(intent, "program");
    if (program == NULL)
        program = intent_output(intent, NULL);
    struct strvec argv = STRVEC(path_join(".", program));
    struct strvec arguments = intent_values(intent, "run-argument");
    strvec_extend(&argv, &arguments);
    return argv;
}

void translation_route(struct request *request, const struct backend *backend)
{
    const struct intent *intent = backend->intent;
    bool prints = is_question(intent) || intent_find(intent, "dry-run") != NULL ||
                  intent_is(intent, "goal", "preprocess") || intent_is(intent, "goal", "run");
    if (!prints && request->route > ROUTE_STEPS)
        request->route = ROUTE_STEPS;
    if (prints)
        request_limit_route(request, ROUTE_EXEC, REASON_QUERY);
    if (intent_names_this_machine(intent))
        request_limit_route(request, ROUTE_STEPS, REASON_NATIVE);
    if (!prints && intent_find(intent, "run") != NULL && intent_is(intent, "goal", "link"))
        request->run_after = program_to_run(intent);
}

static const char *list_options(const struct request *request, const struct backend *backend)
{
    const struct option_table *table = request->dialect->options;
    struct buffer text = {0};
    buffer_format(&text, "Usage  : %s [options] <inputfile>\n\ncudacc translates these for %s:\n",
                  request->dialect->program, backend->toolchain->name);
    for (const struct option *row = table->rows; row < table->rows + table->count; row++) {
        if (row->means != NULL && row->short_name != NULL)
            buffer_format(&text, "%s (%s)\n", row->long_name, row->short_name);
        else if (row->means != NULL)
            buffer_format(&text, "%s\n", row->long_name);
    }
    return text.data;
}

static const char *list_archs(const struct backend *backend, const char *prefix)
{
    struct toolkit_info info = {0};
    struct buffer text = {0};
    if (backend->toolkit != NULL)
        info = toolkit_info(backend->toolkit, backend->cache_dir);
    for (size_t i = 0; i < info.archs.count; i++)
        if (strpbrk(info.archs.items[i], "af") == NULL)
            buffer_format(&text, "%s_%s\n", prefix, info.archs.items[i]);
    return buffer_text(&text);
}

static void answer(const struct request *request, const struct backend *backend, struct plan *plan)
{
    struct step *step = plan_insert(plan, plan->count, STEP_BUILTIN);
    step->tool = "answer the question";
    step->uncached = true;
    if (intent_is(backend->intent, "goal", "version"))
        step->argv = STRVEC(request->dialect->banner(backend));
    else if (intent_is(backend->intent, "goal", "help"))
        step->argv = STRVEC(list_options(request, backend));
    else
        step->argv = STRVEC(list_archs(
            backend, intent_is(backend->intent, "goal", "list-archs") ? "compute" : "sm"));
}

void translation_render(const struct request *request, const struct backend *backend,
                        struct plan *plan)
{
    const struct intent *intent = backend->intent;
    if (intent_is(intent, "goal", "ask-host")) {
        /* The backend is what compiles the host side. */
        struct step *step = plan_insert(plan, plan->count, STEP_WHOLE);
        step->argv = STRVEC(backend->path, intent_value(intent, "host-question"));
        step->tool = path_base(backend->path);
        step->uncached = true;
    } else if (is_question(intent)) {
        answer(request, backend, plan);
    } else if (intent_is(intent, "goal", "run")) {
        struct step *step = plan_insert(plan, plan->count, STEP_WHOLE);
        step->argv = program_to_run(intent);
        step->tool = path_base(step->argv.items[0]);
        step->uncached = true;
    } else {
        backend->toolchain->render(backend, plan);
    }

    bool is_dry = intent_find(intent, "dry-run") != NULL;
    if (is_dry || intent_find(intent, "verbose") != NULL)
        print_steps(request, backend, plan, &plan->preamble);
    if (is_dry && plan->ask != NULL)
        plan->count = 0;
}

bool translation_plain_command(const struct request *request, const struct backend *backend,
                               struct strvec *argv, struct strvec *env)
{
    struct plan preview = plan_preview();
    translation_render(request, backend, &preview);
    if (preview.count != 1 || preview.lacks_edits || preview.steps[0].kind == STEP_BUILTIN ||
        (preview.preamble.size > 0 && request->route == ROUTE_EXEC))
        return false;
    strvec_extend(argv, &preview.steps[0].argv);
    strvec_extend(env, &preview.steps[0].env);
    return true;
}

struct intent translation_relocated_intent(const struct backend *backend, const struct plan *plan)
{
    struct strvec paths =
        STRVEC("include", "system-include", "pre-include", "object", "library-path", "deps-target");
    struct intent intent = *backend->intent;
    intent.capacity = 0;
    intent.terms = arena_reserve(NULL, &intent.capacity, intent.count + 1, sizeof *intent.terms);
    for (size_t i = 0; i < intent.count; i++) {
        struct term *term = &intent.terms[i];
        *term = backend->intent->terms[i];
        if (term_is_source(term) || strvec_contains(&paths, term->name))
            term->value = path_map_relocate(&plan->paths, term->value);
    }
    return intent;
}

const char *translation_output(const struct plan *plan, struct step *step, const char *destination)
{
    if (plan->ask != NULL && !step->uncached)
        return plan_stage_output(plan, step, destination);
    step_add_output(step, destination, NULL);
    return destination;
}

const char *translation_host_compiler(const struct intent *intent)
{
    const char *named = intent_value(intent, "host-compiler");
    if (named != NULL)
        return file_is_folder(named) ? path_join(named, "g++") : named;
    return file_find_program("g++", getenv("PATH")) != NULL ? "g++" : NULL;
}
