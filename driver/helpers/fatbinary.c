/* cudacc-fatbinary: what an older clang runs in place of CUDA 13's fatbinary, when clang and not
 * cudacc runs the steps. */
#include "toolchains/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *real = getenv(FATBINARY_VARIABLE);
    if (real == NULL || argc < 1) {
        text_notify("this program is run by cudacc, which sets " FATBINARY_VARIABLE);
        return 2;
    }
    struct strvec words = strvec_from((const char *const *)argv);
    words.items[0] = real;
    fatbinary_modernise(&words);
    process_exec(&words, &(struct strvec){0});
    text_notify("cannot run %s: %s", real, strerror(errno));
    return 127;
}
