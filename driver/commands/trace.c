#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/commands/wording.h"
#include "driver/config/config.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define DEFAULT_NAME "trace.json"

enum {
    MOST_BARS = 8,
    BAR_WIDTH = 30,
    LONGEST_LABEL = 36,
};

struct build {
    struct past_call *calls; /* by their start */
    size_t count;
    uint64_t began;
    uint64_t ended;
};

static int compare_starts(const void *left, const void *right)
{
    const uint64_t left_start = ((const struct past_call *)left)->started;
    const uint64_t right_start = ((const struct past_call *)right)->started;
    return (left_start > right_start) - (left_start < right_start);
}

static struct build last_build(const struct journal *journal)
{
    const size_t first = journal_last_build(journal);
    struct build build = {.calls = arena_alloc((journal->count - first) * sizeof *build.calls)};
    for (size_t i = first; i < journal->count; i++) {
        const struct past_call *call = &journal->calls[i];
        if (call->outputs.count == 0 && call->step_count == 0)
            continue;
        build.calls[build.count++] = *call;
        build.ended = MAX(build.ended, call->started + call->duration);
    }
    qsort(build.calls, build.count, sizeof *build.calls, compare_starts);
    build.began = build.count == 0 ? 0 : build.calls[0].started;
    return build;
}

/* Viewers need the spans of a row not to overlap. `busy_until` has room for a row a span. */
static json_int_t take_row(uint64_t *busy_until, uint64_t started, uint64_t duration)
{
    json_int_t row = 0;
    while (busy_until[row] > started)
        row++;
    busy_until[row] = started + duration;
    return row;
}

/* Each job of a parallel build is a process, whose first thread is the call. */
static void add_call_events(json_t *events, const struct past_call *call, uint64_t began,
                            json_int_t job)
{
    static const char span[] = "{so ss ss sI sI sI sI s{so ss}}";
    const char *file = past_call_subject(call);
    json_array_append_new(events, json_pack(span, "name", report_json_text(path_base(file)), "cat",
                                            "call", "ph", "X", "pid", job, "tid", (json_int_t)1,
                                            "ts", (json_int_t)(call->started - began), "dur",
                                            (json_int_t)call->duration, "args", "file",
                                            report_json_text(file), "outcome",
                                            call_outcome_name(call->outcome)));
    uint64_t *busy_until = arena_alloc(call->step_count * sizeof *busy_until);
    for (size_t i = 0; i < call->step_count; i++) {
        const struct past_step *step = &call->steps[i];
        const uint64_t started = MAX(step->started, call->started);
        const char *name = text_format("%s%s%s", step->tool, step->arch[0] ? " " : "", step->arch);
        json_array_append_new(
            events,
            json_pack(span, "name", report_json_text(name), "cat", step_kind_name(step->kind), "ph",
                      "X", "pid", job, "tid", 2 + take_row(busy_until, started, step->duration),
                      "ts", (json_int_t)(started - began), "dur", (json_int_t)step->duration,
                      "args", "file", report_json_text(step->source), "outcome",
                      step->failed ? "failed" : step_origin_name(step->origin)));
    }
}

static json_t *chrome_trace(const struct build *build)
{
    json_t *events = json_array();
    uint64_t *busy_until = arena_alloc(build->count * sizeof *busy_until);
    json_int_t jobs = 0;
    for (size_t i = 0; i < build->count; i++) {
        const struct past_call *call = &build->calls[i];
        const json_int_t job = 1 + take_row(busy_until, call->started, call->duration);
        add_call_events(events, call, build->began, job);
        jobs = MAX(jobs, job);
    }
    for (json_int_t job = 1; job <= jobs; job++)
        json_array_append_new(events, json_pack("{ss ss sI s{ss}}", "name", "process_name", "ph",
                                                "M", "pid", job, "args", "name", "job"));
    return json_pack("{so ss}", "traceEvents", events, "displayTimeUnit", "ms");
}

struct bar {
    const char *label;
    uint64_t time;
};

struct chart {
    struct bar *bars;
    size_t count;
    size_t capacity;
};

static void chart_add(struct chart *chart, const char *label, uint64_t time)
{
    size_t index = 0;
    while (index < chart->count && !text_equal(chart->bars[index].label, label))
        index++;
    if (index == chart->count) {
        chart->bars = arena_reserve(chart->bars, &chart->capacity, index + 1, sizeof *chart->bars);
        chart->bars[chart->count++] = (struct bar){label, 0};
    }
    chart->bars[index].time += time;
}

static int compare_bars(const void *left, const void *right)
{
    const uint64_t left_time = ((const struct bar *)left)->time;
    const uint64_t right_time = ((const struct bar *)right)->time;
    return (left_time < right_time) - (left_time > right_time);
}

static const char *shortened(const char *label)
{
    if (strlen(label) <= LONGEST_LABEL)
        return label;
    const char *slash = strchr(label + strlen(label) - LONGEST_LABEL + 3, '/');
    return slash == NULL ? path_base(label) : text_format("...%s", slash);
}

static void chart_draw(struct chart *chart, const char *title, struct report_table *table)
{
    if (chart->count == 0)
        return;
    qsort(chart->bars, chart->count, sizeof *chart->bars, compare_bars);
    REPORT_ROW(table, "");
    REPORT_HEADINGS(table, title);
    for (size_t i = 0; i < MIN(chart->count, MOST_BARS); i++) {
        const struct bar *bar = &chart->bars[i];
        const size_t width = MAX(1, BAR_WIDTH * bar->time / MAX(1, chart->bars[0].time));
        REPORT_ROW(table, text_format("  %s", shortened(bar->label)), report_duration(bar->time),
                   report_styled(STYLE_GOOD, memset(arena_alloc(width + 1), '#', width)));
    }
}

static void print_charts(const struct build *build)
{
    struct chart files = {0};
    struct chart steps = {0};
    struct chart architectures = {0};
    size_t hits = 0;
    for (size_t i = 0; i < build->count; i++) {
        const struct past_call *call = &build->calls[i];
        hits += past_call_was_hit(call);
        chart_add(&files, report_short_path(past_call_subject(call)), call->duration);
        for (size_t j = 0; j < call->step_count; j++) {
            const struct past_step *step = &call->steps[j];
            chart_add(&steps, text_format("%s (%s)", step_kind_name(step->kind), step->tool),
                      step->duration);
            if (step->arch[0] != '\0')
                chart_add(&architectures, step->arch, step->duration);
        }
    }
    printf("The last build began at %s and took %s. Calls: %zu, hits: %zu.\n",
           report_moment(build->began), report_duration(build->ended - build->began), build->count,
           hits);
    struct report_table table = {.alignments = "lrl"};
    chart_draw(&files, "Slowest files", &table);
    chart_draw(&steps, "Slowest steps", &table);
    chart_draw(&architectures, "Slowest architectures", &table);
    report_print_table(&table, "");
}

static bool write_trace(const struct config *config, const struct build *build, const char *path)
{
    const struct store store = config_store(config);
    const int fd = path == NULL ? store_open_file(&store, DEFAULT_NAME, O_WRONLY | O_TRUNC)
                                : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    json_t *trace = chrome_trace(build);
    char *text = json_dumps(trace, JSON_COMPACT);
    const bool written = text != NULL && file_write_fd(fd, text, strlen(text));
    free(text);
    json_decref(trace);
    return close(fd) == 0 && written;
}

int command_trace(const struct config *config, const struct strvec *args)
{
    bool json = false;
    const char *path = NULL;
    const struct command_option options[] = {
        {"--json", &json, NULL}, {"-o", NULL, &path}, {"--output", NULL, &path}, {0}};
    if (!commands_parse("trace", args, options, 0, NULL))
        return EXIT_USAGE;
    if (!commands_need_cache(config))
        return EXIT_FAILURE;
    struct journal journal;
    journal_load(config, &journal);
    const struct build build = last_build(&journal);
    if (build.count == 0) {
        text_notify("no build is on record in %s", config->dir);
        return EXIT_FAILURE;
    }

    if (json)
        report_json(chrome_trace(&build));
    else
        print_charts(&build);
    if (json && path == NULL)
        return EXIT_SUCCESS;
    const char *shown = path == NULL ? path_join(config->dir, DEFAULT_NAME) : path;
    if (!write_trace(config, &build, path)) {
        text_notify("cannot write %s: %s", shown, strerror(errno));
        return EXIT_FAILURE;
    }
    if (!json)
        printf("\nOpen %s in ui.perfetto.dev or chrome://tracing.\n", shown);
    return EXIT_SUCCESS;
}
