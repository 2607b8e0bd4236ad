#include "driver/observe/judge.h"

#include "cache/digests.h"
#include "cache/observation.h"
#include "driver/observe/facts.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

struct watch {
    const struct call *call;
    const struct plan *plan;
    const struct step *step;
    struct step_result *result;
    struct observation_context context;
    const char *cwd;
    struct strset written;
    struct strset seen;
    struct strvec absent;
    struct strvec resolved;
    struct strset programs;    /* by base name */
    struct observations reads; /* of data, as opposed to programs */
    uint64_t source_inode;
    bool records_stamps;
    bool saw_source;
};

static void refuse(const struct watch *watch, const char *reason)
{
    if (watch->result->why_unstored == NULL)
        watch->result->why_unstored = reason;
}

static void take(struct watch *watch, enum observation_kind kind, const char *name)
{
    if (!observations_take(&watch->result->observations, &watch->context, kind, name))
        refuse(watch, REASON_UNOBSERVED);
}

/* These are cheaper together than one by one. */
static void take_gathered(struct watch *watch)
{
    struct observations *list = &watch->result->observations;
    if (!observations_take_absences(list, &watch->absent) ||
        !real_paths_take(list, &watch->context, &watch->resolved))
        refuse(watch, REASON_INPUT_CHANGED);
}

/* What we hash now must be what the tool read then. */
static void take_unchanged(struct watch *watch, enum observation_kind kind,
                           const struct event *event)
{
    struct stat status;
    take(watch, kind, event->path);
    if (stat(event->path, &status) != 0 || (event->inode != 0 && status.st_ino != event->inode) ||
        ctime_is_after(&status, watch->call->started))
        refuse(watch, REASON_INPUT_CHANGED);
}

/* The C library searches PATH out of our sight. A step's PATH is its own folders and then ours. */
static void take_search(struct watch *watch, const char *program)
{
    /* The backend is found again on every call, so only other searches are recorded. */
    if (text_equal(program, watch->call->backend.path))
        return;
    const char *list = process_variable(&watch->step->env, "PATH");
    const struct strvec folders = path_list(list);
    const size_t found = strvec_find(&folders, path_folder(program));
    if (found == folders.count && !text_equal(file_find_program(path_base(program), list), program))
        return;
    const char *ours = getenv("PATH");
    if (ours == NULL || !text_ends(list, ours) ||
        !text_equal(file_find_program(path_base(program), list), program)) {
        take(watch, OBSERVED_VARIABLE, "PATH");
        return;
    }
    const size_t own_count = folders.count - path_list(ours).count;
    for (size_t i = 0; i < own_count && i < found; i++) {
        const char *passed_over = path_join(folders.items[i], path_base(program));
        if (file_exists(passed_over))
            take(watch, OBSERVED_TYPE, passed_over);
        else
            strvec_push(&watch->absent, passed_over);
    }
    if (found >= own_count)
        take(watch, OBSERVED_PROGRAM, path_base(program));
}

static bool is_declared(const struct step *step, const char *path)
{
    for (size_t i = 0; i < step->output_count; i++)
        if (text_equal(step->outputs[i].path, path))
            return true;
    return strvec_contains(&step->inputs, path);
}

static bool is_pseudo_file(const char *path)
{
    if (text_starts(path, "/proc/self/cwd/") || text_starts(path, "/proc/self/root/"))
        return false;
    return text_starts(path, "/proc/") || text_starts(path, "/sys/") ||
           (text_starts(path, "/dev/") && !text_starts(path, "/dev/shm/"));
}

static void check_write(struct watch *watch, const char *path)
{
    if (is_declared(watch->step, path) || is_pseudo_file(path) || !file_exists(path))
        return;
    /* Beside a private output, it would never reach the user. */
    if (path_is_within(path, plan_folder(watch->plan)))
        watch->result->plan_error = REASON_SIDE_OUTPUT;
    else if (!path_is_within(path, watch->call->scratch))
        refuse(watch, REASON_SIDE_OUTPUT);
}

static bool is_irrelevant(struct watch *watch, const struct event *event)
{
    const char *path = event->path;
    if (event->kind == EVENT_READ &&
        (text_starts(path, "/dev/fd/") || text_starts(path, "/proc/self/fd/")))
        refuse(watch, REASON_SPECIAL_FILE);
    if (is_declared(watch->step, path) || strset_contains(&watch->written, path) ||
        is_pseudo_file(path))
        return true;
    if (path_is_within(path, watch->call->scratch)) {
        /* Nothing made this step wait for that file. */
        if (event->kind == EVENT_READ &&
            plan_producer(watch->plan, watch->plan->count, path) < watch->plan->count)
            watch->result->plan_error = REASON_UNKNOWN_PLAN;
        return true;
    }
    /* That the working folder exists, or an output already does, says nothing. */
    return event->kind != EVENT_READ && ((path[0] == '/' && path_is_within(watch->cwd, path)) ||
                                         text_equal(path, getenv("PWD")) || text_equal(path, ".") ||
                                         strvec_contains(&watch->call->request.outputs, path));
}

static void take_event(struct watch *watch, const struct event *event)
{
    struct observations *taken = &watch->result->observations;
    const size_t before = taken->count;
    switch (event->kind) {
    case EVENT_READ:
        take_unchanged(watch, OBSERVED_CONTENTS, event);
        if (taken->count > before)
            observations_add(&watch->reads, &taken->items[before]);
        break;
    case EVENT_EXECUTED:
        take_search(watch, event->path);
        take_unchanged(watch, OBSERVED_CONTENTS, event);
        break;
    case EVENT_LOADED:
        take_unchanged(watch, OBSERVED_CONTENTS, event);
        break;
    case EVENT_LISTED:
        take_unchanged(watch, OBSERVED_LISTING, event);
        break;
    case EVENT_PRESENT:
        if (watch->records_stamps && !file_is_folder(event->path))
            take_unchanged(watch, OBSERVED_STAMP, event);
        else
            take(watch, OBSERVED_TYPE, event->path);
        break;
    case EVENT_RESOLVED:
        /* A relocated path stays apart, since call_cache_gather drops it by its name. */
        if (strvec_contains(&watch->call->request.relocated_paths, event->path))
            take(watch, OBSERVED_REAL_PATH, event->path);
        else
            strvec_push(&watch->resolved, event->path);
        break;
    case EVENT_ABSENT:
        strvec_push(&watch->absent, event->path);
        break;
    default:
        refuse(watch, REASON_UNOBSERVED);
    }
}

/* What the other events are judged by, wherever in the log they come. */
static void note_programs_and_writes(struct watch *watch, const struct event *event)
{
    if (event->kind == EVENT_EXECUTED)
        strset_add(&watch->programs, path_base(event->path));
    if (event->kind == EVENT_EXECUTED || event->kind == EVENT_LOADED)
        strset_add(&watch->result->programs, event->path);
    if (event->kind == EVENT_WROTE && strset_add(&watch->written, event->path))
        check_write(watch, event->path);
}

static void note_reads(struct watch *watch, const struct event *event)
{
    watch->saw_source |= event->kind == EVENT_READ && event->inode == watch->source_inode;
    if (event->kind == EVENT_CLOCK) {
        if (watch->step->reads_source)
            refuse(watch, REASON_TIME_MACRO);
    } else if (event->kind == EVENT_STARTING) {
        if (!strset_contains(&watch->programs, path_base(event->path)))
            refuse(watch, REASON_UNOBSERVED);
    } else if (event->kind != EVENT_WROTE &&
               strset_add(&watch->seen, text_format("%c%s", event->kind, event->path)) &&
               !is_irrelevant(watch, event)) {
        take_event(watch, event);
    }
}

static int compare_answers(const void *left, const void *right)
{
    const struct observation *first = left;
    const struct observation *second = right;
    const int order = memcmp(&first->answer, &second->answer, sizeof first->answer);
    return order != 0 ? order : strcmp(first->name, second->name);
}

/* `#pragma once` takes two files with the same text for one if they share an mtime or an inode. */
static void take_duplicates(struct watch *watch)
{
    const struct observations *reads = &watch->reads;
    if (reads->count > 0)
        qsort(reads->items, reads->count, sizeof *reads->items, compare_answers);
    for (size_t i = 0; i < reads->count;) {
        const struct observation *first = &reads->items[i];
        struct strvec duplicates = {0};
        for (; i < reads->count && hash_equal(reads->items[i].answer, first->answer); i++)
            strvec_push(&duplicates, reads->items[i].name);
        if (duplicates.count > 1 && file_contains(first->name, "once"))
            take(watch, OBSERVED_DUPLICATES, strvec_join(&duplicates, "\n"));
    }
}

void judge_events(const struct run *run, const struct step *step, const struct events *events,
                  struct step_result *result)
{
    const struct call *call = run->call;
    struct watch watch = {.call = call,
                          .plan = &run->plan,
                          .step = step,
                          .result = result,
                          .context = facts_context(call),
                          .cwd = path_cwd(),
                          .records_stamps = tool_of(step)->records_stamps};
    struct stat source;
    if (step->source != NULL && stat(step->source, &source) == 0)
        watch.source_inode = source.st_ino;
    for (size_t i = 0; i < events->count; i++)
        note_programs_and_writes(&watch, &events->items[i]);
    if (!step->uncached && call->store.dir != NULL) {
        for (size_t i = 0; i < events->count; i++)
            note_reads(&watch, &events->items[i]);
        take_gathered(&watch);
        if (step->reads_source)
            take_duplicates(&watch);
    }
    /* A static program loads no observer, and a compile server reads on another's behalf. */
    if (watch.programs.count == 0 || (step->reads_source && !watch.saw_source))
        refuse(&watch, REASON_UNOBSERVED);
}
