#include "driver/observe/facts.h"

#include "support/file.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Compilers prefer $PWD, links and all, when it names the working folder. */
static const char *spelled_cwd(void)
{
    const char *cwd = path_cwd();
    const char *spelled = getenv("PWD");
    return spelled != NULL && !text_equal(spelled, cwd) && text_equal(path_real(spelled), cwd)
               ? spelled
               : cwd;
}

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

static const char *yes_or_no(bool truth)
{
    return truth ? "yes" : "no";
}

const char *world_fact(const struct job *job, const char *name)
{
    if (text_equal(name, FACT_WORKING_FOLDER))
        return text_format("%s\n%s", path_cwd(), spelled_cwd());
    if (text_equal(name, FACT_IDENTITY))
        return text_format("%s\n%s", path_cwd(), strvec_join(&job->request.outputs, "\n"));
    if (text_equal(name, FACT_PROCESSOR))
        return processor();
    if (text_equal(name, FACT_TERMINAL))
        return yes_or_no(isatty(STDERR_FILENO));
    if (text_equal(name, FACT_MAY_CHANGE_FLAGS))
        return yes_or_no(job->config.fallback != FALLBACK_OFF);
    if (text_equal(name, FACT_MAY_CHANGE_COMPILER))
        return yes_or_no(job->config.fallback == FALLBACK_COMPILERS);
    if (text_equal(name, FACT_STEP_TIMEOUT))
        return text_format("%a", job->config.step_timeout);
    return NULL;
}

static const char *answer_fact(const struct world *world, const char *name)
{
    return world_fact(world->context, name);
}

struct world world_of(const struct job *job)
{
    return (struct world){.store = &job->store, .fact = answer_fact, .context = job};
}

void world_take_fact(const struct job *job, const char *name, struct observations *list)
{
    const struct world world = world_of(job);
    /* Without /proc there is no processor to ask about, and nothing is observed or stored. */
    (void)observations_take(list, &world, OBSERVED_FACT, name);
}

void world_key_variables(struct buffer *key, const struct strvec *env)
{
    for (const char *const *name = toolchain_output_variables; *name != NULL; name++) {
        const char *value = process_variable(env, *name);
        if (value != NULL) {
            wire_put_text(key, *name);
            wire_put_text(key, value);
        }
    }
    wire_put_text(key, "");
}

/* The folder whose name a key leaves out, and that a tool may have made a relative path from. */
static const char *unkeyed_folder(const struct job *job, const struct step *step)
{
    const char *source = step->source == NULL ? NULL : path_real(step->source);
    if (source == NULL || (step->source[0] == '/' && job->config.base_dir == NULL))
        return path_cwd();
    return path_common(path_cwd(), source);
}

static bool mentions(const struct step *step, const struct step_result *result, const char *folder)
{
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

static bool names_working_folder(const struct job *job, const struct step *step,
                                 const struct step_result *result)
{
    const char *folder = unkeyed_folder(job, step);
    return mentions(step, result, folder) ||
           (!text_equal(spelled_cwd(), path_cwd()) && mentions(step, result, spelled_cwd())) ||
           (job->config.base_dir != NULL && observes_by_absolute_path(result, folder));
}

void world_tie_step(const struct job *job, const struct step *step, struct step_result *result)
{
    const struct world world = world_of(job);
    const struct step_ties ties = toolchain_step_ties(step);
    struct observations *list = &result->observations;
    if (ties.working_folder || names_working_folder(job, step, result))
        world_take_fact(job, FACT_WORKING_FOLDER, list);
    if (ties.processor)
        world_take_fact(job, FACT_PROCESSOR, list);
    if (ties.variable != NULL)
        (void)observations_take(list, &world, OBSERVED_VARIABLE, ties.variable);
    if (step->is_personal != NULL && step->is_personal(step))
        world_take_fact(job, FACT_IDENTITY, list);
    /* A silent result serves any language and terminal. */
    if (result->out.size == 0 && result->err.size == 0)
        return;
    world_take_fact(job, FACT_TERMINAL, list);
    for (const char *const *name = toolchain_diagnostic_variables; *name != NULL; name++)
        (void)observations_take(list, &world, OBSERVED_VARIABLE, *name);
}
