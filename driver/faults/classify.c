/* Which step failed, and how it ended, come first. Its output only refines that, line by line and
 * by anchored patterns, since source text can echo any phrase. */
#include "driver/faults/fault.h"

#include "support/arena.h"

#include <signal.h>
#include <string.h>

enum {
    SHELL_SIGNAL_BASE = 128,
    LINE_LIMIT = 1000, /* bytes of a line that patterns see */
    SUMMARY_LIMIT = 200,
    SIGNATURE_WORDS = 14,
};

/* The signals that say something about the tool. Any other came from outside, as Ctrl-C does. */
static const struct signal_meaning {
    int number;
    enum fault_kind kind;
    const char *text; /* as shells print it */
} signal_meanings[] = {
    {SIGSEGV, FAULT_CRASH, "Segmentation fault"},
    {SIGABRT, FAULT_CRASH, "Aborted"},
    {SIGBUS, FAULT_CRASH, "Bus error"},
    {SIGILL, FAULT_CRASH, "Illegal instruction"},
    {SIGFPE, FAULT_CRASH, "Floating point exception"},
    {SIGTRAP, FAULT_CRASH, "Trace/breakpoint trap"},
    {SIGSYS, FAULT_CRASH, "Bad system call"},
    {SIGKILL, FAULT_MEMORY, "Killed"},
    {SIGXCPU, FAULT_HANG, "CPU time limit exceeded"},
};

static const struct signal_meaning *signal_that_ended(struct process_exit exit)
{
    /* A tool may be a script that reports its child's death. */
    const int number = exit.how == PROCESS_SIGNALLED ? exit.code : exit.code - SHELL_SIGNAL_BASE;
    for (size_t i = 0; i < COUNT_OF(signal_meanings); i++)
        if (signal_meanings[i].number == number)
            return &signal_meanings[i];
    return NULL;
}

/* Whether someone stopped the tool, or a script around it, as Ctrl-C does. */
static bool was_stopped(struct process_exit exit)
{
    const int number = exit.code - SHELL_SIGNAL_BASE;
    if (exit.how == PROCESS_EXITED)
        return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
    return exit.how != PROCESS_SIGNALLED || signal_that_ended(exit) == NULL;
}

static const struct signal_meaning *signal_named_in(const char *line)
{
    const char *padded = text_format("%s ", line);
    for (size_t i = 0; i < COUNT_OF(signal_meanings); i++) {
        const struct signal_meaning *meaning = &signal_meanings[i];
        if (strstr(line, meaning->text) != NULL ||
            strstr(padded, text_format("signal %d ", meaning->number)) != NULL ||
            strstr(padded, text_format("code %d ", SHELL_SIGNAL_BASE + meaning->number)) != NULL)
            return meaning;
    }
    return NULL;
}

static const char *without_colours(const char *line)
{
    char *plain = text_slice(line, strnlen(line, LINE_LIMIT));
    char *end = plain;
    for (const char *next = plain; *next != '\0'; next++) {
        if (next[0] == '\033' && next[1] == '[') {
            next += 2 + strspn(next + 2, "0123456789;");
            if (*next == '\0')
                break;
        } else {
            *end++ = *next;
        }
    }
    *end = '\0';
    return plain;
}

/* A line that a caret points into is the user's source. */
static void read_lines(const char *output, struct fault *fault)
{
    const struct strvec all = strvec_split(output, "\r\n");
    struct strvec *lines = &fault->lines;
    for (size_t i = 0; i < all.count; i++) {
        const char *line = without_colours(all.items[i]);
        const bool is_caret = strchr(line, '^') != NULL && line[strspn(line, " \t|~^")] == '\0';
        if (!is_caret) {
            strvec_push(lines, line);
        } else if (lines->count > 1) {
            strvec_push(&fault->quoted, lines->items[lines->count - 1]);
            strvec_remove(lines, lines->count - 1);
        }
    }
}

static const struct message_rule *find_message(const struct fallback_rules *rules,
                                               const char *compiler, enum step_kind step,
                                               const char *line)
{
    for (size_t i = 0; i < rules->message_count; i++) {
        const struct rule_scope *scope = &rules->messages[i].scope;
        if ((scope->compilers.count == 0 || strvec_contains(&scope->compilers, compiler)) &&
            (scope->steps == 0 || step == STEP_WHOLE || (scope->steps & 1U << step) != 0) &&
            regexec(scope->pattern, line, 0, NULL, 0) == 0)
            return &rules->messages[i];
    }
    return NULL;
}

/* The first known line decides. After that, a mistake in the source and a crash, in either order,
 * make a failure that is worth a report but no retry. */
static bool read_messages(const struct fallback_rules *rules, struct fault *fault)
{
    const enum step_kind step = fault->step;
    bool known = false;
    for (size_t i = 0; i < fault->lines.count; i++) {
        const char *line = fault->lines.items[i];
        const struct message_rule *rule = find_message(rules, fault->compiler, step, line);
        if (rule == NULL)
            continue;
        if (!known) {
            fault->kind = rule->means;
            fault->summary = line;
            if (step == STEP_WHOLE && __builtin_popcount(rule->scope.steps) == 1)
                fault->step = (enum step_kind)__builtin_ctz(rule->scope.steps);
        } else if ((fault->kind == FAULT_BACKEND && rule->means == FAULT_SOURCE) ||
                   (fault->kind == FAULT_USER && rule->means == FAULT_CRASH &&
                    signal_named_in(line) != NULL)) {
            fault->kind = FAULT_SOURCE;
            fault->summary = line;
        }
        known = true;
    }
    return known;
}

static bool is_backend_step(enum step_kind step)
{
    return step == STEP_DEVICE_COMPILE || step == STEP_DEVICE_ASSEMBLE || step == STEP_FATBIN ||
           step == STEP_DEVICE_LINK;
}

static void read_ending(const struct fallback_rules *rules, struct process_exit exit,
                        struct fault *fault)
{
    const struct signal_meaning *ending = signal_that_ended(exit);
    if (exit.how == PROCESS_TIMED_OUT) {
        fault->kind = FAULT_HANG;
        fault->summary = "no end within the time limit";
    } else if (was_stopped(exit)) {
        fault->kind = FAULT_USER;
        fault->was_stopped = true;
    } else if (read_messages(rules, fault)) {
        if (ending != NULL && fault->kind == FAULT_USER) {
            fault->kind = FAULT_SOURCE;
            fault->summary = ending->text;
        }
    } else if (ending != NULL) {
        fault->kind = ending->kind;
        fault->summary = ending->text;
    } else if (is_backend_step(fault->step)) {
        fault->kind = FAULT_BACKEND;
        fault->summary = fault->lines.count > 0 ? fault->lines.items[fault->lines.count - 1]
                                                : text_format("exit status %d", exit.code);
    }
}

/* Words that hold a number or a file name differ between runs, and as a source is reduced. */
static const char *stable_words(const char *line)
{
    const struct strvec words = strvec_split(line, " \t");
    struct strvec kept = {0};
    for (size_t i = 0; i < words.count && kept.count < SIGNATURE_WORDS; i++) {
        const char *word = words.items[i];
        const char *dot = strchr(word, '.');
        const bool varies = strpbrk(word, "0123456789/") != NULL || (dot != NULL && dot[1] != '\0');
        if (!varies)
            strvec_push(&kept, word);
        else if (kept.count == 0 || !text_equal(kept.items[kept.count - 1], "*"))
            strvec_push(&kept, "*");
    }
    return strvec_join(&kept, " ");
}

struct fault fault_classify(const struct fallback_rules *rules, const char *compiler,
                            enum step_kind step, struct process_exit exit, const char *output)
{
    struct fault fault = {.compiler = compiler, .step = step};
    read_lines(output, &fault);
    read_ending(rules, exit, &fault);
    if (fault.summary == NULL)
        fault.summary = text_format("exit status %d", process_shell_status(exit));

    /* Each driver words a signal in its own way, and the tool itself says nothing. */
    const struct signal_meaning *named =
        fault.kind == FAULT_USER ? NULL : signal_named_in(fault.summary);
    if (named != NULL && fault.kind == FAULT_CRASH)
        fault.kind = named->kind;
    fault.signature = named != NULL ? named->text : stable_words(fault.summary);
    if (strlen(fault.summary) > SUMMARY_LIMIT)
        fault.summary = text_format("%.*s...", SUMMARY_LIMIT, fault.summary);
    return fault;
}

bool fault_is_repeated(const struct fault *step, const struct fault *whole)
{
    if (text_equal(step->signature, whole->signature) && step->lines.count == 0)
        return true;
    /* A driver that reports a crash may print more than the step, and say it in other words. */
    if (step->kind == whole->kind && step->kind != FAULT_USER)
        return true;
    const char *wanted =
        step->lines.count == 0
            ? NULL
            : stable_words(strvec_contains(&step->lines, step->summary) ? step->summary
                                                                        : step->lines.items[0]);
    for (size_t i = 0; i < whole->lines.count; i++)
        if (text_equal(stable_words(whole->lines.items[i]), wanted))
            return true;
    return false;
}

bool fault_is_retried(const struct fault *fault)
{
    return fault->kind != FAULT_USER && fault->kind != FAULT_SOURCE;
}

const char *fault_verb(const struct fault *fault)
{
    static const char *const verbs[FAULT_KIND_COUNT] = {
        [FAULT_USER] = "failed",   [FAULT_SOURCE] = "failed",  [FAULT_BACKEND] = "failed",
        [FAULT_CRASH] = "crashed", [FAULT_HANG] = "timed out", [FAULT_MEMORY] = "ran out of memory",
    };
    return verbs[fault->kind];
}
