#include "driver/observe/facts.h"

#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *processor(void)
{
    static const char *const fields[] = {"model",    "cache size", "flags",
                                         "Features", "CPU part",   NULL};
    char first_core[8192] = "";
    const int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    (void)file_read_up_to(fd, first_core, sizeof first_core - 1);
    close(fd);
    const struct strvec lines = strvec_split(first_core, "\n");
    struct strvec found = {0};
    for (const char *const *field = fields; *field != NULL; field++) {
        size_t i = 0;
        while (i < lines.count && !text_starts(lines.items[i], *field))
            i++;
        strvec_push(&found, i < lines.count ? lines.items[i] : "");
    }
    return strvec_join(&found, "\n");
}

/* Objects of two worktrees are not linked together, so a reproducible one need not say which. */
static const char *call_id(const struct request *request)
{
    const char *checkout = request->paths.checkout;
    struct strvec paths = STRVEC(checkout == NULL ? path_cwd() : path_spelled_cwd());
    strvec_extend(&paths, &request->outputs);
    for (size_t i = 0; checkout != NULL && i < paths.count; i++)
        if (path_is_within(paths.items[i], checkout))
            paths.items[i] = text_format("\001%s", paths.items[i] + strlen(checkout));
    const struct strvec outputs = strvec_from(paths.items + 1);
    return text_format("%s\n%s", paths.items[0], strvec_join(&outputs, "\n"));
}

const char *facts_value(const struct call *call, const char *name)
{
    if (text_equal(name, FACT_WORKING_FOLDER))
        return text_format("%s\n%s", path_cwd(), path_spelled_cwd());
    if (text_equal(name, FACT_CALL_ID))
        return call_id(&call->request);
    if (text_equal(name, FACT_PROCESSOR))
        return processor();
    if (text_equal(name, FACT_TERMINAL))
        return isatty(STDERR_FILENO) ? "yes" : "no";
    if (text_equal(name, FACT_MAY_CHANGE_FLAGS))
        return call->config.fallback != FALLBACK_OFF ? "yes" : "no";
    if (text_equal(name, FACT_MAY_CHANGE_COMPILER))
        return call->config.fallback == FALLBACK_COMPILERS ? "yes" : "no";
    if (text_equal(name, FACT_OTHER_FOLDERS))
        return call->config.other_folders && !call->config.verify ? "yes" : "no";
    if (text_equal(name, FACT_WRAPPER_FLAGS))
        return "yes";
    struct stat status;
    if (text_starts(name, FACT_INODE) && stat(text_after(name, FACT_INODE), &status) == 0)
        return text_format("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    struct rlimit stack;
    if (text_equal(name, FACT_STACK_LIMIT) && getrlimit(RLIMIT_STACK, &stack) == 0)
        return text_format("%ju", (uintmax_t)stack.rlim_cur);
    if (text_equal(name, FACT_STEP_TIMEOUT))
        return text_format("%a", call->config.step_timeout);
    return NULL;
}

static const char *answer_fact(const struct observation_context *context, const char *name)
{
    return facts_value(context->data, name);
}

struct observation_context facts_context(const struct call *call)
{
    return (struct observation_context){.store = &call->store, .fact = answer_fact, .data = call};
}

void facts_observe(const struct call *call, const char *name, struct observations *list)
{
    const struct observation_context context = facts_context(call);
    /* Without /proc there is no processor to ask about, and nothing is observed or stored. */
    (void)observations_take(list, &context, OBSERVED_FACT, name);
}

void facts_observe_move(struct observations *list)
{
    observations_add(list,
                     &(struct observation){OBSERVED_FACT, FACT_OTHER_FOLDERS, hash_text("yes"), 0});
}

bool facts_include(const struct observations *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == OBSERVED_FACT && text_equal(list->items[i].name, name))
            return true;
    return false;
}

void key_variables(struct buffer *key, const struct strvec *env, enum variable_scope scope)
{
    const struct strvec settings = tools_settings(env, scope);
    for (size_t i = 0; i < settings.count; i++) {
        const size_t length = strcspn(settings.items[i], "=");
        wire_put_text(key, text_slice(settings.items[i], length));
        wire_put_text(key, settings.items[i] + length + 1);
    }
    wire_put_text(key, "");
}

/* The folder whose name a key leaves out, and that a tool may have made a relative path from. */
static const char *unkeyed_folder(const struct call *call, const struct step *step)
{
    const char *source = step->source == NULL ? NULL : path_real(step->source);
    if (source == NULL ||
        (step->source[0] == '/' && !path_map_shares_checkouts(&call->request.paths)))
        return path_cwd();
    return path_common(path_cwd(), source);
}

static bool mentions(const struct step *step, const struct step_result *result, const char *folder)
{
    /* Tools escape other bytes in many ways, so the search is for the part before the first. */
    size_t plain = 0;
    while (isalnum((unsigned char)folder[plain]) ||
           (folder[plain] != '\0' && strchr("/._-+", folder[plain]) != NULL))
        plain++;
    folder = text_slice(folder, plain);
    for (size_t i = 0; i < step->output_count; i++)
        if (!step->outputs[i].discarded && file_contains(step->outputs[i].path, folder))
            return true;
    return strstr(buffer_text(&result->out), folder) != NULL ||
           strstr(buffer_text(&result->err), folder) != NULL;
}

/* Another checkout would check this one's files rather than its own. */
static bool observes_by_absolute_path(const struct step_result *result, const char *folder)
{
    for (size_t i = 0; i < result->observations.count; i++)
        if (path_is_within(result->observations.items[i].name, folder))
            return true;
    return false;
}

static bool names_working_folder(const struct call *call, const struct step *step,
                                 const struct step_result *result)
{
    /* ptxas names only the folders that its input does. */
    if (call->request.has_nameless_source)
        return false;
    const char *folder = unkeyed_folder(call, step);
    return mentions(step, result, folder) ||
           (!text_equal(path_spelled_cwd(), path_cwd()) &&
            mentions(step, result, path_spelled_cwd())) ||
           (path_map_shares_checkouts(&call->request.paths) &&
            observes_by_absolute_path(result, folder));
}

static bool names_time_macro(const struct step *step, const struct step_result *result)
{
    const char *const *macros = tool_of(step)->time_macros;
    if (macros == NULL || !step->reads_source)
        return false;
    for (size_t i = 0; i < result->observations.count; i++) {
        const struct observation *read = &result->observations.items[i];
        if (read->kind == OBSERVED_CONTENTS && !strset_contains(&result->programs, read->name) &&
            file_contains_any(read->name, macros))
            return true;
    }
    return text_contains_any(strvec_join(&step->argv, " "), macros);
}

static void observe_inodes(const struct call *call, struct step_result *result)
{
    const size_t count = result->observations.count;
    for (size_t i = 0; i < count; i++) {
        const struct observation read = result->observations.items[i];
        if (read.kind == OBSERVED_CONTENTS && !strset_contains(&result->programs, read.name))
            facts_observe(call, text_format(FACT_INODE "%s", read.name), &result->observations);
    }
}

void facts_observe_step(const struct call *call, const struct step *step,
                        struct step_result *result)
{
    const struct observation_context context = facts_context(call);
    const struct tool *tool = tool_of(step);
    struct observations *list = &result->observations;
    if (step_has_argument(step, tool->folder_flags) || names_working_folder(call, step, result))
        facts_observe(call, FACT_WORKING_FOLDER, list);
    if (step_has_argument(step, tool->processor_flags))
        facts_observe(call, FACT_PROCESSOR, list);
    if (step_has_argument(step, tool->inode_flags))
        observe_inodes(call, result);
    for (const char *const *name = tool->observed_variables; name != NULL && *name != NULL; name++)
        (void)observations_take(list, &context, OBSERVED_VARIABLE, *name);
    if (result->why_unstored == NULL && names_time_macro(step, result))
        result->why_unstored = REASON_TIME_MACRO;
    if (step->may_show_call_id && (tool->shows_call_id == NULL || tool->shows_call_id(step)))
        facts_observe(call, FACT_CALL_ID, list);
    /* A silent result serves any language and terminal. */
    if (result->out.size == 0 && result->err.size == 0)
        return;
    facts_observe(call, FACT_TERMINAL, list);
    const struct strvec names = tools_diagnostic_variables();
    for (size_t i = 0; i < names.count; i++)
        (void)observations_take(list, &context, OBSERVED_VARIABLE, names.items[i]);
}
