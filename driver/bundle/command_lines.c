/* Takes apart the call as it was given, and the compiler's own command for it. */
#include "driver/bundle/incident.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/translation.h"

#include <string.h>

struct strvec draft_respell(const struct argument *argument, const struct strvec *values)
{
    struct strvec words = strvec_copy(&argument->words);
    const char *last = words.items[words.count - 1];
    if (values->count == 1 && text_ends(last, argument->values.items[0])) {
        const size_t kept = strlen(last) - strlen(argument->values.items[0]);
        words.items[words.count - 1] =
            text_format("%s%s", text_slice(last, kept), values->items[0]);
        return words;
    }
    words = (struct strvec){0};
    for (size_t i = 0; i < values->count; i++)
        STRVEC_PUSH(&words, argument->option->long_name, values->items[i]);
    return words;
}

static void copy_arguments(struct command_line *line)
{
    line->count = line->request.arguments.count;
    line->arguments = arena_alloc((line->count + 1) * sizeof *line->arguments);
    for (size_t i = 0; i < line->count; i++) {
        struct argument *argument = &line->arguments[i];
        *argument = line->request.arguments.items[i];
        if (argument_role(argument) == ROLE_INSTALLATION && argument->values.count == 1 &&
            file_exists(argument->values.items[0])) {
            const struct strvec absolute = STRVEC(path_join(path_cwd(), argument->values.items[0]));
            argument->words = draft_respell(argument, &absolute);
        }
    }
}

static bool does_the_same(const struct step *command, const struct step *step)
{
    return command->kind == step->kind && text_equal(command->arch, step->arch) &&
           text_equal(command->source, step->source);
}

/* Cuts the commands short after the failed one. Returns the compiler's that it stems from. */
static const struct step *find_compile(struct plan *commands, const struct step *failed,
                                       const char *compiler)
{
    size_t index = 0;
    while (index < commands->count && !does_the_same(&commands->steps[index], failed))
        index++;
    if (index < commands->count)
        commands->count = index + 1;
    while (index < commands->count) {
        const struct step *command = &commands->steps[index];
        if (command->kind != STEP_BUILTIN && text_equal(command->argv.items[0], compiler))
            return command;
        if (command->inputs.count == 0)
            break;
        index = plan_producer(commands, index, command->inputs.items[0]);
    }
    return NULL;
}

void draft_read_command_lines(struct incident *incident, const struct run *run)
{
    const struct toolchain *toolchain = run->backend.toolchain;
    const struct request *request = &run->call->request;
    struct draft *draft = &incident->draft;
    struct command_line *line = &draft->translated;
    draft->given.request = *request;
    copy_arguments(&draft->given);

    if (!backend_plain_command(request, &run->backend, &line->argv, &line->env)) {
        draft->translation = plan_preview();
        translation_render(request, &run->backend, &draft->translation);
        const struct step *compile =
            find_compile(&draft->translation, &incident->step, run->backend.path);
        if (compile == NULL)
            return;
        line->argv = compile->argv;
        line->env = compile->env;
    }
    line->request = (struct request){.dialect = toolchain, .args = strvec_copy(&line->argv)};
    strvec_remove(&line->request.args, 0);
    toolchain->parse(&line->request);
    copy_arguments(line);
}
