/* Hands the tool its input through a stream of ours, which forks it at each stop. */
#undef _FILE_OFFSET_BITS
#include "driver/snapshot/preload/preload.h"
#include "support/file.h"
#include "support/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

/* A snapshot must spare this much more than the last one, in seconds and as a share of it all. */
static const double least_gain_seconds = 0.03;
static const double least_gain_share = 0.1;

static struct snapshot_request request;
static double started;
static bool is_terminal;
static bool is_open;
static uint64_t position;
static double seconds_before_fork;
static double seconds_at_snapshot;

static double seconds_spent(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return seconds_before_fork + (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* With no report, cudacc runs the tool in the ordinary way. */
static void require(bool holds)
{
    if (!holds)
        _exit(EXIT_FAILURE);
}

static void give_names(struct snapshot_report report)
{
    report.is_sound = true;
    require(names_set(&request.names) && snapshot_report_write(SNAPSHOT_FOLDER, report));
}

static void stop_here(const struct snapshot_stop *stop)
{
    const double seconds = seconds_spent();
    const double gain = seconds - seconds_at_snapshot;
    if (gain < least_gain_seconds || gain < least_gain_share * seconds)
        return;
    seconds_at_snapshot = seconds;
    observer_set_logging(false);
    if (resident_fork(&request, stop, started)) {
        seconds_before_fork = seconds;
        give_names((struct snapshot_report){.was_resumed = true, .spared_seconds = seconds});
    }
    observer_set_logging(true);
}

/* The first at or after `offset`, or NULL. */
static const struct snapshot_stop *next_stop(uint64_t offset)
{
    for (size_t i = 0; i < request.stops.count; i++)
        if (request.stops.items[i].offset >= offset)
            return &request.stops.items[i];
    return NULL;
}

/* The stream asks for more only once the tool has taken all that it had. */
static ssize_t read_input(void *unused, char *bytes, size_t size)
{
    (void)unused;
    const int error = errno;
    const struct snapshot_stop *stop = next_stop(position);
    if (stop != NULL && stop->offset == position)
        stop_here(stop);
    stop = next_stop(position + 1);
    if (stop == NULL)
        names_release();
    else if (size > stop->offset - position)
        size = stop->offset - position;
    errno = error;
    const ssize_t count = pread(INPUT_FD, bytes, size, (off_t)position);
    position += count > 0 ? (uint64_t)count : 0;
    return count;
}

static int seek_input(void *unused, off64_t *offset, int whence)
{
    (void)unused;
    /* A tool that does more than ask for its place may have seen past the next stop. */
    if (*offset != 0 || whence != SEEK_CUR) {
        request.stops.count = 0;
        (void)lseek(INPUT_FD, (off_t)position, SEEK_SET);
        const off_t reached = lseek(INPUT_FD, *offset, whence);
        if (reached < 0)
            return -1;
        position = (uint64_t)reached;
    }
    *offset = (off64_t)position;
    return 0;
}

static int close_input(void *unused)
{
    (void)unused;
    observer_set_logging(false);
    const char *id = *request.announcement == '\0' ? NULL : names_module_id();
    if (id != NULL)
        (void)atomic_file_write(request.announcement, id, strlen(id), 0600);
    observer_set_logging(true);
    return 0;
}

/* If the supplier fails, cudacc ends this process. */
static void await_module_id(void)
{
    struct buffer id = {0};
    observer_set_logging(false);
    for (size_t i = 0; id.size == 0; i = (i + 1) % request.suppliers.count)
        if (!file_read(request.suppliers.items[i], FILE_READ_LIMIT, &id) || id.size == 0)
            usleep(1000);
    require(file_write(request.awaited, id.data, id.size));
    observer_set_logging(true);
}

static FILE *open_input(void)
{
    is_open = true;
    observer_set_logging(false);
    require(names_capture(&request.stand_ins));
    give_names((struct snapshot_report){0});
    observer_set_logging(true);
    FILE *stream = fopencookie(
        NULL, "r",
        (cookie_io_functions_t){.read = read_input, .seek = seek_input, .close = close_input});
    require(stream != NULL);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}

/* NOLINTBEGIN: these must have the C library's names. */

/* To quote a line in a diagnostic, the tool opens its input again. */
FILE *fopen(const char *path, const char *mode)
{
    if (!is_open && text_equal(path, SNAPSHOT_FOLDER "/" SNAPSHOT_INPUT))
        return open_input();
    if (is_open && request.suppliers.count > 0 && text_equal(path, request.awaited))
        await_module_id();
    FILE *(*next)(const char *, const char *) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "fopen");
    return next(path, mode);
}

/* Its diagnostics go to a file, from which a snapshot can keep them. */
int isatty(int fd)
{
    struct termios settings;
    return fd == STDERR_FILENO && started > 0 ? is_terminal : tcgetattr(fd, &settings) == 0;
}

/* NOLINTEND */

__attribute__((constructor)) static void start(void)
{
    is_terminal = isatty(STDERR_FILENO);
    started = process_clock();
    observer_set_logging(false);
    process_close_from(STDERR_FILENO + 1);
    require(getenv(SNAPSHOT_FOLDER_VARIABLE) != NULL && dup2(STDOUT_FILENO, LIFELINE_FD) >= 0 &&
            past_enter_folder(&request) && setenv("TMPDIR", SNAPSHOT_FOLDER, 1) == 0);
    resident_call(&request);
    observer_set_logging(true);
}
