/* cudacc-worker: runs one device step that cudacc sent through distcc or Slurm. */
#include "driver/distribute/distribute.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_MISUSE 2

static const char usage[] =
    "usage: cudacc-worker -c ORDER.i -o REPLY.o   (as distccd runs it)\n"
    "       cudacc-worker <ORDER >REPLY           (as srun runs it)\n"
    "Runs one device step for a cudacc that has CUDACC_DISTRIBUTE set.\n"
    "CUDACC_WORKER_TOOLKITS lists the CUDA toolkits to use, separated by colons.\n";

static const char *serve_files(const char *order_path, const char *reply_path)
{
    const int order = open(order_path, O_RDONLY | O_CLOEXEC);
    if (order < 0)
        return text_format("cannot read %s: %s", order_path, strerror(errno));
    const int reply = open(reply_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (reply < 0)
        return text_format("cannot write %s: %s", reply_path, strerror(errno));
    return distribute_serve(order, reply);
}

/* distccd replaces only the names that it takes for a source and an object with its own. */
static bool is_distcc_call(int argc, char **argv)
{
    return argc == 5 && text_equal(argv[1], "-c") && text_ends(argv[2], ".i") &&
           text_equal(argv[3], "-o") && text_ends(argv[4], ".o");
}

int main(int argc, char **argv)
{
    if (argc == 2 && (text_equal(argv[1], "--help") || text_equal(argv[1], "--version"))) {
        fputs(text_equal(argv[1], "--help") ? usage : "cudacc-worker " CUDACC_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    if (!is_distcc_call(argc, argv) && (argc != 1 || isatty(STDIN_FILENO))) {
        fputs(usage, stderr);
        return EXIT_MISUSE;
    }
    process_catch_signals();
    const char *problem =
        argc == 1 ? distribute_serve(STDIN_FILENO, STDOUT_FILENO) : serve_files(argv[2], argv[4]);
    process_raise_interruption();
    if (problem == NULL)
        return EXIT_SUCCESS;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    fprintf(stderr, "cudacc-worker on %s: %s\n", host, problem);
    return EXIT_FAILURE;
}
