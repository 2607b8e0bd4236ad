#include "driver/call/deliver.h"

#include "support/file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Only a translation has a link here. As by nvcc, it is written through, unless for a program. */
static bool deliver_output(const struct step_output *output)
{
    struct stat status;
    struct buffer bytes = {0};
    const bool is_printed = text_equal(output->destination, "/dev/stdout");
    if (!is_printed && (lstat(output->destination, &status) != 0 || !S_ISLNK(status.st_mode) ||
                        file_is_executable(output->path)))
        return atomic_file_copy(output->path, output->destination);
    return file_read(output->path, FILE_READ_LIMIT, &bytes) &&
           (is_printed ? file_write_fd(STDOUT_FILENO, bytes.data, bytes.size)
                       : file_write(output->destination, bytes.data, bytes.size));
}

bool deliver_outputs(const struct run *run)
{
    for (size_t i = 0; i < run->failed; i++) {
        const struct step *step = &run->plan.steps[i];
        for (size_t j = 0; j < step->output_count; j++) {
            const struct step_output *output = &step->outputs[j];
            if (output->destination != NULL && !deliver_output(output))
                return false;
        }
    }
    return true;
}

void deliver_text(const struct buffer *out, const struct buffer *err, const struct buffer *notice)
{
    (void)file_write_fd(STDOUT_FILENO, out->data, out->size);
    (void)file_write_fd(STDERR_FILENO, err->data, err->size);
    (void)file_write_fd(STDERR_FILENO, notice->data, notice->size);
}

void deliver_dependency_files(const struct call *call)
{
    const struct request *request = &call->request;
    if (request->relocated_paths.count == 0 || request->dependency_files.count == 0)
        return;
    for (size_t i = 0; i < request->dependency_files.count; i++) {
        const char *path = request->dependency_files.items[i];
        struct buffer text = {0};
        struct stat status;
        /* Left as it is, it still names the same files. */
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
            !file_read(path, FILE_READ_LIMIT, &text) || strchr(text.data, ':') == NULL)
            continue;
        text = path_map_restore_rules(&request->paths, &request->relocated_paths, &request->sources,
                                      text.data);
        (void)atomic_file_write(path, text.data, text.size, 0666);
    }
}

int deliver_hold_output(const struct call *call)
{
    const struct request *request = &call->request;
    return request->has_nameless_source && request->outputs.count == 1
               ? open(request->outputs.items[0], O_WRONLY | O_CLOEXEC)
               : -1;
}

void deliver_to_held_output(const struct call *call, int held)
{
    struct buffer bytes = {0};
    if (file_read(call->request.outputs.items[0], FILE_READ_LIMIT, &bytes) &&
        ftruncate(held, 0) == 0)
        (void)file_write_fd(held, bytes.data, bytes.size);
    close(held);
}
