/* REPORT.md. Text from the user or the compiler goes only in indented blocks, where no markup is
 * read. */
#include "driver/bundle/incident.h"

#include "driver/bundle/format.h"
#include "support/path.h"

#define QUOTED_LINES 40

const char *attempt_file(size_t index)
{
    return text_format("attempts/%02zu.txt", index + 1);
}

static void put_block(struct buffer *report, const char *text)
{
    const struct strvec lines = strvec_split(text, "\r\n");
    for (size_t i = 0; i < lines.count && i < QUOTED_LINES; i++)
        buffer_format(report, "    %s\n", lines.items[i]);
    if (lines.count > QUOTED_LINES)
        buffer_format(report, "    (and %zu more lines)\n", lines.count - QUOTED_LINES);
    if (lines.count > 0)
        buffer_append_text(report, "\n");
}

static void put_failure(struct buffer *report, const struct incident *incident)
{
    const struct fault *fault = &incident->fault;
    buffer_format(report, "# %s %s: %s %s\n\n", incident->toolchain->name,
                  incident->version == NULL ? "(unknown version)" : incident->version,
                  step_title(&incident->step), fault_verb(fault));
    put_block(report, fault->summary);
    buffer_format(report,
                  "**The attached bundle contains source code**, headers included. Check that it "
                  "may be shared before sending it to %s.\n\n",
                  reproducer_tracker(incident->toolchain, fault->step));
    if (fault->kind == FAULT_SOURCE)
        buffer_append_text(report, "This message usually means a mistake in the source or its "
                                   "flags, so nothing was retried.\n\n");
    buffer_format(report, "## Output\n\nThe exit status was %d.\n\n",
                  process_shell_status(incident->attempts[0].exit));
    put_block(report, strvec_join(&fault->lines, "\n"));
}

static void put_reproduction(struct buffer *report, const struct incident *incident)
{
    const struct draft *draft = &incident->draft;
    const struct replay_recipe *recipe =
        draft->preprocessed_is_exact ? &draft->preprocessed : &draft->sources;
    buffer_append_text(report, "## To reproduce\n\n"
                               "Unpack the bundle and run the script in it, naming the compiler "
                               "if it is not at the recorded path:\n\n"
                               "    sh " BUNDLE_SCRIPT " [COMPILER]\n\n"
                               "With a compiler named, that comes to:\n\n");
    put_block(report,
              text_format("compiler=%s\ncd %s\n%s", text_shell_quote(path_base(incident->compiler)),
                          text_shell_quote(recipe->folder), strvec_join(&recipe->commands, "\n")));
    if (draft->notes.count > 0) {
        buffer_append_text(report, "Note:\n\n");
        put_block(report, strvec_join(&draft->notes, "\n"));
    }
    buffer_append_text(report, "The original command was:\n\n");
    put_block(report, text_format("%s %s", draft->given.request.dialect->program,
                                  strvec_shell_quote(&draft->given.request.args)));
}

static void put_attempts(struct buffer *report, const struct incident *incident)
{
    struct buffer table = {0};
    for (size_t i = 1; i < incident->attempt_count; i++) {
        const struct attempt *attempt = &incident->attempts[i];
        buffer_format(&table, "%s  %s: %s (%s)\n",
                      process_succeeded(attempt->exit) ? "works" : "fails", attempt->title,
                      attempt->change, attempt_file(i));
    }
    if (table.size == 0)
        return;
    buffer_append_text(report, "## What was tried\n\n");
    put_block(report, buffer_text(&table));
}

const char *report_for(const struct incident *incident)
{
    struct buffer report = {0};
    put_failure(&report, incident);
    put_reproduction(&report, incident);
    put_attempts(&report, incident);
    buffer_append_text(&report, "## Version\n\n");
    put_block(&report, incident->version_text);
    buffer_append_text(&report, "The bundle's versions.txt lists the other tools.\n");
    return buffer_text(&report);
}
