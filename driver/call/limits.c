#include "driver/call/limits.h"

#include "plan/reasons.h"
#include "toolchains/tool.h"

#include <sys/resource.h>
#include <sys/stat.h>

/* A run holds a few for each step, and its tools need their own. */
#define LEAST_DESCRIPTORS 64

static bool names_descriptor(const char *word)
{
    return text_contains_any(word,
                             TEXTS("/dev/std", "/dev/fd/", "/proc/self/fd/", "/proc/thread-self/"));
}

/* A pipe reads only once, and compilers differ on an output that is also an input. */
static bool has_special_input(const struct request *request, const struct stat *output)
{
    struct stat status;
    for (size_t i = 0; i < request->arguments.count; i++) {
        const struct argument *argument = &request->arguments.items[i];
        if (argument->is_input && stat(argument->values.items[0], &status) == 0 &&
            (!S_ISREG(status.st_mode) ||
             (status.st_ino == output->st_ino && status.st_dev == output->st_dev)))
            return true;
    }
    return false;
}

static bool has_special_file(const struct request *request)
{
    for (size_t i = 0; i < request->arguments.count; i++)
        for (size_t j = 0; j < request->arguments.items[i].words.count; j++)
            if (names_descriptor(request->arguments.items[i].words.items[j]))
                return true;
    for (size_t i = 0; i == 0 || i < request->outputs.count; i++) {
        struct stat status = {0};
        const char *output = i < request->outputs.count ? request->outputs.items[i] : "";
        /* Whether a link is followed or replaced differs from tool to tool. */
        if (text_equal(output, "-") ||
            (lstat(output, &status) == 0 &&
             (S_ISLNK(status.st_mode) || S_ISFIFO(status.st_mode))) ||
            ((i == 0 || status.st_nlink > 0) && has_special_input(request, &status)))
            return true;
    }
    return false;
}

void limits_apply(struct request *request)
{
    struct rlimit descriptors;
    if (has_special_file(request))
        request_limit_route(request, ROUTE_EXEC, REASON_SPECIAL_FILE);
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0 && descriptors.rlim_cur < LEAST_DESCRIPTORS)
        request_limit_route(request, ROUTE_EXEC, REASON_OWN_TROUBLE);
    if (tools_have_side_file_variable())
        request_limit_route(request, ROUTE_PLAIN, REASON_SIDE_OUTPUT);
}
