/* The life of a snapshot. For each caller it forks a monitor, which forks the worker that goes on
 * compiling. The caller is the tool itself, freshly started, which waits in the worker's place: so
 * whatever would end the tool, such as Ctrl-C or a timeout, hangs up and ends the worker. */
#include "driver/snapshot/pool.h"
#include "driver/snapshot/preload/preload.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WAKE_MILLISECONDS = 1000,
    /* With less than this share of the memory free, snapshots leave. */
    PRESSURE_SHARE = 8,
    HANDSHAKE_SECONDS = 5,
};

#define OOM_SCORE "/proc/self/oom_score_adj"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

struct resident {
    struct pool_member member;
    struct pool_seat seat;
    struct past past;
    struct machine machine;
    uint64_t least_free;
    /* The tool's own, for its workers. */
    struct sigaction handlers[COUNT_OF(ending_signals)];
    struct buffer oom_score;
    char name[16];
};

static bool send_all(int fd, const void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(send(fd, bytes, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool receive_all(int fd, void *bytes, size_t size)
{
    return file_read_up_to(fd, bytes, size) == (ssize_t)size;
}

/* 0 is for ever. */
static void set_patience(int fd, time_t seconds)
{
    const struct timeval patience = {.tv_sec = seconds};
    (void)setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    (void)setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

void resident_call(const struct snapshot_request *request)
{
    const int fd = *request->resume == '\0' ? -1 : pool_connect(request->pool, request->resume);
    const struct strvec environment = strvec_from((const char *const *)environ);
    struct buffer message = {0};
    char accepted = 0;
    int status = 0;
    wire_put_texts(&message, &environment);
    set_patience(fd, HANDSHAKE_SECONDS);
    errno = 0;
    const bool is_accepted = fd >= 0 && send_all(fd, message.data, message.size) &&
                             shutdown(fd, SHUT_WR) == 0 && receive_all(fd, &accepted, 1);
    if (!is_accepted && errno != EAGAIN) {
        close(fd);
        return;
    }
    /* One that does not answer has been stopped, and might yet wake and use the folder. */
    if (!is_accepted)
        pool_dismiss(request->pool, request->resume);
    set_patience(fd, 0);
    if (is_accepted && receive_all(fd, &status, sizeof status) && WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    (void)snapshot_report_write(SNAPSHOT_FOLDER, (struct snapshot_report){0});
    _exit(EXIT_FAILURE);
}

static bool is_under_pressure(const struct resident *resident, uint64_t wanted)
{
    return machine_available_memory(&resident->machine) < resident->least_free + wanted;
}

static uint64_t own_memory(void)
{
    struct buffer pages = {0};
    (void)file_read("/proc/self/statm", FILE_READ_LIMIT, &pages);
    /* In all, resident, and of those the ones that are files'. */
    const struct strvec counts = strvec_split(buffer_text(&pages), " ");
    return counts.count < 3
               ? UINT64_MAX
               : (strtoul(counts.items[1], NULL, 10) - strtoul(counts.items[2], NULL, 10)) *
                     (uint64_t)getpagesize();
}

/* It lets go of all that is the build's. */
static void retire(struct resident *resident)
{
    static char *no_settings[] = {NULL};
    process_detach();
    process_close_from(INPUT_FD);
    environ = no_settings;
    if (chdir("/") != 0)
        _exit(EXIT_FAILURE);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &(struct sigaction){.sa_handler = SIG_DFL},
                  &resident->handlers[i]);
    prctl(PR_GET_NAME, resident->name);
    prctl(PR_SET_NAME, "cudacc-snapshot");
    (void)file_read(OOM_SCORE, FILE_READ_LIMIT, &resident->oom_score);
    (void)file_write(OOM_SCORE, "1000", strlen("1000"));
}

/* Returns in the worker. */
static void monitor(int caller)
{
    int lifeline[2];
    const pid_t self = (pid_t)syscall(SYS_getpid); /* getpid may be told to lie */
    const pid_t worker = pipe(lifeline) == 0 ? fork() : -1;
    if (worker == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != self || dup2(lifeline[1], LIFELINE_FD) < 0 || dup2(caller, CALLER_FD) < 0)
            _exit(EXIT_FAILURE);
        close(lifeline[0]);
        close(lifeline[1]);
        close(caller);
        return;
    }
    if (worker < 0)
        _exit(EXIT_FAILURE);
    close(lifeline[1]);
    /* With no events asked for, it waits for a hang-up. */
    struct pollfd ends[] = {{.fd = caller}, {.fd = lifeline[0]}};
    int status = 0;
    if (TEMP_FAILURE_RETRY(poll(ends, COUNT_OF(ends), -1)) < 0 || ends[0].revents != 0)
        kill(worker, SIGKILL);
    if (TEMP_FAILURE_RETRY(waitpid(worker, &status, 0)) == worker)
        (void)send_all(caller, &status, sizeof status);
    _exit(EXIT_SUCCESS);
}

static void become_tool(const struct resident *resident, const struct buffer *message,
                        struct snapshot_request *request)
{
    struct wire_reader reader = wire_read(message);
    const struct strvec environment = wire_get_texts(&reader);
    if (reader.failed || environment.count == 0)
        _exit(EXIT_FAILURE);
    environ = (char **)environment.items;
    if (chdir(resident->past.folder) != 0 || !past_holds(&resident->past)) {
        pool_dismiss(request->pool, resident->member.name);
        _exit(EXIT_FAILURE);
    }
    prctl(PR_SET_NAME, resident->name);
    (void)file_write(OOM_SCORE, resident->oom_score.data, resident->oom_score.size);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &resident->handlers[i], NULL);
    if (!send_all(CALLER_FD, "", 1) || !past_enter_folder(request) || !past_replay(&resident->past))
        _exit(EXIT_FAILURE);
}

/* Returns in each worker. */
static void serve(struct resident *resident, struct snapshot_request *request)
{
    const double idle_seconds = (double)request->idle_milliseconds / 1e3;
    double last_used = process_steady_clock();
    while (!pool_is_dismissed(&resident->seat)) {
        if (process_steady_clock() - last_used > idle_seconds || is_under_pressure(resident, 0)) {
            pool_dismiss(request->pool, resident->member.name);
            break;
        }
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        if (poll(&(struct pollfd){resident->seat.listener, POLLIN, 0}, 1, WAKE_MILLISECONDS) <= 0)
            continue;
        struct arena_block *mark = arena_mark();
        struct buffer message = {0};
        const int caller = pool_accept(&resident->seat);
        set_patience(caller, HANDSHAKE_SECONDS);
        if (file_read_fd(caller, FILE_READ_LIMIT, &message) && message.size > 0 && fork() == 0) {
            (void)futimens(resident->seat.about, NULL);
            close(resident->seat.about);
            close(resident->seat.listener);
            monitor(caller);
            become_tool(resident, &message, request);
            return;
        }
        close(caller);
        arena_release(mark);
        last_used = process_steady_clock();
    }
    _exit(EXIT_SUCCESS);
}

bool resident_fork(struct snapshot_request *request, const struct snapshot_stop *stop,
                   double started)
{
    struct resident resident = {.member = {.title = request->title, .bytes = own_memory()},
                                .machine = machine_find("")};
    const uint64_t bytes = resident.member.bytes;
    resident.least_free = machine_memory(&resident.machine) / PRESSURE_SHARE;
    if (bytes > request->budget || is_under_pressure(&resident, bytes) ||
        !past_record(&resident.past, started))
        return false;
    resident.member.name = resident.past.knows_source ? stop->own_name : stop->shared_name;
    if (*resident.member.name == '\0') {
        struct snapshot_report report = snapshot_report_read(SNAPSHOT_FOLDER);
        report.missed_stop = true;
        (void)snapshot_report_write(SNAPSHOT_FOLDER, report);
        return false;
    }
    if (!pool_join(request->pool, &resident.member, &resident.seat))
        return false;
    (void)pool_trim(request->pool, request->budget);
    if (fork() != 0) {
        close(resident.seat.about);
        close(resident.seat.listener);
        return false;
    }
    pool_sit(&resident.seat);
    retire(&resident);
    serve(&resident, request);
    return true;
}
