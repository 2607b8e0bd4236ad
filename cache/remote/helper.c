#include "cache/remote/protocol.h"
#include "cache/remote/queue.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int remote_helper_main(const struct strvec *args)
{
    struct remote remote = session_settings();
    const char *mode = remote.url == NULL || args->count == 0 ? NULL : args->items[0];
    if (text_equal(mode, "serve") && args->count == 1) {
        serve_session(&remote);
        return EXIT_SUCCESS;
    }
    if ((text_equal(mode, "upload") || text_equal(mode, "check")) && args->count == 3) {
        signal(SIGCHLD, SIG_DFL);
        remote.read_only = text_equal(mode, "check");
        queue_run_uploader(&remote, args->items[1], STDIN_FILENO,
                           strtoull(args->items[2], NULL, 10));
        return EXIT_SUCCESS;
    }
    text_notify("cudacc-remote is run by cudacc; see `cudacc help flush`");
    return EXIT_FAILURE;
}
