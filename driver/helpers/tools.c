/* cudacc-tools: what `cudacc COMMAND` runs. */
#include "driver/commands/commands.h"

int main(int argc, char **argv)
{
    struct strvec words = {0};
    for (int i = 1; i < argc; i++)
        strvec_push(&words, argv[i]);
    return commands_dispatch(&words);
}
