#include "nvcc.h"

static bool plain_command(const struct request *request, const struct backend *backend,
                          struct strvec *argv, struct strvec *env)
{
    (void)env;
    strvec_push(argv, backend->path);
    strvec_extend(argv, &request->args);
    return true;
}

const struct toolchain nvcc_toolchain = {
    .name = "nvcc",
    .parse = nvcc_parse,
    .plain_command = plain_command,
    .plan = nvcc_plan,
    .report_failure = nvcc_report_failure,
};
