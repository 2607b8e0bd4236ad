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
struct work {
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

static const char *choose_tool(struct work *work)
{
    const char *listed = getenv(WORKER_TOOLKITS_VARIABLE);
    const struct strvec toolkits =
        listed != NULL && *listed != '\0' ? strvec_split(listed, ":") : sendable_usual_toolkits();
    for (size_t i = 0; i < toolkits.count; i++) {
        const struct sendable_tool tool = sendable_tool_in(toolkits.items[i], work->order.tool);
        if (has_digests(&tool.files, &work->order.digests)) {
            work->argv = STRVEC(tool.files.items[0]);
            work->env = tool.env;
            return NULL;
        }
    }
    return text_format("no %s equal to the sender's is in %s", work->order.tool,
                       toolkits.count == 0 ? "any toolkit" : strvec_join(&toolkits, ", "));
}

static const char *move_files(const struct work *work, const struct strvec *paths,
                              struct strvec *moved)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = sendable_move_path(paths->items[i], work->order.folder, work->folder);
        if (path == NULL)
            return text_format("refused the file '%s'", paths->items[i]);
        if (!file_make_folders(path_folder(path), 0700))
            return text_format("cannot make %s: %s", path_folder(path), strerror(errno));
        strvec_push(moved, path);
    }
    return NULL;
}

static const char *take_variables(struct work *work)
{
    const struct strvec allowed = strvec_from(sendable_variables);
    for (size_t i = 0; i < work->order.env.count; i++) {
        const char *setting = work->order.env.items[i];
        const char *name = text_slice(setting, strcspn(setting, "="));
        if (!strvec_contains(&allowed, name) || strchr(setting, '/') != NULL)
            return text_format("refused the variable '%s'", name);
        strvec_push(&work->env, setting);
    }
    strvec_push(&work->env, text_format("TMPDIR=%s", work->scratch));
    return NULL;
}

/* A process id may reach the output, and the sender's tool would have been told this one. */
static const char *fix_pid(struct work *work)
{
    if (work->order.fixed_pid == 0)
        return NULL;
    const char *library = path_installed("lib/cudacc/observer.so");
    /* Through a link, since LD_PRELOAD cannot hold a space. */
    if (access(library, R_OK) != 0 || symlink(library, path_join(work->scratch, "observer")) != 0)
        return text_format("cannot use %s: %s", library, strerror(errno));
    strvec_push(&work->env, "LD_PRELOAD=./observer");
    strvec_push(&work->env, text_format(OBSERVER_PID_VARIABLE "=%" PRIu64 " %s",
                                        work->order.fixed_pid, work->order.tool));
    return NULL;
}

static const char *accept_order(struct work *work, const char *path)
{
    if (!order_read(path, &work->order, NULL, &work->id))
        return "the order is damaged, or comes from another release of cudacc";
    const char *problem = choose_tool(work);
    if (problem != NULL)
        return problem;
    const char *refused = sendable_move_arguments(work->order.tool, &work->order.args,
                                                  work->order.folder, work->folder, &work->argv);
    if (refused != NULL)
        return text_format("refused the argument '%s'", refused);
    struct strvec inputs = {0};
    problem = take_variables(work);
    problem = problem != NULL ? problem : fix_pid(work);
    problem = problem != NULL ? problem : move_files(work, &work->order.inputs, &inputs);
    problem = problem != NULL ? problem : move_files(work, &work->order.outputs, &work->outputs);
    if (problem == NULL && !order_read(path, &work->order, &inputs, &work->id))
        return "cannot unpack the order's files";
    return problem;
}

/* Makes text read as if the tool had run in the sender's folder. False if a trace of ours stays. */
static bool restore_folder(const struct work *work, struct buffer *contents)
{
    if (strlen(buffer_text(contents)) == contents->size)
        *contents = buffer_replace(contents, work->folder, work->order.folder);
    const char *trace = path_base(work->scratch);
    return memmem(buffer_text(contents), contents->size, trace, strlen(trace)) == NULL;
}

static bool restore_output(const struct work *work, const char *path)
{
    struct buffer contents = {0};
    if (!file_contains(path, path_base(work->scratch)))
        return file_exists(path);
    return file_read(path, FILE_READ_LIMIT, &contents) && restore_folder(work, &contents) &&
           file_write(path, contents.data, contents.size);
}

/* A failure of the tool is a reply like any other: it is no reason to stop using this worker. */
static const char *carry_out(const struct work *work, int reply_fd)
{
    const struct process_options options = {
        .env = work->env,
        .folder = work->scratch,
        .terminal_stderr = work->order.terminal_stderr,
        .timeout_seconds = (double)work->order.timeout_milliseconds / 1000,
    };
    struct reply reply = {0};
    clearenv();
    const struct process_exit exit = process_run(&work->argv, &options, &reply.out, &reply.err);
    if (exit.how == PROCESS_NOT_STARTED)
        return text_format("cannot run %s: %s", work->argv.items[0], strerror(exit.code));
    if (exit.how == PROCESS_INTERRUPTED)
        return "interrupted";
    if (strstr(buffer_text(&reply.err), "'./observer' from LD_PRELOAD") != NULL)
        return "observer.so cannot be loaded into the tool";
    reply.succeeded = process_succeeded(exit) && restore_folder(work, &reply.out) &&
                      restore_folder(work, &reply.err);
    for (size_t i = 0; i < work->outputs.count; i++)
        reply.succeeded = reply.succeeded && restore_output(work, work->outputs.items[i]);
    return reply_write(reply_fd, work->id, &reply, &work->outputs) ? NULL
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
    struct work work = {.scratch = scratch, .folder = path_join(scratch, "files")};
    const char *problem = accept_order(&work, path);
    return problem != NULL ? problem : carry_out(&work, reply_fd);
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
