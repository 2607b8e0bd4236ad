#include "cache/remote/session.h"

#include "cache/remote/location.h"
#include "support/file.h"
#include "support/path.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define HELPER "lib/cudacc/cudacc-remote"
/* Loading the helper on a busy machine is not the server's fault. */
#define START_SECONDS 10.0
/* A transfer earns a second for each of these, so that a big entry is not taken for a slow one. */
#define SLOWEST_BYTES_PER_SECOND (256.0 * 1024)
#define DEFAULT_TIMEOUT_SECONDS 1.0
/* Nobody waits for an upload. */
#define UPLOAD_PATIENCE 10

static struct {
    pid_t owner; /* a fork of the owner must not speak on its socket */
    pid_t helper;
    int socket;
} session;

bool transfer_is_answered(struct transfer transfer)
{
    return transfer.status == TRANSFER_DONE || transfer.status == TRANSFER_MISSING;
}

bool transfer_may_pass(struct transfer transfer)
{
    return transfer.status == TRANSFER_BUSY || transfer.status == TRANSFER_STUMBLED;
}

bool message_send(int socket, enum message_kind kind, const void *contents, size_t size)
{
    char first = (char)kind;
    struct iovec parts[] = {{&first, 1}, {(void *)contents, size}};
    const struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) > 0;
}

bool message_receive(int socket, struct message *message)
{
    struct iovec parts[] = {{&message->kind, 1}, {message->contents, MESSAGE_MAX_CONTENTS}};
    const ssize_t count = TEMP_FAILURE_RETRY(readv(socket, parts, 2));
    message->size = count > 0 ? (size_t)count - 1 : 0;
    message->contents[message->size] = '\0';
    return count > 0;
}

static const char *file_setting(const char *name, const char *path)
{
    return path == NULL || *path == '\0' ? name
                                         : text_format("%s=%s", name, path_join(path_cwd(), path));
}

pid_t session_spawn(const struct remote *remote, const struct strvec *args, int fd)
{
    struct strvec argv = STRVEC(path_installed(HELPER));
    strvec_extend(&argv, args);
    const struct strvec env =
        STRVEC(text_format("CUDACC_REMOTE=%s", remote->url),
               text_format("CUDACC_REMOTE_TIMEOUT=%g", remote->timeout_seconds),
               file_setting("CUDACC_REMOTE_CREDENTIALS", remote->credentials_file),
               file_setting("CUDACC_REMOTE_CA_FILE", remote->ca_file),
               file_setting(CERTIFICATE_VARIABLE, getenv(CERTIFICATE_VARIABLE)),
               file_setting(KEY_VARIABLE, getenv(KEY_VARIABLE)));
    const pid_t child = access(argv.items[0], X_OK) == 0 ? fork() : -1;
    if (child != 0)
        return child;
    /* Whoever reads the build's output, or waits for its locks, must not wait for the helper. */
    const bool has_input = dup2(fd, STDIN_FILENO) == 0 && fcntl(STDIN_FILENO, F_SETFD, 0) == 0;
    process_close_from(STDOUT_FILENO);
    if (has_input && open("/dev/null", O_WRONLY) == STDOUT_FILENO &&
        dup(STDOUT_FILENO) == STDERR_FILENO && chdir("/") == 0)
        process_exec(&argv, &env);
    _exit(EXIT_FAILURE);
}

struct remote session_settings(void)
{
    const char *timeout = getenv("CUDACC_REMOTE_TIMEOUT");
    return (struct remote){
        .url = getenv("CUDACC_REMOTE"),
        .timeout_seconds = timeout == NULL ? 0 : strtod(timeout, NULL),
        .credentials_file = getenv("CUDACC_REMOTE_CREDENTIALS"),
        .ca_file = getenv("CUDACC_REMOTE_CA_FILE"),
    };
}

void remote_disconnect(void)
{
    if (session.owner != getpid())
        return;
    session.owner = 0;
    close(session.socket);
    /* Someone else's wait may have reaped it, and then its id is not ours to signal. */
    if (waitpid(session.helper, NULL, WNOHANG) != 0)
        return;
    kill(session.helper, SIGKILL);
    /* A process stuck on a file server may outlast even that. */
    for (int i = 0; i < 250 && waitpid(session.helper, NULL, WNOHANG) == 0; i++)
        usleep(200);
}

/* Sets errno to ETIMEDOUT, EINTR or EPIPE on failure. */
static bool receive_by(double deadline, struct message *message)
{
    struct pollfd polled = {.fd = session.socket, .events = POLLIN};
    while (poll(&polled, 1, 20) <= 0) {
        if (process_interruption() != 0 || process_steady_clock() > deadline) {
            errno = process_interruption() != 0 ? EINTR : ETIMEDOUT;
            return false;
        }
    }
    const bool received = message_receive(session.socket, message);
    errno = EPIPE;
    return received;
}

static bool connect_helper(const struct remote *remote)
{
    int ends[2];
    if (session.owner == getpid())
        return true;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    const struct strvec args = STRVEC("serve");
    session.socket = ends[0];
    session.helper = session_spawn(remote, &args, ends[1]);
    close(ends[1]);
    if (session.helper < 0) {
        close(ends[0]);
        return false;
    }
    session.owner = getpid();
    struct message ready;
    return receive_by(process_steady_clock() + START_SECONDS, &ready);
}

static struct transfer give_up(enum transfer_status status, const char *problem)
{
    remote_disconnect();
    return (struct transfer){status, problem};
}

static struct transfer give_up_on_helper(void)
{
    if (errno == EINTR)
        return give_up(TRANSFER_MISSING, NULL);
    const char *cause = errno == EPIPE ? "it stopped" : strerror(errno);
    return give_up(TRANSFER_FAILED, text_format("%s: %s", path_installed(HELPER), cause));
}

static struct transfer read_end(const struct message *message)
{
    struct transfer transfer = {(enum transfer_status)message->contents[0], NULL};
    if (message->size > 1 || !transfer_is_answered(transfer))
        transfer.problem = text_format("%s", message->contents + 1);
    return transfer;
}

static struct transfer await_transfer(double timeout, double patience, int fd)
{
    const double started = process_steady_clock();
    uint64_t received = 0;
    uint64_t moved = 0;
    struct message message;
    while (receive_by(started + patience * (timeout + (double)moved / SLOWEST_BYTES_PER_SECOND),
                      &message)) {
        if (message.kind == MESSAGE_END)
            return read_end(&message);
        if (message.kind == MESSAGE_PROGRESS) {
            memcpy(&moved, message.contents, sizeof moved);
        } else {
            received += message.size;
            moved = received > moved ? received : moved;
            if (fd >= 0 && !file_write_fd(fd, message.contents, message.size))
                return give_up(TRANSFER_MISSING, NULL);
        }
        if (moved > REMOTE_MAX_ENTRY_SIZE)
            return give_up(TRANSFER_FAILED, "its answer is too long");
    }
    if (errno != ETIMEDOUT)
        return give_up_on_helper();
    return give_up(TRANSFER_TIMED_OUT, moved == 0
                                           ? text_format("no answer in %g s", patience * timeout)
                                           : "it is too slow");
}

static struct transfer request(const struct remote *remote, struct digest key, const char *path,
                               int fd)
{
    struct buffer contents = {0};
    buffer_append(&contents, key.bytes, sizeof key.bytes);
    buffer_append_text(&contents, path == NULL ? "" : path);
    const enum message_kind kind = path == NULL ? MESSAGE_GET : MESSAGE_PUT;
    if (!connect_helper(remote) ||
        !message_send(session.socket, kind, contents.data, contents.size))
        return give_up_on_helper();
    const double timeout =
        remote->timeout_seconds > 0 ? remote->timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
    return await_transfer(timeout, path == NULL ? 1 : UPLOAD_PATIENCE, fd);
}

struct transfer session_get(const struct remote *remote, struct digest key, int fd)
{
    return request(remote, key, NULL, fd);
}

struct transfer session_put(const struct remote *remote, struct digest key, const char *path)
{
    return request(remote, key, path, -1);
}
