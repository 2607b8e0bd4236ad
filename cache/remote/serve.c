#include "cache/remote/protocol.h"

#include "support/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MAX_PROBLEM_LENGTH 800

#ifdef HAVE_CURL
#define WITH_CURL(protocol) (protocol)
#else
#define WITH_CURL(protocol) NULL
#endif
#ifdef HAVE_HIREDIS
#define WITH_HIREDIS(protocol) (protocol)
#else
#define WITH_HIREDIS(protocol) NULL
#endif

static const struct scheme {
    const char *name;
    const struct protocol *protocol;
    const char *library;
} schemes[] = {
    {"file", &folder_protocol, NULL},
    {"http", WITH_CURL(&http_protocol), "libcurl"},
    {"https", WITH_CURL(&http_protocol), "libcurl"},
    {"redis", WITH_HIREDIS(&redis_protocol), "hiredis"},
    {"rediss", WITH_CURL(WITH_HIREDIS(&redis_protocol)), "hiredis and libcurl"},
    {"s3", WITH_CURL(&s3_protocol), "libcurl"},
};

/* A server's words end up on a terminal and in logs, and may quote what it was sent. */
static const char *printable(const char *problem, const struct location *location)
{
    const char *const secrets[] = {location->password, location->token};
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        if (secrets[i] != NULL && *secrets[i] != '\0')
            problem = text_replace(problem, secrets[i], "***");
    return text_printable(text_slice(problem, strnlen(problem, MAX_PROBLEM_LENGTH)));
}

static const char *choose_protocol(const struct location *location, const struct protocol **chosen)
{
    struct strvec known = {0};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        strvec_push(&known, schemes[i].name);
        if (!text_equal(schemes[i].name, location->scheme))
            continue;
        *chosen = schemes[i].protocol;
        return *chosen != NULL
                   ? NULL
                   : text_format("this cudacc was built without %s", schemes[i].library);
    }
    return text_format("the scheme is not one of %s", strvec_join(&known, ", "));
}

static struct transfer carry_out(const struct protocol *protocol, const struct location *location,
                                 const struct message *request)
{
    struct digest key;
    memcpy(key.bytes, request->contents, sizeof key.bytes);
    /* Releases that store entries differently can share a server without overwriting each other. */
    const char *name = text_format("%s.v%d", hash_hex(key), ENTRY_FORMAT_VERSION);
    if (request->kind == MESSAGE_GET)
        return protocol->get(location, name);

    const int fd = open(request->contents + sizeof key.bytes, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct transfer){TRANSFER_REFUSED, strerror(errno)};
    struct stat status;
    struct transfer transfer = {TRANSFER_REFUSED, "the entry is too big to share"};
    if (fstat(fd, &status) == 0 && (uint64_t)status.st_size <= REMOTE_MAX_ENTRY_SIZE)
        transfer = protocol->put(location, name, fd, (size_t)status.st_size);
    close(fd);
    return transfer;
}

void serve_session(const struct remote *remote)
{
    static struct message request;
    struct location location;
    const struct protocol *protocol = NULL;
    const char *problem = location_parse(remote, &location);
    problem = problem != NULL ? problem : choose_protocol(&location, &protocol);
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    serve_message(MESSAGE_READY, "", 0);
    while (message_receive(STDIN_FILENO, &request)) {
        struct arena_block *mark = arena_mark();
        const struct transfer transfer = protocol == NULL
                                             ? (struct transfer){TRANSFER_FAILED, problem}
                                             : carry_out(protocol, &location, &request);
        const char status = (char)transfer.status;
        struct buffer end = {0};
        buffer_append(&end, &status, 1);
        if (transfer.problem != NULL)
            buffer_append_text(&end, printable(transfer.problem, &location));
        serve_message(MESSAGE_END, end.data, end.size);
        arena_release(mark);
    }
}
