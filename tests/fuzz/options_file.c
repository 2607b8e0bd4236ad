/* Any bytes as an options file of nvcc's and of clang's. */
#include "fuzz.h"
#include "toolchains/toolchain.h"

static void parse(const char *program, const char *argument)
{
    struct request request = {.dialect = toolchain_for_program(program), .args = STRVEC(argument)};
    request.paths.roots[ROOT_BASE] = "/base";
    request.dialect->parse(&request);
    require(request.route == ROUTE_WHOLE_CALL || request.route_reason != NULL);
}

static void fuzz_bytes(const struct buffer *input)
{
    const int fd = file_of(input);
    parse("nvcc", text_format("--options-file=/proc/self/fd/%d", fd));
    parse("clang++", text_format("@/proc/self/fd/%d", fd));
    close(fd);
}
