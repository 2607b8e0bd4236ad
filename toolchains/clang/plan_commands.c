/* Reading what `clang -###` prints, and fitting its -cc1 commands for the cache. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/hash.h"

#include <string.h>
#include <unistd.h>

const char *clang_word_after(const struct strvec *argv, const char *flag)
{
    size_t at = strvec_find(argv, flag);
    return at + 1 < argv->count ? argv->items[at + 1] : NULL;
}

/* Reads ` "word" "word"` to the end of the line, and returns what follows; NULL if it is not that.
 */
static const char *read_command(const char *text, struct strvec *words)
{
    while (text_starts(text, " \"")) {
        struct buffer word = {0};
        for (text += 2; *text != '"'; text++) {
            text += *text == '\\';
            if (*text == '\0')
                return NULL;
            buffer_append(&word, text, 1);
        }
        strvec_push(words, buffer_text(&word));
        text++;
    }
    return *text == '\n' ? text + 1 : NULL;
}

bool clang_ask_commands(const struct plan *plan, const struct strvec *argv,
                        struct clang_commands *commands, struct buffer *remarks)
{
    struct strvec question = strvec_copy(argv);
    struct strvec env = {0};
    struct buffer out = {0};
    struct buffer err = {0};
    strvec_insert(&question, 1, "-###");
    /* clang decides on colours by its own stderr, and tells its steps. */
    if (isatty(STDERR_FILENO) && !text_equal(process_variable(&env, "TERM"), "dumb") &&
        process_variable(&env, "TERM") != NULL && process_variable(&env, "NO_COLOR") == NULL)
        strvec_insert(&question, 1, "-fcolor-diagnostics");
    if (!process_succeeded(plan->ask(plan, &question, &env, &out, &err)) || out.size > 0)
        return false;

    const char *text = buffer_text(&err);
    while (text != NULL && *text != '\0') {
        if (text_starts(text, " \"")) {
            commands->items = arena_reserve(commands->items, &commands->capacity,
                                            commands->count + 1, sizeof *commands->items);
            commands->items[commands->count] = (struct strvec){0};
            text = read_command(text, &commands->items[commands->count++]);
            continue;
        }
        const char *line = text_slice(text, strcspn(text, "\n"));
        /* Before release 18, an error leaves the status of -### at 0. */
        if (strstr(line, "error: ") != NULL)
            return false;
        if (strstr(line, "warning: ") != NULL || strstr(line, "note: ") != NULL)
            buffer_format(remarks, "%s\n", line);
        text += strlen(line) + (text[strlen(line)] == '\n');
    }
    return text != NULL && commands->count > 0;
}

static size_t find_prefix(const struct strvec *argv, const char *prefix)
{
    size_t at = 0;
    while (at < argv->count && !text_starts(argv->items[at], prefix))
        at++;
    return at;
}

static bool has_prefix(const struct strvec *argv, const char *prefix)
{
    return find_prefix(argv, prefix) < argv->count;
}

static void remove_prefix(struct strvec *argv, const char *prefix)
{
    if (has_prefix(argv, prefix))
        strvec_remove(argv, find_prefix(argv, prefix));
}

/* With relocatable code, the unit's id is added to the names of static kernels and variables. */
static bool shows_call_id(const struct step *step)
{
    const char *path = step->outputs[0].path;
    return file_contains(path, "__static__") || file_contains(path, "__intern__") ||
           (step->kind == STEP_HOST_COMPILE && clang_object_can_be_linked_twice(path));
}

void clang_generalise_step(const struct plan *plan, struct step *step, bool keeps_unit_id)
{
    struct strvec *argv = &step->argv;
    step->reads_source = text_equal(argv->items[argv->count - 1], step->source);
    if (!has_prefix(argv, "-debug-info-kind="))
        remove_prefix(argv, "-fdebug-compilation-dir=");
    if (!strvec_contains(argv, "-fcoverage-mapping") && !step->uncached)
        remove_prefix(argv, "-fcoverage-compilation-dir=");
    remove_prefix(argv, "-object-file-name=");
    size_t dump = strvec_find(argv, "-dumpdir");
    for (int i = 0; i < 2 && dump < argv->count; i++)
        strvec_remove(argv, dump);

    /* clang makes the id of all the arguments, so that another architecture would change it. */
    if (!keeps_unit_id)
        remove_prefix(argv, "-cuid=");
    if (!strvec_contains(argv, "-fgpu-rdc") || step->output_count == 0)
        return;
    step->shows_call_id = shows_call_id;
    if (keeps_unit_id)
        return;
    step->key_argv = strvec_copy(argv);
    const char *unit = hash_hex(hash_text(text_format("%s %s", plan->call_id, step->source)));
    strvec_insert(argv, 2, text_format("-cuid=%.16s", unit));
}
