#include "driver/reuse/snapshot_launch.h"

#include "driver/observe/launch.h"
#include "driver/reuse/guess.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/prefixes.h"
#include "driver/snapshot/disguise.h"
#include "driver/snapshot/pool.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/machine.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define LIBRARY "lib/cudacc/snapshot.so"

enum {
    BLOCK_SIZE = 32 << 10,
    DEFAULT_BUDGET_SHARE = 4,
};

uint64_t snapshot_budget(const struct config *config)
{
    const struct machine machine = machine_find("");
    const uint64_t all = machine_memory(&machine);
    if (config->snapshot_memory == 0)
        return all / DEFAULT_BUDGET_SHARE;
    return config->snapshot_memory < all ? config->snapshot_memory : all;
}

static const char *own_file(const char *name)
{
    struct buffer text = {0};
    (void)file_read(path_join("/proc/self", name), FILE_READ_LIMIT, &text);
    return buffer_text(&text);
}

/* A snapshot serves only callers in the circumstances that it was started in, so a resumed tool has
 * its caller's folder, limits, rights and cgroup. */
static void put_circumstances(struct buffer *key, const struct config *config)
{
    const struct strvec status = strvec_split(own_file("status"), "\n");
    for (size_t i = 0; i < status.count; i++)
        if (text_matches_any(status.items[i], TEXTS("Umask:*", "[UG]id:*", "Groups:*", "Cap*",
                                                    "NoNewPrivs:*", "Seccomp*", "*_allowed:*")))
            wire_put_text(key, status.items[i]);
    for (const char *const *name = TEXTS("limits", "cgroup", "attr/current"); *name != NULL; name++)
        wire_put_text(key, own_file(*name));
    for (const char *const *name = TEXTS("root", "ns/mnt", "ns/pid", "ns/user"); *name != NULL;
         name++) {
        struct stat place = {0};
        (void)stat(path_join("/proc/self", *name), &place);
        buffer_format(key, "%jx %jx\n", (uintmax_t)place.st_dev, (uintmax_t)place.st_ino);
    }
    struct strvec variables = tools_diagnostic_variables();
    STRVEC_PUSH(&variables, "LD_PRELOAD", "GLIBC_TUNABLES", "MALLOC_CONF");
    for (size_t i = 0; i < variables.count; i++)
        wire_put_text(key, getenv(variables.items[i]));
    buffer_format(key, "%d %d %d %s", getpriority(PRIO_PROCESS, 0), isatty(STDERR_FILENO),
                  config->huge_pages, path_cwd());
}

/* All but the input that a snapshot depends on. It checks the files and variables that it read. */
static struct digest lineage_key(const struct run *run, const struct step *disguised)
{
    struct buffer key = {0};
    struct stat library = {0};
    (void)stat(path_installed(LIBRARY), &library);
    wire_put_number(&key, hash_signature(&library));
    put_circumstances(&key, &run->call->config);
    const struct digest detail = hash_buffer(&key);
    return step_derived_key(&run->plan, disguised, "snapshot", &detail);
}

/* What a tool has learnt once it has made or read its module id. NULL if that is not yet known. */
static const char *source_identity(const struct disguise *disguise,
                                   const struct snapshot_request *request)
{
    const struct step *step = disguise->real;
    struct buffer identity = {0};
    wire_put_texts(&identity, &request->names);
    wire_put_number(&identity, step->fixed_pid);
    for (size_t i = 0; i < step->inputs.count; i++) {
        struct digest contents = {0};
        if (!text_equal(step->inputs.items[i], disguise->input) &&
            !hash_file(step->inputs.items[i], &contents))
            return NULL;
        wire_put_text(&identity, hash_hex(contents));
    }
    return hash_hex(hash_buffer(&identity));
}

static struct snapshot_stop stop_at(const struct prefix *prefix, const char *identity)
{
    const char *shared = hash_hex(prefix->digest);
    return (struct snapshot_stop){
        prefix->size, shared,
        identity == NULL ? "" : hash_hex(hash_text(text_format("%s%s", shared, identity)))};
}

static const char *longest_waiting(const struct prefixes *prefixes, const char *pool,
                                   const char *identity)
{
    const struct pool_members members = pool_list(pool);
    struct strset names = {0};
    for (size_t i = 0; i < members.count; i++)
        strset_add(&names, members.items[i].name);
    for (size_t i = prefixes->count; i-- > 0;) {
        const struct snapshot_stop stop = stop_at(&prefixes->items[i], identity);
        if (strset_contains(&names, stop.shared_name))
            return stop.shared_name;
        if (strset_contains(&names, stop.own_name))
            return stop.own_name;
    }
    return "";
}

/* Two places promise another use: where the leading includes end, and where this input parts from
 * the one most like it. The tool skips a stop that would spare too little. */
static void choose_places(const struct run *run, const struct disguise *disguise,
                          struct snapshot_request *request)
{
    const struct buffer *text = &disguise->source.text;
    const char *identity = source_identity(disguise, request);
    struct prefixes prefixes = {0};
    for (size_t size = BLOCK_SIZE; size < text->size; size += BLOCK_SIZE)
        LIST_APPEND(&prefixes, (struct prefix){.size = size});
    prefixes_compare(&prefixes, &run->call->store, lineage_key(run, &disguise->step), text);
    request->resume = longest_waiting(&prefixes, request->pool, identity);
    const struct prefix *includes =
        prefixes_longest(&prefixes, 0, prefixes_short_of(disguise->source.includes_end));
    const struct prefix *shared = prefixes_longest(&prefixes, 1, text->size);
    for (const struct prefix *each = prefixes.items; each < prefixes.items + prefixes.count; each++)
        if (each == includes || each == shared)
            LIST_APPEND(&request->stops, stop_at(each, identity));
}

static bool launch_disguised(const struct task *task, struct disguise *disguise, int library_fd,
                             struct step_result *result)
{
    const struct run *run = task->run;
    const char *others = process_variable(&disguise->step.env, "LD_PRELOAD");
    STRVEC_PUSH(&disguise->step.env, text_format(SNAPSHOT_FOLDER_VARIABLE "=%s", disguise->folder),
                text_format("LD_PRELOAD=%s/fd/%d %s", path_real("/proc/self"), library_fd,
                            others == NULL ? "" : others));
    (void)launch_observed(run, &disguise->step, result);
    if (result->exit.how == PROCESS_INTERRUPTED || result->exit.how == PROCESS_TIMED_OUT)
        return true;
    const struct snapshot_report report = snapshot_report_read(disguise->folder);
    if (!report.is_sound || !disguise_take_off(disguise, result))
        return false;
    if (report.missed_stop)
        guess_give_up(run, task->index);
    result->origin = report.was_resumed ? ORIGIN_SNAPSHOT : ORIGIN_RAN;
    result->work_seconds += report.spared_seconds;
    result->spared_seconds = report.spared_seconds;
    launch_finish(run, disguise->real, result);
    return true;
}

/* A script in the tool's place may do anything with the stand-ins. */
static bool suits(const struct run *run, const struct step *step)
{
    const struct call *call = run->call;
    const char *program =
        file_find_program(step->argv.items[0], process_variable(&step->env, "PATH"));
    return call->config.snapshots && !call->config.recache && call->store.dir != NULL &&
           step->may_resume && program != NULL && !file_is_script(program) &&
           store_folder(&call->store, ".") != NULL &&
           pool_may_be_joined(pool_path(call->store.dir));
}

static const char *announcement_of(const struct run *run, const char *module_id_path)
{
    return path_join(run->call->scratch, hash_hex(hash_text(module_id_path)));
}

/* A guess need not make a module id of its own, which would take another snapshot and is often
 * wrong. It runs as its step does, and reads the id that it is announced. */
static const struct step *expect_module_id(const struct task *task,
                                           struct snapshot_request *request)
{
    const struct step *real = &task->run->plan.steps[task->index];
    const char *missing = guess_input(&task->run->plan, real);
    const size_t position = strvec_find(&real->inputs, missing);
    struct step *step = arena_alloc(sizeof *step);
    *step = *real;
    step->inputs = task->step->inputs;
    step->key_argv = task->step->key_argv;
    step->argv = strvec_copy(&real->argv);
    step->argv.items[strvec_find(&real->argv, missing)] = request->awaited =
        step->inputs.items[position];
    request->suppliers = STRVEC(announcement_of(task->run, missing), missing);
    return step;
}

bool snapshot_launch(struct task *task, struct step_result *result)
{
    const struct run *run = task->run;
    const struct config *config = &run->call->config;
    if (!suits(run, task->step))
        return false;
    struct snapshot_request request = {
        .pool = pool_path(run->call->store.dir),
        .title = text_format("%s, from %s", step_title(task->step), task->step->source),
        .budget = snapshot_budget(config),
        .idle_milliseconds = (uint64_t)(config->snapshot_idle * 1e3),
    };
    const struct step *step =
        task->mode == TASK_GUESS ? expect_module_id(task, &request) : task->step;
    const char *module_id = step_value(step, tool_of(step)->front_end->module_id_option);
    if (module_id != NULL && !strvec_contains(&step->inputs, module_id))
        request.announcement = announcement_of(run, module_id);
    struct disguise disguise;
    if (!disguise_put_on(&disguise, run, step, &request))
        return false;
    choose_places(run, &disguise, &request);
    struct step_result made = {0};
    const int library_fd = open(path_installed(LIBRARY), O_RDONLY | O_CLOEXEC);
    const bool has_result = library_fd >= 0 && snapshot_request_write(disguise.folder, &request) &&
                            launch_disguised(task, &disguise, library_fd, &made);
    close(library_fd);
    for (size_t i = 0; i < step->output_count && !has_result; i++)
        (void)remove(step->outputs[i].path);
    if (has_result) {
        task->step = step;
        *result = made;
    }
    return has_result;
}
