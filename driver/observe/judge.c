#include "driver/observe/judge.h"

#include "cache/digests.h"
#include "cache/real_paths.h"
#include "driver/observe/facts.h"
#include "driver/observe/log.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct event {
    enum observer_event kind;
    uint64_t inode;
    const char *path;
};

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

void observer_await_tick(const struct call *call)
{
    enum {
        MAX_WAITS = 50 /* the clock may have been set back */
    };
    for (int i = 0; i < MAX_WAITS; i++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        if ((double)now.tv_sec + (double)now.tv_nsec / 1e9 > call->started)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
}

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
    /* Every call chooses its compiler afresh. A planner's search for any other tool is not
     * repeated. */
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
        /* The whole call drops what it observed of a relocated path by its name, so it stays apart.
         */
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
static void note_first(struct watch *watch, const struct event *event)
{
    if (event->kind == EVENT_EXECUTED)
        strset_add(&watch->programs, path_base(event->path));
    if (event->kind == EVENT_EXECUTED || event->kind == EVENT_LOADED)
        strset_add(&watch->result->programs, event->path);
    if (event->kind == EVENT_WROTE && strset_add(&watch->written, event->path))
        check_write(watch, event->path);
}

static void note_other(struct watch *watch, const struct event *event)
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

static void visit(struct watch *watch, const struct buffer *events,
                  void (*note)(struct watch *, const struct event *))
{
    struct wire_reader reader = wire_read(events);
    while (reader.left > 0 && !reader.failed) {
        char kind = 0;
        struct event event;
        wire_get_fixed(&reader, &kind, 1);
        wire_get_fixed(&reader, &event.inode, sizeof event.inode);
        event.kind = (enum observer_event)kind;
        event.path = wire_get_text(&reader);
        note(watch, &event);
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

static void read_log(struct watch *watch, const struct observer_log *log)
{
    const uint64_t used = log->used;
    struct buffer events = {0};
    struct stat source;
    if (used >= OBSERVER_LOG_SIZE - sizeof *log)
        return;
    buffer_append(&events, log->events, used);
    if (watch->step->source != NULL && stat(watch->step->source, &source) == 0)
        watch->source_inode = source.st_ino;
    visit(watch, &events, note_first);
    if (watch->step->uncached || watch->call->store.dir == NULL)
        return;
    watch->records_stamps = toolchain_step_dependencies(watch->step).stamps;
    visit(watch, &events, note_other);
    take_gathered(watch);
    if (watch->step->reads_source)
        take_duplicates(watch);
}

/* Both are named through /proc: LD_PRELOAD cannot hold a space, and tools close descriptors. */
static struct strvec log_settings(const struct step *step, int log_fd, int library_fd)
{
    char self[32] = "";
    /* In a new PID namespace over an old /proc, getpid would name another process. */
    if (readlink("/proc/self", self, sizeof self - 1) < 0)
        return (struct strvec){0};
    const char *others = process_variable(&step->env, "LD_PRELOAD");
    struct strvec env = STRVEC(
        text_format("LD_PRELOAD=/proc/%s/fd/%d %s", self, library_fd, others == NULL ? "" : others),
        text_format(OBSERVER_LOG_VARIABLE "=/proc/%s/fd/%d", self, log_fd));
    if (step->fixed_pid != 0)
        strvec_push(&env, text_format(OBSERVER_PID_VARIABLE "=%u %s", step->fixed_pid, step->tool));
    return env;
}

/* A quarter of a front end's time goes to faulting in its heap. */
static void ask_for_huge_pages(struct strvec *env)
{
    strvec_push(env, OBSERVER_HUGE_PAGES_VARIABLE "=1");
    if (getenv("GLIBC_TUNABLES") == NULL)
        strvec_push(env, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
}

/* The loader names a library that it cannot use, as when a tool brings its own, older C library. */
static bool objects_to_observer(const struct buffer *err, int library_fd)
{
    return strstr(buffer_text(err), "ASan runtime does not come first") != NULL ||
           (strstr(buffer_text(err), "/proc/") != NULL &&
            strstr(buffer_text(err), text_format("/fd/%d", library_fd)) != NULL);
}

void observer_run(const struct call *call, const struct plan *plan, const struct step *step,
                  struct step_result *result)
{
    struct watch watch = {.call = call,
                          .plan = plan,
                          .step = step,
                          .result = result,
                          .context = facts_context(call),
                          .cwd = path_cwd()};
    const int library_fd = open(path_installed("lib/cudacc/observer.so"), O_RDONLY | O_CLOEXEC);
    const int log_fd = memfd_create("observer", MFD_CLOEXEC);
    struct observer_log *log = MAP_FAILED;
    struct strvec env = {0};
    if (library_fd >= 0 && log_fd >= 0 && ftruncate(log_fd, (off_t)OBSERVER_LOG_SIZE) == 0)
        log = mmap(NULL, OBSERVER_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, log_fd, 0);
    if (log != MAP_FAILED) {
        snprintf(log->cwd, sizeof log->cwd, "%s", watch.cwd);
        env = log_settings(step, log_fd, library_fd);
        if (call->config.huge_pages)
            ask_for_huge_pages(&env);
    }
    run_tool(call, step, &env, result);
    if (objects_to_observer(&result->err, library_fd)) {
        *result = (struct step_result){.why_unstored = REASON_UNOBSERVED};
        run_tool(call, step, NULL, result);
    }
    if (log != MAP_FAILED) {
        read_log(&watch, log);
        munmap(log, OBSERVER_LOG_SIZE);
    }
    /* A static program loads no observer, and a compile server reads on another's behalf. */
    if (watch.programs.count == 0 || (step->reads_source && !watch.saw_source))
        refuse(&watch, REASON_UNOBSERVED);
    close(log_fd);
    close(library_fd);
}

void observer_note_files(const struct call *call, const struct step *step,
                         const struct strvec *paths, struct step_result *result)
{
    struct watch watch = {
        .call = call, .step = step, .result = result, .context = facts_context(call)};
    for (size_t i = 0; i < paths->count; i++)
        take_event(&watch, &(struct event){EVENT_EXECUTED, 0, paths->items[i]});
    take_gathered(&watch);
}
