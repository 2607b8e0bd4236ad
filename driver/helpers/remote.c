/* cudacc-remote: the part of the shared cache that loads network libraries. Only cudacc runs it. */
#include "cache/remote.h"

int main(int argc, char **argv)
{
    (void)argc;
    const struct strvec args = strvec_from((const char *const *)argv + 1);
    return remote_helper_main(&args);
}
