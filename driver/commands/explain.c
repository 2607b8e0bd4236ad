#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/commands/wording.h"
#include "support/path.h"

#include <stdio.h>
#include <stdlib.h>

/* `real` is where `typed` leads. When that is nowhere, any path that ends like it will do. */
static bool names_file(const struct past_call *call, const char *typed, const char *real)
{
    struct strvec names = strvec_copy(&call->sources);
    strvec_extend(&names, &call->outputs);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (text_equal(path_base(name), path_base(typed)) &&
            (real != NULL ? text_equal(path_real(path_join(call->folder, name)), real)
                          : text_ends(past_call_path(call, name), path_join("/", typed))))
            return true;
    }
    return false;
}

/* The last call that compiled or made `file`; for NULL, the last that had a source. One that only
 * listed dependencies, as a Makefile's may after the compile, counts only if there is no other. */
static size_t find_call(const struct journal *journal, const char *file)
{
    const char *real = file == NULL ? NULL : path_real(file);
    size_t listing = journal->count;
    for (size_t i = journal->count; i-- > 0;) {
        const struct past_call *call = &journal->calls[i];
        if (!(file == NULL ? call->sources.count > 0 : names_file(call, file, real)))
            continue;
        if (call->outputs.count > 0)
            return i;
        listing = listing == journal->count ? i : listing;
    }
    return listing == journal->count && file == NULL && journal->count > 0 ? journal->count - 1
                                                                           : listing;
}

static json_t *text_or_null(const char *text)
{
    return report_json_text(text[0] == '\0' ? NULL : text);
}

static json_t *call_json(const struct journal *journal, size_t index)
{
    const struct past_call *call = &journal->calls[index];
    const struct strvec causes = causes_of_miss(journal, index);
    json_t *steps = json_array();
    for (size_t i = 0; i < call->step_count; i++) {
        const struct past_step *step = &call->steps[i];
        json_array_append_new(
            steps,
            json_pack("{ss so so ss sb sb so so so}", "kind", step_kind_name(step->kind), "tool",
                      report_json_text(step->tool), "arch", text_or_null(step->arch), "origin",
                      step_origin_name(step->origin), "reused", origin_is_reuse(step->origin),
                      "failed", step->failed, "seconds", report_json_seconds(step->duration),
                      "reason", text_or_null(step->why_unstored), "cause",
                      text_or_null(cause_of_step(journal, index, step))));
    }
    const bool has_reason = call->reason[0] != '\0';
    return json_pack(
        "{so so so so so so ss so so so so so so}", "file", text_or_null(past_call_subject(call)),
        "outputs", report_json_texts(&call->outputs), "folder", report_json_text(call->folder),
        "compiler", text_or_null(call->compiler), "started", report_json_seconds(call->started),
        "seconds", report_json_seconds(call->duration), "outcome", call_outcome_name(call->outcome),
        "causes", report_json_texts(&causes), "reason", text_or_null(call->reason), "remedy",
        text_or_null(has_reason ? reason_advice(call->reason)->remedy : ""), "notice",
        text_or_null(call->notice), "ignored_backend", text_or_null(call->ignored_backend), "steps",
        steps);
}

static const char *verdict(const struct past_call *call)
{
    const char *took = report_duration(call->duration);
    switch (call->outcome) {
    case CALL_HIT:
    case CALL_REMOTE_HIT:
        return text_format("%s%s in %s, which saved %s", report_styled(STYLE_GOOD, "a hit"),
                           call->outcome == CALL_HIT ? "" : " from the shared cache", took,
                           report_duration(call->saved));
    case CALL_MISS:
        return text_format("%s in %s", report_styled(STYLE_WARNING, "compiled"), took);
    case CALL_FAILED:
        return text_format("%s after %s", report_styled(STYLE_BAD, "failed"), took);
    case CALL_BYPASS:
        break;
    }
    return report_styled(STYLE_WARNING, "passed to the plain compiler");
}

static const char *step_verdict(const struct past_step *step)
{
    static const char *const words[STEP_ORIGIN_COUNT] = {
        [ORIGIN_RAN] = "ran",
        [ORIGIN_CACHE] = "reused",
        [ORIGIN_REMOTE_CACHE] = "reused from the shared cache",
        [ORIGIN_SAME_IR] = "reused, as the device IR is the same",
        [ORIGIN_WORKER] = "ran on a worker",
        [ORIGIN_SNAPSHOT] = "ran from a snapshot",
        [ORIGIN_PRECOMPILED] = "ran with a precompiled header",
        [ORIGIN_SAME_TOKENS] = "reused, as the tokens are the same",
        [ORIGIN_REBOUND] = "reused, with the new fatbin",
    };
    if (step->failed)
        return report_styled(STYLE_BAD, "failed");
    return origin_is_reuse(step->origin) ? report_styled(STYLE_GOOD, words[step->origin])
                                         : words[step->origin];
}

static void print_call(const struct journal *journal, size_t index)
{
    const struct past_call *call = &journal->calls[index];
    const struct strvec causes = causes_of_miss(journal, index);
    const char *subject = report_short_path(past_call_subject(call));
    printf("%s: %s %s\n",
           report_styled(STYLE_HEADING, subject[0] == '\0' ? "The last call" : subject),
           verdict(call),
           report_styled(STYLE_FAINT, text_format("(%s)", report_moment(call->started))));
    struct report_table notes = {.alignments = "ll"};
    for (size_t i = 0; i < causes.count; i++)
        REPORT_ROW(&notes, i == 0 ? "Why:" : "", causes.items[i]);
    if (call->reason[0] != '\0') {
        const struct reason_advice *advice = reason_advice(call->reason);
        REPORT_ROW(&notes, "Not cached:", text_format("%s (%s)", advice->meaning, call->reason));
        REPORT_ROW(&notes, "To do:", advice->remedy);
    }
    if (call->ignored_backend[0] != '\0')
        REPORT_ROW(&notes, "Backend:",
                   text_format("%s, not %s: a launcher ignores CUDACC_BACKEND. To translate, make "
                               "cudacc the compiler",
                               call->compiler, call->ignored_backend));
    const struct strvec notice = strvec_split(call->notice, "\n");
    for (size_t i = 0; i < notice.count; i++)
        REPORT_ROW(&notes, i == 0 ? report_styled(STYLE_WARNING, "Rescued:") : "", notice.items[i]);
    report_print_table(&notes, "  ");

    struct report_table steps = {.alignments = "lllrl"};
    for (size_t i = 0; i < call->step_count && call->outcome != CALL_BYPASS; i++) {
        const struct past_step *step = &call->steps[i];
        const char *cause = cause_of_step(journal, index, step);
        REPORT_ROW(&steps, step_kind_name(step->kind), step->tool, step->arch,
                   report_duration(step->duration),
                   text_format("%s%s%s", step_verdict(step), *cause == '\0' ? "" : ": ", cause));
    }
    if (steps.cells.count > 0)
        puts("  Steps:");
    report_print_table(&steps, "    ");
}

static void explain_last_build(const struct journal *journal, bool json)
{
    json_t *calls = json_array();
    size_t hits = 0;
    for (size_t i = journal_last_build(journal); i < journal->count; i++) {
        const struct past_call *call = &journal->calls[i];
        const bool is_hit = past_call_was_hit(call);
        hits += is_hit;
        if (json) {
            json_array_append_new(calls, call_json(journal, i));
        } else if (!is_hit && call->sources.count > 0) {
            print_call(journal, i);
            putchar('\n');
        }
    }
    if (json) {
        report_json(calls);
    } else {
        json_decref(calls);
        printf("Hits in the last build: %zu\n", hits);
    }
}

int command_explain(const struct config *config, const struct strvec *args)
{
    bool json = false;
    bool all = false;
    const struct command_option options[] = {{"--json", &json, NULL}, {"--all", &all, NULL}, {0}};
    struct strvec files = {0};
    if (!commands_parse("explain", args, options, 1, &files))
        return EXIT_USAGE;
    if (all && files.count > 0)
        return commands_usage_error("explain", "give either --all or a file");
    if (!commands_need_cache(config))
        return EXIT_FAILURE;

    struct journal journal;
    journal_load(config, &journal);
    const char *file = files.count > 0 ? files.items[0] : NULL;
    const size_t index = find_call(&journal, file);
    if (index == journal.count) {
        text_notify("no compile%s%s is on record in %s", file == NULL ? "" : " of ",
                    file == NULL ? "" : file, config->dir);
        text_notify("if there was one, the build may call the compiler without cudacc");
        return EXIT_FAILURE;
    }
    if (all)
        explain_last_build(&journal, json);
    else if (json)
        report_json(call_json(&journal, index));
    else
        print_call(&journal, index);
    return EXIT_SUCCESS;
}
