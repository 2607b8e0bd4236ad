#include "driver/journal/format.h"

#include "support/arena.h"

#include <string.h>

#define CALL_MARK "cudacc call 1"
#define TOTALS_MARK "cudacc totals 1"

static void put_frame(struct buffer *file, const char *mark, const struct buffer *body)
{
    wire_put_text(file, mark);
    wire_put_number(file, hash_number(hash_buffer(body)));
    wire_put_bytes(file, body->data, body->size);
}

/* Searches for the mark, so that a torn write loses only its own frame. */
static bool get_frame(struct wire_reader *file, const char *mark, struct wire_reader *body)
{
    const size_t mark_size = strlen(mark) + 1;
    const char *found = NULL;
    while ((found = memmem(file->next, file->left, mark, mark_size)) != NULL) {
        file->left -= (size_t)(found - file->next) + mark_size;
        file->next = found + mark_size;
        struct wire_reader frame = *file;
        const uint64_t checksum = wire_get_number(&frame);
        const uint64_t size = wire_get_number(&frame);
        if (frame.failed || size > frame.left ||
            hash_number(hash_bytes(frame.next, size)) != checksum)
            continue;
        *body = (struct wire_reader){.next = frame.next, .left = size};
        *file = (struct wire_reader){.next = frame.next + size, .left = frame.left - size};
        return true;
    }
    return false;
}

static uint64_t get_below(struct wire_reader *body, uint64_t limit)
{
    const uint64_t number = wire_get_number(body);
    body->failed = body->failed || number >= limit;
    return body->failed ? 0 : number;
}

static void put_step(struct buffer *body, const struct past_step *step)
{
    wire_put_number(body, step->kind);
    wire_put_number(body, step->origin);
    wire_put_number(body, step->failed);
    wire_put_text(body, step->tool);
    wire_put_text(body, step->arch);
    wire_put_text(body, step->source);
    wire_put_text(body, step->why_unstored);
    wire_put_number(body, step->started);
    wire_put_number(body, step->duration);
    wire_put_number(body, step->work);
}

static void get_step(struct wire_reader *body, struct past_step *step)
{
    step->kind = (enum step_kind)get_below(body, STEP_KIND_COUNT);
    step->origin = (enum step_origin)get_below(body, STEP_ORIGIN_COUNT);
    step->failed = wire_get_number(body) != 0;
    step->tool = wire_get_text(body);
    step->arch = wire_get_text(body);
    step->source = wire_get_text(body);
    step->why_unstored = wire_get_text(body);
    step->started = wire_get_number(body);
    step->duration = wire_get_number(body);
    step->work = wire_get_number(body);
}

/* These follow the last step, where release 0.1.0's record ended. */
static void put_step_details(struct buffer *body, const struct past_step *step)
{
    wire_put_number(body, step->spent);
    wire_put_number(body, step->command);
    wire_put_number(body, step->key);
    wire_put_text(body, step->change);
}

static void get_step_details(struct wire_reader *body, struct past_step *step)
{
    step->spent = step->duration;
    step->change = "";
    if (body->left == 0)
        return;
    step->spent = wire_get_number(body);
    step->command = wire_get_number(body);
    step->key = wire_get_number(body);
    step->change = wire_get_text(body);
}

void journal_encode_call(struct buffer *file, const struct past_call *call)
{
    struct buffer body = {0};
    wire_put_number(&body, call->is_reset);
    wire_put_number(&body, call->outcome);
    wire_put_number(&body, call->started);
    wire_put_number(&body, call->duration);
    wire_put_number(&body, call->saved);
    wire_put_number(&body, call->verify_mismatch);
    wire_put_text(&body, call->reason);
    wire_put_text(&body, call->change);
    wire_put_text(&body, call->notice);
    wire_put_text(&body, call->folder);
    wire_put_text(&body, call->compiler);
    wire_put_texts(&body, &call->sources);
    wire_put_texts(&body, &call->outputs);
    wire_put_texts(&body, &call->arguments);
    wire_put_texts(&body, &call->variables);
    wire_put_number(&body, call->step_count);
    for (size_t i = 0; i < call->step_count; i++)
        put_step(&body, &call->steps[i]);
    for (size_t i = 0; i < call->step_count; i++)
        put_step_details(&body, &call->steps[i]);
    wire_put_text(&body, call->ignored_backend);
    put_frame(file, CALL_MARK, &body);
}

static bool get_call(struct wire_reader *body, struct past_call *call)
{
    call->is_reset = wire_get_number(body) != 0;
    call->outcome = (enum call_outcome)get_below(body, CALL_OUTCOME_COUNT);
    call->started = wire_get_number(body);
    call->duration = wire_get_number(body);
    call->saved = wire_get_number(body);
    call->verify_mismatch = wire_get_number(body) != 0;
    call->reason = wire_get_text(body);
    call->change = wire_get_text(body);
    call->notice = wire_get_text(body);
    call->folder = wire_get_text(body);
    call->compiler = wire_get_text(body);
    call->sources = wire_get_texts(body);
    call->outputs = wire_get_texts(body);
    call->arguments = wire_get_texts(body);
    call->variables = wire_get_texts(body);
    call->step_count = get_below(body, body->left);
    call->steps = arena_alloc(call->step_count * sizeof *call->steps);
    for (size_t i = 0; i < call->step_count; i++)
        get_step(body, &call->steps[i]);
    for (size_t i = 0; i < call->step_count; i++)
        get_step_details(body, &call->steps[i]);
    call->ignored_backend = body->left == 0 ? "" : wire_get_text(body);
    return !body->failed;
}

bool journal_decode_call(struct wire_reader *file, struct past_call *call)
{
    struct wire_reader body;
    while (get_frame(file, CALL_MARK, &body))
        if (get_call(&body, call))
            return true;
    return false;
}

/* Counted, so that the enumerations behind them can grow. */
static void put_numbers(struct buffer *body, const uint64_t *numbers, size_t count)
{
    wire_put_number(body, count);
    for (size_t i = 0; i < count; i++)
        wire_put_number(body, numbers[i]);
}

static void get_numbers(struct wire_reader *body, uint64_t *numbers, size_t room)
{
    const uint64_t count = get_below(body, room + 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = wire_get_number(body);
}

void journal_encode_totals(struct buffer *file, const struct totals *totals)
{
    const struct counts *counts = &totals->counts;
    struct buffer body = {0};
    wire_put_number(&body, counts->since);
    wire_put_number(&body, counts->saved);
    wire_put_number(&body, counts->rescues);
    wire_put_number(&body, counts->verify_mismatches);
    wire_put_number(&body, counts->links);
    put_numbers(&body, counts->calls, CALL_OUTCOME_COUNT);
    wire_put_number(&body, STEP_KIND_COUNT);
    for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++)
        put_numbers(&body, counts->steps[kind], STEP_ORIGIN_COUNT);
    wire_put_number(&body, totals->reason_count);
    for (size_t i = 0; i < totals->reason_count; i++) {
        wire_put_text(&body, totals->reasons[i].reason);
        wire_put_number(&body, totals->reasons[i].calls);
    }
    wire_put_number(&body, totals->rescued_count);
    for (size_t i = 0; i < totals->rescued_count; i++) {
        wire_put_text(&body, totals->rescued[i].output);
        wire_put_text(&body, totals->rescued[i].source);
        wire_put_text(&body, totals->rescued[i].notice);
    }
    wire_put_number(&body, counts->spent);
    put_frame(file, TOTALS_MARK, &body);
}

struct totals journal_decode_totals(const struct buffer *file)
{
    struct totals totals = {0};
    struct wire_reader reader = wire_read(file);
    struct wire_reader body;
    if (!get_frame(&reader, TOTALS_MARK, &body))
        return totals;
    struct counts *counts = &totals.counts;
    counts->since = wire_get_number(&body);
    counts->saved = wire_get_number(&body);
    counts->rescues = wire_get_number(&body);
    counts->verify_mismatches = wire_get_number(&body);
    counts->links = wire_get_number(&body);
    get_numbers(&body, counts->calls, CALL_OUTCOME_COUNT);
    const uint64_t kinds = get_below(&body, STEP_KIND_COUNT + 1);
    for (size_t kind = 0; kind < kinds; kind++)
        get_numbers(&body, counts->steps[kind], STEP_ORIGIN_COUNT);
    for (uint64_t left = wire_get_number(&body); left > 0 && !body.failed; left--) {
        const char *reason = wire_get_text(&body);
        totals_count_reason(&totals, reason, wire_get_number(&body));
    }
    for (uint64_t left = wire_get_number(&body); left > 0 && !body.failed; left--) {
        struct rescued_file rescued;
        rescued.output = wire_get_text(&body);
        rescued.source = wire_get_text(&body);
        rescued.notice = wire_get_text(&body);
        totals_list_rescue(&totals, rescued);
    }
    counts->spent = body.left == 0 ? 0 : wire_get_number(&body);
    return body.failed ? (struct totals){0} : totals;
}
