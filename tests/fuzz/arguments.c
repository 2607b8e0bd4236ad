/* Any lines as the arguments of each dialect. */
#include "fuzz.h"
#include "toolchains/toolchain.h"

#include <string.h>

static void fuzz_bytes(const struct buffer *input)
{
    /* So that an options file can only be a name in this folder, which holds none. */
    if (strstr(input->data, "..") != NULL || chdir("/proc/self/fdinfo") != 0)
        return;
    const struct strvec args = strvec_split(text_replace(input->data, "/", "|"), "\n");
    require(toolchain_for_arguments(&args) != NULL);
    for (size_t i = 0; toolchains[i] != NULL; i++) {
        struct request request = {.dialect = toolchains[i], .args = strvec_copy(&args)};
        request.dialect->parse(&request);
        require(request.route == ROUTE_WHOLE_CALL || request.route_reason != NULL);
    }
}
