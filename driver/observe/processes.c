#include "driver/observe/processes.h"

#include "support/arena.h"
#include "support/file.h"

#include <sys/stat.h>

/* The index of that process's latest program, or `count`. */
static size_t latest(const struct programs *programs, uint32_t pid)
{
    for (size_t i = programs->count; i-- > 0;)
        if (programs->items[i].pid == pid)
            return i;
    return programs->count;
}

/* Whether the first start of this process from `index` on is of that file, or fails. */
static bool next_start_is(const struct events *events, size_t index, uint32_t pid, uint64_t inode)
{
    for (const struct event *event = events->items + index; event < events->items + events->count;
         event++)
        if (event->pid == pid &&
            (event->kind == EVENT_EXECUTED || event->kind == EVENT_NOT_STARTED))
            return event->kind == EVENT_NOT_STARTED || event->number == inode;
    return false;
}

struct programs programs_of(const struct step *step, const struct events *events)
{
    struct programs programs = {.of_event = arena_alloc(events->count * sizeof(size_t))};
    const char *first =
        file_find_program(step->argv.items[0], process_variable(&step->env, "PATH"));
    struct stat status;
    programs.are_all = programs.has_first =
        events->count > 0 && first != NULL && stat(first, &status) == 0 &&
        next_start_is(events, 0, events->items->pid, status.st_ino);
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (event->kind == EVENT_EXECUTED)
            LIST_APPEND(&programs,
                        (struct program){event->text, event->pid, .inode = event->number});
        else if (event->kind == EVENT_STARTING || event->kind == EVENT_SPAWNED)
            programs.are_all &= next_start_is(events, event->kind == EVENT_SPAWNED ? 0 : i,
                                              event->pid, event->number);
        const size_t index = latest(&programs, event->pid);
        if (index >= programs.count)
            continue;
        struct program *program = &programs.items[index];
        programs.of_event[i] = index;
        program->is_interpreter |= event->kind == EVENT_INTERPRETER;
        if (event->kind == EVENT_INHERITED)
            program->inherited = event->number;
        if (event->kind == EVENT_ARGUMENT)
            strvec_push(&program->arguments, event->text);
    }
    programs.are_all &= programs.count > 0;
    return programs;
}

/* The options that decide what the compiler writes and prints, beyond what its steps do. */
static const char *driver_options(const struct toolchain *toolchain, struct strvec args)
{
    struct request request = {.dialect = toolchain, .args = args};
    toolchain->parse(&request);
    struct strvec words = {0};
    for (size_t i = 0; i < request.arguments.count; i++) {
        const struct argument *argument = &request.arguments.items[i];
        const enum argument_role role = argument_role(argument);
        if (role == ROLE_DROPPED || role == ROLE_PHASE || role == ROLE_INPUT ||
            strvec_contains(&argument->values, "native") ||
            (argument->option != NULL &&
             (argument->option->traits & (OPTION_QUERY | OPTION_UNPLANNED | OPTION_STEPS_ONLY)) !=
                 0))
            strvec_extend(&words, &argument->words);
    }
    return strvec_shell_quote(&words);
}

/* Such a script may do one thing when it is asked for a plan, and another for the compile, or for
 * another output. */
static bool examines_arguments(const char *path)
{
    const struct strvec lines = file_is_script(path) ? file_script_lines(path) : (struct strvec){0};
    for (size_t i = 0; i < lines.count; i++)
        if (text_contains_any(lines.items[i], TEXTS("$1", "${1", "$2", "$*", "$#", "case ", "for ",
                                                    "shift", "grep", "argv", "ARGV")))
            return true;
    return false;
}

bool programs_show_plain_compiler(const struct programs *programs, const struct step *step,
                                  const struct toolchain *toolchain)
{
    if (programs->count == 0 || !programs->has_first)
        return false;
    const struct program *first = programs->items;
    const struct program *last = &programs->items[latest(programs, first->pid)];
    for (const struct program *each = first; each < first + programs->count; each++) {
        /* When the compiler is a child, the wrapper goes on afterwards. */
        if (each->pid != first->pid ? strvec_contains(&each->arguments, toolchain->dry_run_flag)
                                    : each->is_interpreter && examines_arguments(each->path))
            return false;
    }
    return !last->is_interpreter && last->inherited == first->inherited &&
           (last == first ||
            (programs->are_all &&
             text_equal(driver_options(toolchain, last->arguments),
                        driver_options(toolchain, strvec_from(step->argv.items + 1)))));
}
