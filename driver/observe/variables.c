#include "driver/observe/variables.h"

#include "support/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_abcdefghijklmnopqrstuvwxyz"
#define SCRIPT_LIMIT ((size_t)4 << 20)

/* clang-format off */
/* These reach no output, or are observed by other means: PATH by what it finds, and the flags by
 * their meaning. */
static const char *const ignored[] = {
    "PATH", "TMP", "TMPDIR", "TEMP", "TEMPDIR", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
    "LD_PRELOAD", "GLIBC_TUNABLES", "MALLOC_*", "CUDACC_*", "CCACHE_*", "_", NULL};
/* The gcc driver asks for these even when it only compiles. */
static const char *const link_only[] = {"LIBRARY_PATH", "LPATH", NULL};
/* These differ from build to build, and are mostly read for a log. So they count only when their
 * value is handed on to a program. */
static const char *const volatile_names[] = {
    "PWD", "OLDPWD", "SHLVL", "MAKEFLAGS", "MFLAGS", "MAKELEVEL", "USER", "LOGNAME", "HOSTNAME",
    "CI_*", "GITHUB_*", "BUILDKITE_*", "CIRCLE_*", "SLURM_*", "PBS_*", "*JOB_ID", "*JOBID",
    "BUILD_ID", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", NULL};
/* clang-format on */

/* Adds each $NAME and, in a script, each word in capitals, which is how other languages and `eval`
 * spell variables. NAME_ followed by an expansion is the start of many. */
static void add_names(const char *text, bool is_script, struct strvec *names)
{
    bool starts_line = true;
    for (const char *next = text; *next != '\0';) {
        const size_t length = strspn(next, NAME_BYTES);
        if (length == 0) {
            next += starts_line && *next == '#' ? strcspn(next, "\n") - 1 : 0;
            starts_line = *next == '\n' || (starts_line && isblank((unsigned char)*next));
            next++;
            continue;
        }
        const char *before = next;
        while (before > text && strchr("{#!", before[-1]) != NULL)
            before--;
        const char *name = text_slice(next, length);
        const bool is_capitals = length > 1 && strpbrk(name, strchr(NAME_BYTES, 'a')) == NULL;
        next += length;
        starts_line = false;
        if (!isdigit((unsigned char)*name) &&
            ((is_script && is_capitals) || (before > text && before[-1] == '$')))
            strvec_push(names, length > 2 && next[-1] == '_' && next[-2] != '_' && *next != '\0' &&
                                       strchr("${%\"'@*", *next) != NULL
                                   ? text_format("%s*", name)
                                   : name);
    }
}

static void add_script_names(const char *path, struct strvec *names)
{
    struct buffer text = {0};
    if (file_read(path, SCRIPT_LIMIT, &text) && strlen(text.data) == text.size)
        add_names(text.data, true, names);
}

static bool is_handed_on(const char *name, const struct step *step, const struct programs *programs)
{
    const char *value = getenv(name);
    struct strset own = {0};
    /* Unset, it shows nothing of what it would do. */
    if (value == NULL || *value == '\0')
        return false;
    for (size_t i = 0; i < step->argv.count; i++)
        strset_add(&own, step->argv.items[i]);
    for (size_t i = 0; i < programs->count; i++) {
        const struct strvec *words = &programs->items[i].arguments;
        /* A compiler's own children get words that it made from the step's. */
        for (size_t j = 0; j < words->count && i > 0 && programs->items[i - 1].is_interpreter; j++)
            if (strstr(words->items[j], value) != NULL && !strset_contains(&own, words->items[j]))
                return true;
    }
    return false;
}

static bool is_set_by(const struct step *step, const char *name)
{
    for (size_t i = 0; i < step->env.count; i++)
        if (text_starts(step->env.items[i], name) && step->env.items[i][strlen(name)] == '=')
            return true;
    return false;
}

struct strvec variables_read(const struct step *step, const struct events *events,
                             const struct programs *programs)
{
    struct strvec asked = {0};
    struct strvec named = {0};
    struct strset seen = {0};
    for (size_t i = 0; i < events->count && programs->count > 0; i++) {
        const struct event *event = &events->items[i];
        if (!programs->items[programs->of_event[i]].is_interpreter) {
            if (event->kind == EVENT_VARIABLE && !text_matches_any(event->text, link_only) &&
                !text_matches_any(event->text, volatile_names))
                strvec_push(&asked, event->text);
        } else if (event->kind == EVENT_ARGUMENT && step->kind == STEP_WHOLE) {
            add_names(event->text, false, &named);
        } else if ((event->kind == EVENT_EXECUTED || event->kind == EVENT_READ) &&
                   !strvec_contains(&step->inputs, event->text) &&
                   !text_equal(event->text, step->source) && strset_add(&seen, event->text)) {
            add_script_names(event->text, &named);
        }
    }
    strvec_extend(&asked, &named);
    const struct strvec diagnostic = tools_diagnostic_variables();
    struct strvec names = {0};
    for (size_t i = 0; i < asked.count; i++) {
        const char *name = asked.items[i];
        if (*name != '\0' && strset_add(&seen, text_format("$%s", name)) &&
            !text_matches_any(name, ignored) && !strvec_contains(&diagnostic, name) &&
            !tools_key_variable(name) && !is_set_by(step, name) &&
            (!text_matches_any(name, volatile_names) || is_handed_on(name, step, programs)))
            strvec_push(&names, name);
    }
    return names;
}
