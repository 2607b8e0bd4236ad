#include "driver/advice/inquiry.h"

#include <ctype.h>

struct inquiry inquiry_open(const struct run *run, struct fault fault)
{
    const struct backend *backend = &run->backend;
    const struct request *request = &run->call->request;
    struct inquiry inquiry = {
        .call = run->call,
        .backend = *backend,
        .step = run->plan.steps[run->failed],
        .fault = fault,
        .toolkit = backend->toolkit,
    };
    if (inquiry.toolkit == NULL && backend->toolchain->is_part_of_toolkit)
        inquiry.toolkit = toolkit_of_program(backend->path);
    if (request->dialect->describe != NULL)
        request->dialect->describe(request, &inquiry.intent);
    return inquiry;
}

struct toolkit_info inquiry_toolkit_info(const struct inquiry *inquiry)
{
    return inquiry->toolkit == NULL ? (struct toolkit_info){0}
                                    : toolkit_info(inquiry->toolkit, inquiry->backend.cache_dir);
}

struct strvec inquiry_archs(const struct inquiry *inquiry)
{
    const struct strvec targets = intent_values(&inquiry->intent, "target");
    const struct strvec parts = strvec_split(strvec_join(&targets, ":"), ":");
    struct strvec archs = {0};
    for (size_t i = 0; i < parts.count; i++)
        if (isdigit((unsigned char)parts.items[i][0]))
            strvec_push_unique(&archs, parts.items[i]);
    return archs;
}
