/* Searching the outputs is not enough: code may keep only the length or a hash of __FILE__, and PTX
 * spells strings as numbers. So the preprocessed source is searched too. */
#include "driver/move/shown.h"

#include "driver/observe/facts.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/rebind.h"
#include "toolchains/source_text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

struct search {
    const struct run *run;
    const struct folders *folders;
    struct shown *shown;
    bool is_renamed; /* so that no name of a folder reaches the code */
};

/* A relative name is often a common word. Only debug information has one without its slash. */
static const char *sought(const char *name, bool may_be_bare)
{
    return name[0] == '/' || may_be_bare ? name : text_format("%s/", name);
}

static void search_output(const struct search *search, const char *path)
{
    const struct folders *folders = search->folders;
    const bool may_be_bare = search->run->plan.positions == POSITIONS_ALL;
    /* Some assemblers compress debug information unasked. */
    const bool is_unreadable = may_be_bare && !search->is_renamed && object_is_compressed(path);
    for (size_t i = 0; i < folders->real.count; i++)
        search->shown->folders[i] =
            search->shown->folders[i] || is_unreadable ||
            file_contains_any(path, TEXTS(sought(folders->spelled.items[i], may_be_bare),
                                          folders->real.items[i]));
}

static bool shows_source_date(const struct buffer *code)
{
    const char *setting = getenv(SOURCE_DATE_VARIABLE);
    char date[32];
    char clock[32];
    struct tm moment;
    if (setting == NULL)
        return false;
    const time_t seconds = (time_t)strtoll(setting, NULL, 10);
    return gmtime_r(&seconds, &moment) == NULL ||
           strftime(date, sizeof date, "%b %e %Y", &moment) == 0 ||
           strftime(clock, sizeof clock, "%T", &moment) == 0 ||
           text_contains_any(buffer_text(code), TEXTS(date, clock));
}

static bool search_source(const struct search *search, const char *path)
{
    const struct folders *folders = search->folders;
    struct buffer text = {0};
    struct buffer code = {0};
    struct strvec askers = {0};
    if (!file_read(path, FILE_READ_LIMIT, &text) || !source_quoting_lines(&text, &code) ||
        (!search->is_renamed && !source_position_askers(&text, &askers)))
        return false;
    search->shown->source_date |= shows_source_date(&code);
    buffer_append_text(&code, strvec_join(&askers, "\n"));
    for (size_t i = 0; i < folders->real.count; i++)
        search->shown->folders[i] |=
            text_contains_any(buffer_text(&code), TEXTS(sought(folders->spelled.items[i], false),
                                                        folders->real.items[i]));
    return true;
}

/* Line tables have tidied paths. One that climbs out of a folder shows its place but not its name.
 */
static void search_climbing_paths(const struct search *search, const struct observations *list)
{
    const char *cwd = path_cwd();
    for (const struct observation *each = list->items; each < list->items + list->count; each++) {
        if (each->kind != OBSERVED_CONTENTS || strstr(each->name, "..") == NULL)
            continue;
        const char *path = path_join(cwd, each->name);
        const size_t index = folders_find(search->folders, path);
        if (index < search->folders->real.count &&
            folders_find(search->folders, path_normal(path)) == search->folders->real.count)
            search->shown->folders[index] = true;
    }
}

static bool search_step(const struct search *search, const struct step *step)
{
    const struct plan *plan = &search->run->plan;
    const struct tool *tool = tool_of(step);
    if (step_has_argument(step, tool->encoding_flags) || step_has_argument(step, tool->inode_flags))
        return false;
    if (step->kind == STEP_PREPROCESS) {
        struct arena_block *mark = arena_mark();
        const bool is_read = step->output_count > 0 && search_source(search, step->outputs->path);
        arena_release(mark);
        return is_read;
    }
    /* Other compilers than gcc also put paths into the names of types. */
    if (!search->is_renamed &&
        (step->reads_source || (step->kind == STEP_HOST_COMPILE && plan->host_release == 0)))
        return false;
    search->shown->source_date |= step->reads_source;
    const size_t working = folders_find(search->folders, path_cwd());
    if (!search->is_renamed && working < search->folders->real.count &&
        step_has_argument(step, tool->encoded_folder_flags))
        search->shown->folders[working] = true;
    /* Device code may be compressed in the fatbin. */
    const bool is_device = step->kind == STEP_DEVICE_COMPILE || step->kind == STEP_DEVICE_ASSEMBLE;
    for (size_t i = 0; i < step->output_count; i++) {
        const struct step_output *output = &step->outputs[i];
        const char *destination = output->destination;
        if (destination == NULL
                ? is_device && i == 0
                : !strvec_contains(&search->run->call->request.dependency_files, destination))
            search_output(search, output->path);
    }
    return true;
}

bool shown_find(const struct run *run, const struct observations *observations,
                const struct folders *folders, struct shown *shown)
{
    const struct search search = {run, folders, shown, path_map_renames(&run->plan.paths)};
    *shown = (struct shown){.folders = arena_alloc(folders->real.count * sizeof(bool))};
    if (run->is_whole ||
        (run->plan.paths.checkout == NULL && facts_include(observations, FACT_CALL_ID)) ||
        facts_include(observations, FACT_WRAPPER_FLAGS))
        return false;
    bool has_source = false;
    for (const struct step *step = run->plan.steps; step < run->plan.steps + run->plan.count;
         step++) {
        has_source |= step->reads_source;
        if (!search_step(&search, step))
            return false;
    }
    if (run->plan.positions == POSITIONS_ALL && !search.is_renamed)
        search_climbing_paths(&search, observations);
    return has_source;
}
