/* A job is one call of cudacc. A run is one backend's plan for it, and how each step went. Nothing
 * reaches the user, neither files nor diagnostics, until a run is delivered. */
#ifndef CUDACC_DRIVER_RUN_RUN_H
#define CUDACC_DRIVER_RUN_RUN_H

#include "cache/observation.h"
#include "cache/store.h"
#include "driver/config/config.h"
#include "plan/step.h"
#include "toolchains/toolchain.h"

struct call {
    struct config config;
    struct store store; /* has no folder when the cache is off */
    struct request request;
    struct backend_query query;
    struct backend backend;
    double started;      /* process_clock() */
    const char *scratch; /* a private folder, once a run is needed */
};

enum step_state {
    STEP_PENDING,
    STEP_RUNNING,
    STEP_DONE,
    STEP_FAILED,
};

enum step_origin {
    ORIGIN_RAN,
    ORIGIN_CACHE,
    ORIGIN_REMOTE_CACHE,
    ORIGIN_SAME_IR, /* only its probe ran */
    ORIGIN_WORKER,  /* it ran on another machine */
};

struct step_result {
    enum step_state state;
    enum step_origin origin;
    struct process_exit exit;
    struct buffer out;
    struct buffer err;
    double started;           /* process_clock() */
    double seconds;           /* that it took this time */
    double work_seconds;      /* that the tool took when it really ran */
    const char *why_unstored; /* why (reasons.h) it could not be cached, or NULL */
    const char *plan_error;   /* why (reasons.h) this plan must be given up, or NULL */
    struct observations observations;
    struct strset programs; /* the programs and libraries among those; only in the step's process */
};

struct run {
    const struct call *call;
    struct backend backend;
    struct plan plan;
    struct step_result *results; /* one a step */
    /* Why (reasons.h) the plan is the plain compiler as one STEP_WHOLE, which writes its outputs
     * in place; NULL for a real plan. */
    const char *plain_reason;
    struct observations observations; /* from planning */
    const char *why_unstored;         /* why planning cannot be cached, or NULL */
    unsigned threads;                 /* steps at once; 0 lets the scheduler choose */
    size_t failed;                    /* the first failed step, or plan.count */
    struct buffer notice;             /* set by a rescue: whole "cudacc:" lines */
};

/* Plans the job's request on a backend, runs the steps, and falls back to a more cautious plan or
 * the plain compiler when the plan itself is at fault. NULL when the backend cannot even try. */
struct run *run_start(const struct call *call, const struct backend *backend);
/* As run_start, with no shortcuts in the plan. */
struct run *run_start_cautious(const struct call *call, const struct backend *backend);
/* The plain compiler as one step, for a reason in reasons.h. NULL when there is no such command. */
struct run *run_start_plain(const struct call *call, const struct backend *backend,
                            const char *reason);
/* Runs the steps that are not done, from the cache where it can. True when all are done. */
bool run_steps(struct run *run);
/* As run_steps, but only this step and those that it needs; others keep their state. */
bool run_steps_for(struct run *run, size_t index);
/* Marks a step, and every step that depends on it, as not done: call it after changing `argv`.
 * It drops the step's key_argv and probe, so that results are keyed on what really ran. */
void run_reset_step(struct run *run, size_t index);
/* What the compiler would have printed and exited with, up to the first failure. */
int run_transcript(const struct run *run, struct buffer *out, struct buffer *err);

/* Runs one step's tool here and now, with no cache, and fills in `exit`, `out` and `err`. */
void run_tool(const struct call *call, const struct step *step, const struct strvec *extra_env,
              struct step_result *result);

#endif
