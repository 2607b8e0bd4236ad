#include "driver/distribute/engines.h"

#include "cache/remote.h"
#include "driver/distribute/order.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/sendable.h"

#include <stdlib.h>

#define WORKER "lib/cudacc/cudacc-worker"

static void set_unless_set(struct strvec *env, const char *name, const char *value)
{
    if (getenv(name) == NULL)
        strvec_push(env, text_format("%s=%s", name, value));
}

/* A worker that an engine starts with our environment gets our toolkit, and none of our secrets. */
static struct strvec worker_environment(const struct step *step)
{
    struct strvec env = strvec_from(remote_secret_variables);
    struct strvec toolkits = sendable_usual_toolkits();
    strvec_insert(&toolkits, 0, sendable_toolkit_of(step));
    set_unless_set(&env, WORKER_TOOLKITS_VARIABLE, strvec_join(&toolkits, ":"));
    return env;
}

/* distcc takes the order for preprocessed C, and the reply for an object file. */
static struct process_exit send_by_distcc(struct shipment *shipment)
{
    const struct strvec argv = STRVEC("distcc", path_installed(WORKER), "-c", shipment->order_path,
                                      "-o", shipment->reply_path);
    struct process_options options = {.env = worker_environment(shipment->step)};
    /* We do the falling back. Without "skip", distcc sets a worker that refuses aside. */
    STRVEC_PUSH(&options.env, "DISTCC_FALLBACK=0", "DISTCC_SKIP_LOCAL_RETRY");
    set_unless_set(&options.env, "DISTCC_PAUSE_TIME_MSEC", "50");
    return process_run(&argv, &options, &shipment->messages, &shipment->messages);
}

/* What a job asked for is left in its environment, where srun takes it for the step's wishes. */
static const char *const slurm_job_requests[] = {"SLURM_CPUS_PER_GPU",
                                                 "SLURM_CPUS_PER_TASK",
                                                 "SLURM_GPUS",
                                                 "SLURM_GPUS_PER_NODE",
                                                 "SLURM_GPUS_PER_SOCKET",
                                                 "SLURM_GPUS_PER_TASK",
                                                 "SLURM_GPU_BIND",
                                                 "SLURM_GPU_FREQ",
                                                 "SLURM_GRES_FLAGS",
                                                 "SLURM_MEM_PER_GPU",
                                                 "SLURM_NTASKS_PER_GPU",
                                                 "SLURM_TRES_BIND",
                                                 "SLURM_TRES_PER_TASK",
                                                 NULL};

static struct process_exit send_by_slurm(struct shipment *shipment)
{
    struct strvec argv = STRVEC("srun", "--nodes=1", "--ntasks=1", "--job-name=cudacc", "--chdir=/",
                                "--mpi=none", "--quiet");
    if (getenv("SLURM_IMMEDIATE") == NULL)
        strvec_push(&argv, "--immediate=30");
    struct process_options options = {.env = worker_environment(shipment->step),
                                      .input_path = shipment->order_path};
    /* Left to itself a step takes all of the job's processors, GPUs and memory on its node, and
     * the others wait. To a step, but not to a new job, --mem=0 means that it reserves none. */
    if (getenv("SLURM_JOB_ID") != NULL) {
        STRVEC_PUSH(&argv, "--exact", "--cpus-per-task=1", "--gres=none", "--mem=0");
        strvec_push_all(&options.env, slurm_job_requests);
    }
    strvec_push(&argv, path_installed(WORKER));
    struct buffer reply = {0};
    const struct process_exit exit = process_run(&argv, &options, &reply, &shipment->messages);
    (void)file_write(shipment->reply_path, reply.data, reply.size);
    return exit;
}

static const struct engine engines[] = {
    {"distcc", send_by_distcc, 0}, /* it backs off by itself, host by host */
    {"slurm", send_by_slurm, 120},
};

const struct engine *engine_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(engines); i++)
        if (text_equal(engines[i].name, name))
            return &engines[i];
    return NULL;
}
