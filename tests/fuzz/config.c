/* Any bytes as a settings file. */
#include "driver/config/config.h"

#include "support/arena.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const char *__lsan_default_suppressions(void);

/* libconfig leaks the token at which it finds a syntax error. */
const char *__lsan_default_suppressions(void)
{
    return "leak:strbuf_append\nleak:libconfig_yylex\nleak:scanctx_take_string\n";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A made-up name could be a terminal or a pipe, and reading that would wait. */
    if (memmem(data, size, "@include", strlen("@include")) != NULL)
        return 0;
    struct arena_block *const mark = arena_mark();
    const int fd = memfd_create("config", 0);
    if (!file_write_fd(fd, data, size))
        abort();
    const char *path = text_format("/proc/self/fd/%d", fd);
    setenv("CUDACC_CONFIG", path, 1);
    struct config config;
    config_load(&config);
    struct config_setting setting;
    for (size_t i = 0; config_describe(&config, i, &setting); i++)
        if (config.backend == NULL)
            abort();
    close(fd);
    arena_release(mark);
    return 0;
}
