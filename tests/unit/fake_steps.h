/* Plans whose steps are lines of shell, for tests of the scheduler, the keys and the strategies. */
#ifndef CUDACC_TESTS_FAKE_STEPS_H
#define CUDACC_TESTS_FAKE_STEPS_H

#include "driver/observe/launch.h"
#include "driver/run/run.h"
#include "support/arena.h"
#include "support/path.h"
#include "unit.h"

/* Shell for a step that cannot end before another has made the file. It gives up after a minute. */
#define AWAIT(file) "for _ in $(seq 6000); do [ ! -e " file " ] || break; sleep 0.01; done; "

/* A call in the working folder. Its cache is shared with the test's other calls. */
static inline struct call *fake_call(void)
{
    static unsigned calls_made;
    struct call *call = arena_alloc(sizeof *call);
    call->scratch = text_format("%s/scratch%u", path_cwd(), calls_made++);
    call->store.dir = path_join(path_cwd(), "cache");
    call->backend = (struct backend){.toolchain = &nvcc_toolchain, .path = "nvcc"};
    call->request.dialect = &nvcc_toolchain;
    return call;
}

static inline struct run *fake_run(struct call *call, unsigned threads)
{
    struct run *run = arena_alloc(sizeof *run);
    *run = (struct run){.call = call, .backend = call->backend, .threads = threads};
    run->plan.paths.roots[ROOT_PLAN] = path_join(call->scratch, "plan");
    assert_true(file_make_folders(plan_folder(&run->plan), 0700));
    return run;
}

static inline const char *plan_file(const struct run *run, const char *name)
{
    return path_join(plan_folder(&run->plan), name);
}

/* Adds a step named after its output, which is $0 in the script. The inputs are $1 and on. The step
 * first appends its name to the file "ran". */
static inline struct step *fake_step(struct run *run, enum step_kind kind, const char *name,
                                     const char *inputs, const char *script)
{
    struct step *step = plan_insert(&run->plan, run->plan.count, kind);
    const struct strvec names = strvec_split(inputs, " ");
    step->tool = name;
    step->argv = STRVEC("/bin/sh", "-c", text_format("printf '%s ' >>ran; %s", name, script),
                        step_add_output(step, plan_file(run, name), NULL)->path);
    for (size_t i = 0; i < names.count; i++)
        strvec_push(&step->inputs, plan_file(run, names.items[i]));
    strvec_extend(&step->argv, &step->inputs);
    return step;
}

static inline void begin_run(struct run *run)
{
    struct call *call = (struct call *)run->call;
    write_text("ran", "");
    call->started = process_clock();
    call->steady_started = process_steady_clock();
    launch_await_tick(call);
    run->results = arena_alloc(run->plan.count * sizeof *run->results);
}

static inline bool run_all(struct run *run)
{
    begin_run(run);
    return run_steps(run);
}

#endif
