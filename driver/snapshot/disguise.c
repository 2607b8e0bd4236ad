#include "driver/snapshot/disguise.h"

#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STAND_IN "cudacc-stand-in-"
#define IN_FOLDER(name) SNAPSHOT_FOLDER "/" name

/* Whether a tool would write it as it is, with no escapes. */
static bool is_plain(const char *name)
{
    for (const char *next = name; *next != '\0'; next++)
        if (*next < ' ' || *next > '~' || strchr("\"'\\?", *next) != NULL)
            return false;
    return true;
}

static const char *hide(struct disguise *disguise, const char *stand_in, const char *name)
{
    strvec_push(&disguise->stand_ins, stand_in);
    strvec_push(&disguise->names, name);
    return stand_in;
}

static bool hide_argument(struct disguise *disguise, size_t index, struct snapshot_request *request)
{
    const struct front_end *front_end = tool_of(disguise->real)->front_end;
    const char *option = disguise->real->argv.items[index - 1];
    const char **word = &disguise->step.argv.items[index];
    const char *name = *word;
    const char *stand_in = text_format(IN_FOLDER(STAND_IN "%zu"), index);
    if (text_matches_any(option, front_end->source_options)) {
        strvec_push(&request->names, name);
        strvec_push(&request->stand_ins, *word = stand_in);
        return true;
    }
    if (text_matches_any(option, front_end->file_options)) {
        *word = hide(disguise, text_format("%s-%s", stand_in, path_suffix(name)), name);
        if (text_equal(name, request->awaited))
            request->awaited = *word;
        return is_plain(name) &&
               (name[0] != '/' ||
                symlink(name, path_join(disguise->folder, path_base(*word))) == 0);
    }
    if (disguise->input == NULL && strvec_contains(&disguise->real->inputs, name)) {
        *word = hide(disguise, IN_FOLDER(SNAPSHOT_INPUT), disguise->input = name);
        return is_plain(name);
    }
    return true;
}

/* Only if the tool does nothing with the name but write it out. */
static bool may_hide_source(const struct step *step, const char *name, const struct buffer *text)
{
    const struct front_end *front_end = tool_of(step)->front_end;
    const bool is_tidy = name[0] == '/' && !text_contains_any(name, TEXTS("//", "/./", "/../"));
    struct strvec askers = {0};
    return is_plain(name) && (is_tidy || !step_has_argument(step, front_end->path_flags)) &&
           source_position_askers(text, &askers) && !strvec_contains(&askers, name);
}

static bool write_input(struct disguise *disguise)
{
    struct buffer text = {0};
    const char *name =
        file_read(disguise->input, FILE_READ_LIMIT, &text) ? source_name(&text) : NULL;
    if (name == NULL || strstr(text.data, SNAPSHOT_FOLDER) != NULL)
        return false;
    if (may_hide_source(disguise->real, name, &text))
        name = hide(disguise, IN_FOLDER(STAND_IN "source.cu"), name);
    return source_compact(&text, name, &disguise->source) &&
           file_write(path_join(disguise->folder, SNAPSHOT_INPUT), disguise->source.text.data,
                      disguise->source.text.size);
}

bool disguise_put_on(struct disguise *disguise, const struct run *run, const struct step *step,
                     struct snapshot_request *request)
{
    *disguise = (struct disguise){.real = step, .step = *step};
    disguise->folder = mkdtemp(text_format("%s/resumeXXXXXX", run->call->scratch));
    disguise->step.argv = strvec_copy(&step->argv);
    disguise->step.env = strvec_copy(&step->env);
    disguise->step.key_argv = (struct strvec){0};
    disguise->step.output_count = 0;
    for (size_t i = 1; i < step->argv.count; i++)
        if (disguise->folder == NULL || !hide_argument(disguise, i, request) ||
            strstr(disguise->step.argv.items[i], run->call->scratch) != NULL)
            return false;
    return disguise->input != NULL && write_input(disguise);
}

static bool restore_names(const struct disguise *disguise, struct buffer *text)
{
    for (size_t i = 0; i < disguise->names.count; i++)
        if (strstr(buffer_text(text), disguise->stand_ins.items[i]) != NULL)
            *text = buffer_replace(text, disguise->stand_ins.items[i], disguise->names.items[i]);
    return memmem(buffer_text(text), text->size, STAND_IN, strlen(STAND_IN)) == NULL &&
           memmem(buffer_text(text), text->size, SNAPSHOT_FOLDER, strlen(SNAPSHOT_FOLDER)) == NULL;
}

static bool restore_file(const struct disguise *disguise, const char *path)
{
    struct buffer text = {0};
    if (!file_contains_any(path, TEXTS(STAND_IN, SNAPSHOT_FOLDER)))
        return true;
    return file_read(path, FILE_READ_LIMIT, &text) && restore_names(disguise, &text) &&
           file_write(path, text.data, text.size);
}

bool disguise_take_off(const struct disguise *disguise, struct step_result *result)
{
    bool is_right =
        file_read(path_join(disguise->folder, SNAPSHOT_OUT), FILE_READ_LIMIT, &result->out) &&
        file_read(path_join(disguise->folder, SNAPSHOT_ERR), FILE_READ_LIMIT, &result->err) &&
        restore_names(disguise, &result->out) && restore_names(disguise, &result->err);
    for (size_t i = 0; i < disguise->real->output_count; i++)
        is_right = is_right && restore_file(disguise, disguise->real->outputs[i].path);
    return is_right;
}
