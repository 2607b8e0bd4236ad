#include "toolchains/sendable.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBDEVICE_VARIABLE "NVVMIR_LIBRARY_DIR"
#define ROOT_VARIABLE "CUDA_ROOT"
#define LIBDEVICE "libdevice.10.bc"
#define PLAIN_SOURCE_BYTES 30000
#define EXPANDING_SECONDS 2.0

const char *const sendable_variables[] = {
    "EDG_COLORS", "LANG", "LC_ALL", "LC_CTYPE", "NOCOLOR", "NO_COLOR", "TERM", NULL,
};

static const struct sendable *find_tool(const char *name)
{
    const struct tool *tool = tool_in_toolkit(name);
    return tool == NULL ? NULL : tool->sendable;
}

/* A few lines of templates or unrolled loops can take cicc minutes, which no size shows. */
static bool may_expand(const char *path)
{
    /* The runtime's header comes from the command line, ahead of the user's own text. */
    static const char *const returns[] = {"\"<command-line>\" 2\n", "\"<built-in>\" 2\n"};
    struct arena_block *mark = arena_mark();
    struct buffer text = {0};
    (void)file_read(path, FILE_READ_LIMIT, &text);
    const char *own = buffer_text(&text);
    for (size_t i = 0; i < COUNT_OF(returns); i++)
        for (const char *next = own; (next = strstr(next, returns[i])) != NULL;)
            own = ++next;
    const bool expands = strlen(own) > PLAIN_SOURCE_BYTES || strstr(own, "template") != NULL ||
                         strstr(own, "unroll") != NULL;
    arena_release(mark);
    return expands;
}

double sendable_estimate_seconds(const struct step *step)
{
    const struct sendable *tool = find_tool(step->tool);
    if (tool == NULL)
        return -1;
    double bytes = -tool->free_bytes;
    struct stat status;
    for (size_t i = 0; i < step->inputs.count; i++)
        if (stat(step->inputs.items[i], &status) == 0)
            bytes += (double)status.st_size;
    const double seconds = bytes > 0 ? bytes / tool->bytes_per_second : 0;
    for (size_t i = 0; seconds < EXPANDING_SECONDS && i < step->inputs.count; i++)
        if (text_ends(step->inputs.items[i], ".ii") && may_expand(step->inputs.items[i]))
            return EXPANDING_SECONDS;
    return seconds;
}

bool sendable_is_self_contained(const struct step *step)
{
    /* A worker's tools do not get these. */
    struct strvec settings = strvec_from((const char *const *)environ);
    strvec_extend(&settings, &step->env);
    for (size_t i = 0; i < settings.count; i++)
        if (text_matches_any(settings.items[i], tool_of(step)->tuning_variables))
            return false;
    const struct sendable *tool = find_tool(step->tool);
    for (size_t i = 0; tool->looks_outside != NULL && i < step->inputs.count; i++)
        if (tool->looks_outside(step, step->inputs.items[i]))
            return false;
    return tool->companions == NULL || process_variable(&step->env, ROOT_VARIABLE) != NULL;
}

/* Before CUDA 13, a module id that falls back on the process id also holds the source's time. */
bool sendable_has_faithful_outputs(const struct step *step)
{
    for (size_t i = 0; step->fixed_pid != 0 && i < step->output_count; i++)
        if (file_contains(step->outputs[i].path, text_format("_%u", step->fixed_pid)))
            return false;
    return true;
}

static struct sendable_tool tool_at(const char *name, const char *program, const char *libraries,
                                    const char *root)
{
    struct sendable_tool tool = {.files = STRVEC(program)};
    if (find_tool(name)->needs_libdevice && libraries != NULL &&
        file_exists(path_join(libraries, LIBDEVICE))) {
        strvec_push(&tool.files, path_join(libraries, LIBDEVICE));
        strvec_push(&tool.env, text_format(LIBDEVICE_VARIABLE "=%s", libraries));
    }
    if (find_tool(name)->companions == NULL || root == NULL)
        return tool;
    const struct strvec companions = strvec_split(find_tool(name)->companions, " ");
    for (size_t i = 0; i < companions.count; i++)
        if (file_exists(path_join(root, companions.items[i])))
            strvec_push(&tool.files, path_join(root, companions.items[i]));
    strvec_push(&tool.env, text_format(ROOT_VARIABLE "=%s", root));
    return tool;
}

struct sendable_tool sendable_tool_of(const struct step *step)
{
    return tool_at(step->tool, step->argv.items[0],
                   process_variable(&step->env, LIBDEVICE_VARIABLE),
                   process_variable(&step->env, ROOT_VARIABLE));
}

const char *sendable_toolkit_of(const struct step *step)
{
    return path_folder(path_folder(step->argv.items[0]));
}

struct strvec sendable_usual_toolkits(void)
{
    struct strvec toolkits = {0};
    const struct strvec folders = path_list(getenv("PATH"));
    for (size_t i = 0; i < folders.count; i++) {
        const char *ptxas = path_real(path_join(folders.items[i], "ptxas"));
        if (ptxas != NULL && *folders.items[i] == '/')
            strvec_push_unique(&toolkits, path_folder(path_folder(ptxas)));
    }
    glob_t found = {0};
    if (glob("{/usr/local/cuda*,/opt/cuda*,/usr/lib/nvidia-cuda-toolkit}", GLOB_BRACE, NULL,
             &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strvec_push_unique(&toolkits, text_format("%s", found.gl_pathv[i]));
    globfree(&found);
    return toolkits;
}

struct sendable_tool sendable_tool_in(const char *toolkit, const char *name)
{
    const struct sendable *tool = find_tool(name);
    const struct strvec places = strvec_split(tool == NULL ? "" : tool->places, " ");
    for (size_t i = 0; i < places.count; i++) {
        const char *program = path_real(text_format("%s/%s/%s", toolkit, places.items[i], name));
        if (program != NULL && file_is_executable(program))
            return tool_at(name, program, path_join(path_folder(path_folder(program)), "libdevice"),
                           path_real(toolkit));
    }
    return (struct sendable_tool){0};
}
