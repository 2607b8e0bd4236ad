/* The far end of a distributed step. It keeps nothing between orders. */
#include "driver/distribute/distribute.h"

#include "driver/distribute/order.h"
#include "driver/observe/log.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/sendable.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An order, moved into this machine's private folder. */
struct task {
    struct order order;
    struct digest id;
    const char *scratch; /* the tool's working and temporary folder */
    const char *folder;  /* under it: stands in for the sender's */
    struct strvec argv;
    struct strvec env;
    struct strvec outputs;
};

static bool has_digests(const struct strvec *files, const struct strvec *digests)
{
    bool same = files->count > 0 && files->count == digests->count;
    for (size_t i = 0; same && i < files->count; i++) {
        struct digest digest;
        same =
            hash_file(files->items[i], &digest) && text_equal(hash_hex(digest), digests->items[i]);
    }
    return same;
}

static const char *choose_tool(struct task *task)
{
    const char *listed = getenv(WORKER_TOOLKITS_VARIABLE);
    const struct strvec toolkits =
        listed != NULL && *listed != '\0' ? strvec_split(listed, ":") : portable_usual_toolkits();
    for (size_t i = 0; i < toolkits.count; i++) {
        const struct portable_tool tool = portable_tool_in(toolkits.items[i], task->order.tool);
        if (has_digests(&tool.files, &task->order.digests)) {
            task->argv = STRVEC(tool.files.items[0]);
            task->env = tool.env;
            return NULL;
        }
    }
    return text_format("no %s equal to the sender's is in %s", task->order.tool,
                       toolkits.count == 0 ? "any toolkit" : strvec_join(&toolkits, ", "));
}

static const char *move_files(const struct task *task, const struct strvec *paths,
                              struct strvec *moved)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = portable_move_path(paths->items[i], task->order.folder, task->folder);
        if (path == NULL)
            return text_format("refused the file '%s'", paths->items[i]);
        if (!file_make_folders(path_folder(path), 0700))
            return text_format("cannot make %s: %s", path_folder(path), strerror(errno));
        strvec_push(moved, path);
    }
    return NULL;
}

static const char *take_variables(struct task *task)
{
    const struct strvec allowed = strvec_from(portable_variables);
    for (size_t i = 0; i < task->order.env.count; i++) {
        const char *setting = task->order.env.items[i];
        const char *name = text_slice(setting, strcspn(setting, "="));
        if (!strvec_contains(&allowed, name) || strchr(setting, '/') != NULL)
            return text_format("refused the variable '%s'", name);
        strvec_push(&task->env, setting);
    }
    strvec_push(&task->env, text_format("TMPDIR=%s", task->scratch));
    return NULL;
}

/* A process id may reach the output, and the sender's tool would have been told this one. */
static const char *fix_pid(struct task *task)
{
    if (task->order.fixed_pid == 0)
        return NULL;
    const char *library = path_installed("lib/cudacc/observer.so");
    /* Through a link, since LD_PRELOAD cannot hold a space. */
    if (access(library, R_OK) != 0 || symlink(library, path_join(task->scratch, "observer")) != 0)
        return text_format("cannot use %s: %s", library, strerror(errno));
    strvec_push(&task->env, "LD_PRELOAD=./observer");
    strvec_push(&task->env, text_format(OBSERVER_PID_VARIABLE "=%" PRIu64 " %s",
                                        task->order.fixed_pid, task->order.tool));
    return NULL;
}

static const char *accept_order(struct task *task, const char *path)
{
    if (!order_read(path, &task->order, NULL, &task->id))
        return "the order is damaged, or comes from another release of cudacc";
    const char *problem = choose_tool(task);
    if (problem != NULL)
        return problem;
    const char *refused = portable_move_arguments(task->order.tool, &task->order.args,
                                                  task->order.folder, task->folder, &task->argv);
    if (refused != NULL)
        return text_format("refused the argument '%s'", refused);
    struct strvec inputs = {0};
    problem = take_variables(task);
    problem = problem != NULL ? problem : fix_pid(task);
    problem = problem != NULL ? problem : move_files(task, &task->order.inputs, &inputs);
    problem = problem != NULL ? problem : move_files(task, &task->order.outputs, &task->outputs);
    if (problem == NULL && !order_read(path, &task->order, &inputs, &task->id))
        return "cannot unpack the order's files";
    return problem;
}

/* Makes text read as if the tool had run in the sender's folder. False if a trace of ours stays. */
static bool restore_folder(const struct task *task, struct buffer *contents)
{
    if (strlen(buffer_text(contents)) == contents->size)
        *contents = buffer_replace(contents, task->folder, task->order.folder);
    const char *trace = path_base(task->scratch);
    return memmem(buffer_text(contents), contents->size, trace, strlen(trace)) == NULL;
}

static bool restore_output(const struct task *task, const char *path)
{
    struct buffer contents = {0};
    if (!file_contains(path, path_base(task->scratch)))
        return file_exists(path);
    return file_read(path, FILE_READ_LIMIT, &contents) && restore_folder(task, &contents) &&
           file_write(path, contents.data, contents.size);
}

/* A failure of the tool is a reply like any other: it is no reason to stop using this worker. */
static const char *carry_out(const struct task *task, int reply_fd)
{
    const struct process_options options = {
        .env = task->env,
        .folder = task->scratch,
        .terminal_stderr = task->order.terminal_stderr,
        .timeout_seconds = (double)task->order.timeout_milliseconds / 1000,
    };
    struct reply reply = {0};
    clearenv();
    const struct process_exit exit = process_run(&task->argv, &options, &reply.out, &reply.err);
    if (exit.how == PROCESS_NOT_STARTED)
        return text_format("cannot run %s: %s", task->argv.items[0], strerror(exit.code));
    if (exit.how == PROCESS_INTERRUPTED)
        return "interrupted";
    if (strstr(buffer_text(&reply.err), "'./observer' from LD_PRELOAD") != NULL)
        return "observer.so cannot be loaded into the tool";
    reply.succeeded = process_succeeded(exit) && restore_folder(task, &reply.out) &&
                      restore_folder(task, &reply.err);
    for (size_t i = 0; i < task->outputs.count; i++)
        reply.succeeded = reply.succeeded && restore_output(task, task->outputs.items[i]);
    return reply_write(reply_fd, task->id, &reply, &task->outputs) ? NULL
                                                                   : "cannot write the reply";
}

static const char *serve(const char *scratch, int order_fd, int reply_fd)
{
    /* An order is read twice, which a pipe does not allow. */
    const char *path = path_join(scratch, "order");
    const int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const bool copied = copy >= 0 && file_copy_fd(order_fd, copy);
    if (copy < 0 || close(copy) != 0 || !copied)
        return text_format("cannot copy the order to %s: %s", path, strerror(errno));
    struct task task = {.scratch = scratch, .folder = path_join(scratch, "files")};
    const char *problem = accept_order(&task, path);
    return problem != NULL ? problem : carry_out(&task, reply_fd);
}

const char *distribute_serve(int order_fd, int reply_fd)
{
    const char *scratch = scratch_folder_create();
    if (scratch == NULL)
        return text_format("cannot make a folder in TMPDIR: %s", strerror(errno));
    const char *problem = serve(scratch, order_fd, reply_fd);
    file_remove_tree(scratch);
    return problem;
}
