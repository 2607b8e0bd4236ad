#include "support/process.h"

#include "support/arena.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define FIRST_WATCH_SECONDS 0.05

enum {
    POLL_MILLISECONDS = 250,
    SHELL_SIGNAL_BASE = 128,
    SHELL_TIMED_OUT = 124,
    SHELL_NOT_FOUND = 127,
};

static volatile sig_atomic_t interruption;

void process_interrupt(int signal_number)
{
    if (signal_number != SIGXFSZ && interruption == 0)
        interruption = signal_number;
}

static void catch_signal(int signal_number)
{
    const struct sigaction action = {.sa_handler = process_interrupt};
    struct sigaction before;
    if (sigaction(signal_number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(signal_number, &action, NULL);
}

void process_catch_size_limit(void)
{
    catch_signal(SIGXFSZ);
}

void process_catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        catch_signal(signals[i]);
    /* Were it inherited as ignored, children would leave no status. */
    signal(SIGCHLD, SIG_DFL);
}

int process_interruption(void)
{
    return interruption;
}

void process_raise_interruption(void)
{
    if (interruption != 0) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
}

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double process_clock(void)
{
    return read_clock(CLOCK_REALTIME);
}

double process_steady_clock(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

bool process_succeeded(struct process_exit exit)
{
    return exit.how == PROCESS_EXITED && exit.code == 0;
}

int process_shell_status(struct process_exit exit)
{
    if (exit.how == PROCESS_EXITED)
        return exit.code;
    if (exit.how == PROCESS_TIMED_OUT)
        return SHELL_TIMED_OUT;
    return exit.how == PROCESS_NOT_STARTED ? SHELL_NOT_FOUND : SHELL_SIGNAL_BASE + exit.code;
}

const char *process_variable(const struct strvec *env, const char *name)
{
    for (size_t i = env->count; i-- > 0;) {
        const char *rest = text_after(env->items[i], name);
        if (rest != NULL && (*rest == '=' || *rest == '\0'))
            return *rest == '=' ? rest + 1 : NULL;
    }
    return getenv(name);
}

void process_exec(const struct strvec *argv, const struct strvec *env)
{
    for (size_t i = 0; env != NULL && i < env->count; i++) {
        if (strchr(env->items[i], '=') == NULL)
            unsetenv(env->items[i]);
        else
            putenv(text_format("%s", env->items[i]));
    }
    execvp(argv->items[0], (char *const *)argv->items);
}

void process_detach(void)
{
    const int nothing = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    if (nothing > STDERR_FILENO)
        close(nothing);
    (void)setsid();
}

void process_close_from(int lowest)
{
    struct strvec numbers = {0};
    close(lowest); /* the listing needs a descriptor */
    (void)file_list_folder("/proc/self/fd", &numbers);
    for (size_t i = 0; i < numbers.count; i++) {
        const int fd = (int)strtol(numbers.items[i], NULL, 10);
        if (fd > lowest)
            close(fd);
    }
}

/* One thing that the child tells us, through a pipe or a terminal. */
struct channel {
    int reader;
    int writer;
    struct buffer *sink;
};

enum {
    CHANNEL_OUT,
    CHANNEL_ERR,
    CHANNEL_START_ERROR,
    CHANNEL_COUNT
};

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Before glibc 2.34 openpty is in libutil, which every hit would have to load. */
static bool open_terminal(int ends[2])
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    struct termios raw = {0};
    struct winsize size = {0};
    cfmakeraw(&raw);
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    ends[0] = posix_openpt(flags);
    const char *name = unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;
    ends[1] = name == NULL ? -1 : open(name, flags);
    if (ends[1] < 0) {
        close_end(&ends[0]);
        return false;
    }
    (void)tcsetattr(ends[1], TCSANOW, &raw);
    (void)ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

static bool open_channel(struct channel *channel, bool terminal)
{
    int ends[2] = {-1, -1};
    const bool opened =
        channel->sink == NULL || (terminal && open_terminal(ends)) || pipe2(ends, O_CLOEXEC) == 0;
    channel->reader = ends[0];
    channel->writer = ends[1];
    return opened;
}

static bool redirect(int from, int to)
{
    return from < 0 || dup2(from, to) == to;
}

static _Noreturn void become_child(const struct strvec *argv, const struct process_options *options,
                                   const struct channel *channels, pid_t parent)
{
    const char *input_path = options->input_path == NULL ? "/dev/null" : options->input_path;
    const int input = open(input_path, O_RDONLY | O_CLOEXEC);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && input >= 0 && redirect(input, STDIN_FILENO) &&
        redirect(channels[CHANNEL_OUT].writer, STDOUT_FILENO) &&
        redirect(channels[CHANNEL_ERR].writer, STDERR_FILENO) &&
        (options->folder == NULL || chdir(options->folder) == 0))
        process_exec(argv, &options->env);
    const int error = errno;
    (void)file_write_fd(channels[CHANNEL_START_ERROR].writer, &error, sizeof error);
    _exit(SHELL_NOT_FOUND);
}

/* Reads what is ready. Returns whether anything happened. */
static bool read_channels(struct channel *channels, int milliseconds)
{
    struct pollfd polled[CHANNEL_COUNT];
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        polled[i] = (struct pollfd){.fd = channels[i].reader, .events = POLLIN};
    if (poll(polled, CHANNEL_COUNT, milliseconds) <= 0)
        return false;
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        char chunk[1 << 14];
        if (polled[i].revents == 0)
            continue;
        const ssize_t count = TEMP_FAILURE_RETRY(read(channels[i].reader, chunk, sizeof chunk));
        if (count > 0)
            buffer_append(channels[i].sink, chunk, (size_t)count);
        else
            close_end(&channels[i].reader);
    }
    return true;
}

static bool any_open(const struct channel *channels)
{
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        if (channels[i].reader >= 0)
            return true;
    return false;
}

/* Returns the milliseconds to wait for output before it is called again. */
static int watch_child(pid_t child, const struct process_options *options, double *next_watch)
{
    if (options->watch == NULL)
        return POLL_MILLISECONDS;
    const double now = process_steady_clock();
    if (now >= *next_watch)
        *next_watch = now + options->watch(child, options->watch_context);
    return interruption != 0 ? 0 : 1 + (int)((*next_watch - now) * 1000);
}

static struct process_exit await_child(pid_t child, struct channel *channels,
                                       const struct process_options *options)
{
    const double timeout = options->timeout_seconds;
    const double deadline = process_steady_clock() + timeout;
    double next_watch = process_steady_clock() + FIRST_WATCH_SECONDS;
    long pause_nanoseconds = 20000;
    int status = 0;
    for (;;) {
        const int milliseconds = watch_child(child, options, &next_watch);
        /* A daemon that the child started may hold the channels open for ever. */
        const bool active = any_open(channels) && read_channels(channels, milliseconds);
        if (!active && waitpid(child, &status, WNOHANG) == child)
            break;
        if (interruption != 0 || (timeout > 0 && process_steady_clock() > deadline)) {
            kill(-child, SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
            return (struct process_exit){
                interruption != 0 ? PROCESS_INTERRUPTED : PROCESS_TIMED_OUT, interruption};
        }
        if (!active && !any_open(channels)) {
            nanosleep(&(struct timespec){.tv_nsec = pause_nanoseconds}, NULL);
            pause_nanoseconds += pause_nanoseconds < 10000000 ? pause_nanoseconds / 4 : 0;
        }
    }
    while (any_open(channels) && read_channels(channels, POLL_MILLISECONDS))
        continue;
    if (WIFSIGNALED(status))
        return (struct process_exit){PROCESS_SIGNALLED, WTERMSIG(status)};
    return (struct process_exit){PROCESS_EXITED, WEXITSTATUS(status)};
}

struct process_exit process_run(const struct strvec *argv, const struct process_options *options,
                                struct buffer *out, struct buffer *err)
{
    static const struct process_options defaults = {0};
    options = options == NULL ? &defaults : options;
    struct buffer start_error = {0};
    struct channel channels[CHANNEL_COUNT] = {{-1, -1, out}, {-1, -1, err}, {-1, -1, &start_error}};
    bool opened = true;
    for (size_t i = 0; opened && i < CHANNEL_COUNT; i++)
        opened = open_channel(&channels[i], i == CHANNEL_ERR && options->terminal_stderr);

    const pid_t parent = getpid();
    const pid_t child = opened ? fork() : -1;
    if (child == 0)
        become_child(argv, options, channels, parent);
    struct process_exit exit = {PROCESS_NOT_STARTED, errno};
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        close_end(&channels[i].writer);
    if (child > 0) {
        setpgid(child, child);
        exit = await_child(child, channels, options);
    }
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        close_end(&channels[i].reader);
    if (start_error.size == sizeof exit.code) {
        exit.how = PROCESS_NOT_STARTED;
        memcpy(&exit.code, start_error.data, sizeof exit.code);
    }
    return exit;
}
