#include "driver/distribute/distribute.h"

#include "cache/digests.h"
#include "driver/config/config.h"
#include "driver/distribute/engines.h"
#include "driver/distribute/order.h"
#include "support/machine.h"
#include "support/marker.h"
#include "toolchains/sendable.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define TURN_POLL_MICROSECONDS 50000

/* A file that this user's calls share about the engine, even when caching is off; or NULL. */
static const char *marker_path(const struct call *call, const char *suffix)
{
    const struct store store = config_store(&call->config);
    const char *folder = store.dir == NULL ? NULL : store_folder(&store, "remote");
    return folder == NULL ? NULL
                          : text_format("%s/%u-%s.%s", folder, (unsigned)geteuid(),
                                        call->config.distribute, suffix);
}

bool distribute_wants(const struct call *call, const struct step *step, double expected_seconds)
{
    const double guess =
        engine_find(call->config.distribute) == NULL ? -1 : sendable_estimate_seconds(step);
    const double seconds = expected_seconds > 0 ? expected_seconds : guess;
    return guess >= 0 && seconds >= call->config.distribute_min_seconds &&
           sendable_is_self_contained(step);
}

static bool are_within(const struct strvec *paths, const char *folder)
{
    for (size_t i = 0; i < paths->count; i++)
        if (sendable_move_path(paths->items[i], folder, folder) == NULL)
            return false;
    return true;
}

static struct strvec variables_of(const struct step *step)
{
    struct strvec env = {0};
    for (const char *const *name = sendable_variables; *name != NULL; name++) {
        const char *value = process_variable(&step->env, *name);
        if (value != NULL && strchr(value, '/') == NULL)
            strvec_push(&env, text_format("%s=%s", *name, value));
    }
    return env;
}

/* False when a worker would refuse it. */
static bool make_order(const struct call *call, const struct plan *plan, const struct step *step,
                       const struct strvec *tool_files, struct order *order)
{
    *order = (struct order){
        .tool = step->tool,
        .args = strvec_from(step->argv.items + 1),
        .env = variables_of(step),
        .folder = plan_folder(plan),
        .inputs = step->inputs,
        .fixed_pid = step->fixed_pid,
        .terminal_stderr = isatty(STDERR_FILENO),
        .timeout_milliseconds = (uint64_t)(call->config.step_timeout * 1000),
    };
    for (size_t i = 0; i < step->output_count; i++)
        if (!step->outputs[i].discarded)
            strvec_push(&order->outputs, step->outputs[i].path);
    for (size_t i = 0; i < tool_files->count; i++) {
        struct digest digest;
        if (!digests_of_path(&call->store, tool_files->items[i], &digest))
            return false;
        strvec_push(&order->digests, hash_hex(digest));
    }
    struct strvec moved = {0};
    return are_within(&order->inputs, plan_folder(plan)) &&
           are_within(&order->outputs, plan_folder(plan)) &&
           sendable_move_arguments(step->tool, &order->args, plan_folder(plan), plan_folder(plan),
                                   &moved) == NULL;
}

/* The worker's own line if there is one, else the engine's first. */
static const char *describe_failure(struct process_exit exit, const struct buffer *messages)
{
    if (exit.how == PROCESS_NOT_STARTED)
        return text_format("cannot run it: %s", strerror(exit.code));
    if (process_succeeded(exit))
        return "a worker's reply was damaged";
    const char *text = strstr(buffer_text(messages), "cudacc-worker on ");
    text = text == NULL ? buffer_text(messages) : text;
    const char *line = text_printable(text_slice(text, strcspn(text, "\n")));
    return *line != '\0' ? line
                         : text_format("it ended with status %d", process_shell_status(exit));
}

static void note_failure(const struct call *call, const char *cause)
{
    const char *failed = marker_path(call, "failed");
    if (failed != NULL)
        marker_touch(failed);
    if (failed == NULL || marker_first_in_build(marker_path(call, "told")))
        text_notify("warning: %s: %s; steps that no worker takes run here", call->config.distribute,
                    cause);
}

static bool is_paused(const struct call *call, const struct engine *engine)
{
    const char *failed = marker_path(call, "failed");
    return failed != NULL && marker_age(failed) < engine->pause_seconds;
}

static bool send_order(const struct call *call, const struct engine *engine,
                       const struct step *step, const struct order *order, struct reply *reply)
{
    const char *stem = text_format("%s/sent-%d", order->folder, (int)getpid());
    struct shipment shipment = {
        .step = step,
        .order_path = text_format("%s.i", stem),
        .reply_path = text_format("%s.o", stem),
    };
    struct digest id;
    bool answered = false;
    if (order_write(shipment.order_path, order, &id)) {
        const struct process_exit exit = engine->send(&shipment);
        answered =
            process_succeeded(exit) && reply_read(shipment.reply_path, id, reply, &order->outputs);
        if (!answered && exit.how != PROCESS_INTERRUPTED)
            note_failure(call, describe_failure(exit, &shipment.messages));
    }
    unlink(shipment.order_path);
    unlink(shipment.reply_path);
    return answered;
}

/* A build sized for a hundred workers must not start a hundred tools here when they go away. The
 * lock, on one byte for each processor, lasts as long as the step's process. */
static void await_local_turn(const struct call *call)
{
    const char *path = marker_path(call, "turns");
    const int fd = path == NULL ? -1 : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const struct machine machine = machine_find("");
    const unsigned turns = machine_cores(&machine);
    while (fd >= 0 && process_interruption() == 0) {
        for (unsigned turn = 0; turn < turns; turn++) {
            const struct flock byte = {.l_type = F_WRLCK, .l_start = turn, .l_len = 1};
            if (fcntl(fd, F_SETLK, &byte) == 0 || (errno != EAGAIN && errno != EACCES))
                return;
        }
        usleep(TURN_POLL_MICROSECONDS);
    }
}

bool distribute_step(const struct call *call, const struct plan *plan, const struct step *step,
                     struct step_result *result, struct strvec *read_files)
{
    const struct engine *engine = engine_find(call->config.distribute);
    const struct strvec tool_files = sendable_tool_of(step).files;
    struct order order;
    struct reply reply;
    if (engine == NULL || is_paused(call, engine) ||
        !make_order(call, plan, step, &tool_files, &order) ||
        !send_order(call, engine, step, &order, &reply) || !reply.succeeded ||
        !sendable_has_faithful_outputs(step)) {
        await_local_turn(call);
        return false;
    }
    result->exit = (struct process_exit){PROCESS_EXITED, 0};
    result->out = reply.out;
    result->err = reply.err;
    strvec_extend(read_files, &tool_files);
    return true;
}
