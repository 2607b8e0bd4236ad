/* Redis and Valkey. The bytes are moved here rather than by redisCommand, so that the session sees
 * a big entry's progress, and so that libcurl can add the TLS that Debian 12's hiredis lacks. */
#include "cache/remote/exchange.h"

#ifdef HAVE_HIREDIS

#include "support/file.h"

#include <errno.h>
#include <hiredis/hiredis.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PORT "6379"
#define DIGITS "0123456789"
#define MAX_VALUE_SIZE ((size_t)512 << 20)
#define LOST "the connection was lost"

/* The errors of a server that is starting, failing over or held up. */
static const char *const passing_errors[] = {
    "LOADING*",
    "READONLY*",
    "MASTERDOWN*",
    "TRYAGAIN*",
    "BUSY *",
    "NOREPLICAS*",
    "ERR max number of clients*",
    NULL,
};

static struct {
    redisContext *plain;
    void *tls;
    int socket;
    bool has_answered;
    redisReader *reader; /* NULL while there is no connection */
} server;

#ifdef HAVE_CURL
static const char *tls_connect(const struct location *location, const char *host, int port)
{
    static char message[CURL_ERROR_SIZE];
    const char *url =
        text_format(strchr(host, ':') ? "https://[%s]:%d" : "https://%s:%d", host, port);
    server.tls = curl_easy_init();
    curl_easy_setopt(server.tls, CURLOPT_URL, url);
    curl_easy_setopt(server.tls, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(server.tls, CURLOPT_PROXY, "");
    curl_easy_setopt(server.tls, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(server.tls, CURLOPT_ERRORBUFFER, message);
    exchange_set_tls(server.tls, location, true);
    if (curl_easy_perform(server.tls) != CURLE_OK)
        return message;
    curl_easy_getinfo(server.tls, CURLINFO_ACTIVESOCKET, &server.socket);
    return NULL;
}

static ssize_t tls_move(short direction, char *bytes, size_t size)
{
    size_t moved = 0;
    CURLcode code = CURLE_AGAIN;
    while (code == CURLE_AGAIN) {
        code = direction == POLLIN ? curl_easy_recv(server.tls, bytes, size, &moved)
                                   : curl_easy_send(server.tls, bytes, size, &moved);
        if (code == CURLE_AGAIN)
            poll(&(struct pollfd){.fd = server.socket, .events = direction}, 1, -1);
    }
    return code == CURLE_OK ? (ssize_t)moved : -1;
}
#else
#define tls_connect(location, host, port) "this cudacc was built without libcurl"
#define tls_move(direction, bytes, size) (-1)
#define curl_easy_cleanup(handle) (void)(handle)
#endif

static ssize_t move(short direction, char *bytes, size_t size)
{
    if (server.tls != NULL)
        return tls_move(direction, bytes, size);
    return direction == POLLIN ? read(server.socket, bytes, size)
                               : write(server.socket, bytes, size);
}

static void disconnect(void)
{
    if (server.plain != NULL)
        redisFree(server.plain);
    if (server.tls != NULL)
        curl_easy_cleanup(server.tls);
    if (server.reader != NULL)
        redisReaderFree(server.reader);
    memset(&server, 0, sizeof server);
}

static bool send_command(const struct strvec *words, const struct buffer *value)
{
    struct strvec all = strvec_copy(words);
    size_t sizes[4];
    for (size_t i = 0; i < words->count; i++)
        sizes[i] = strlen(words->items[i]);
    if (value != NULL) {
        sizes[all.count] = value->size;
        strvec_push(&all, buffer_text(value));
    }
    char *command = NULL;
    const long long size = redisFormatCommandArgv(&command, (int)all.count, all.items, sizes);
    long long sent = 0;
    for (ssize_t count = 1; sent < size && count > 0; sent += count > 0 ? count : 0) {
        const long long part =
            size - sent < MESSAGE_MAX_CONTENTS ? size - sent : MESSAGE_MAX_CONTENTS;
        count = move(POLLOUT, command + sent, (size_t)part);
        if (value != NULL)
            serve_progress((uint64_t)sent);
    }
    redisFreeCommand(command);
    return sent == size;
}

/* Returns NULL with `reply` set, for the caller to free; or why the connection is no use. */
static const char *exchange(const struct strvec *words, const struct buffer *value,
                            redisReply **reply)
{
    uint64_t received = 0;
    void *parsed = NULL;
    if (!send_command(words, value))
        return LOST;
    while (parsed == NULL) {
        char chunk[MESSAGE_MAX_CONTENTS];
        const ssize_t count = move(POLLIN, chunk, sizeof chunk);
        if (count <= 0)
            return LOST;
        /* No command here is answered with an array, whose stated length hiredis would allocate. */
        if ((received == 0 && *chunk == '*') ||
            redisReaderFeed(server.reader, chunk, (size_t)count) != REDIS_OK ||
            redisReaderGetReply(server.reader, &parsed) != REDIS_OK)
            return "it does not answer as Redis does";
        received += (uint64_t)count;
        if (value == NULL && parsed == NULL)
            serve_progress(received);
    }
    server.has_answered = true;
    *reply = parsed;
    return NULL;
}

static const char *complaint(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_ERROR ? text_format("%s", reply->str)
                                            : "it does not answer as Redis does";
}

static const char *expect_ok(struct strvec words)
{
    redisReply *reply = NULL;
    const char *problem = exchange(&words, NULL, &reply);
    if (problem != NULL)
        return problem;
    problem = reply->type == REDIS_REPLY_STATUS ? NULL : complaint(reply);
    freeReplyObject(reply);
    return problem;
}

static const char *open_socket(const struct location *location)
{
    const char *authority = location->authority;
    const char *colon = text_ends(authority, "]") ? NULL : strrchr(authority, ':');
    const char *host =
        colon == NULL ? authority : text_slice(authority, (size_t)(colon - authority));
    const char *digits = colon == NULL ? DEFAULT_PORT : colon + 1;
    const long port = digits[strspn(digits, DIGITS)] == '\0' ? strtol(digits, NULL, 10) : 0;
    if (*host == '[' && text_ends(host, "]"))
        host = text_slice(host + 1, strlen(host) - 2);
    if (*host == '\0' || port < 1 || port > UINT16_MAX)
        return "expected redis://HOST[:PORT][/DATABASE]";
    if (text_equal(location->scheme, "rediss"))
        return tls_connect(location, host, (int)port);
    server.plain = redisConnect(host, (int)port);
    if (server.plain == NULL)
        return strerror(ENOMEM);
    server.socket = server.plain->fd;
    return server.plain->err == 0 ? NULL : text_format("%s", server.plain->errstr);
}

static const char *connect_server(const struct location *location)
{
    const char *database = *location->path == '\0' ? "" : location->path + 1;
    if (database[strspn(database, DIGITS)] != '\0')
        return "expected a database number after the host";
    const char *problem = open_socket(location);
    server.reader = redisReaderCreate();
    if (problem == NULL && location->password != NULL)
        problem =
            expect_ok(location->user == NULL ? STRVEC("AUTH", location->password)
                                             : STRVEC("AUTH", location->user, location->password));
    if (problem == NULL && *database != '\0')
        problem = expect_ok(STRVEC("SELECT", database));
    return problem;
}

static const char *ask(const struct location *location, const char *verb, const char *name,
                       const struct buffer *value, redisReply **reply)
{
    const struct strvec words = STRVEC(verb, text_format("cudacc:%s", name));
    /* The server may have closed a connection that sat idle through a compile. */
    if (server.reader != NULL && exchange(&words, value, reply) == NULL)
        return NULL;
    disconnect();
    const char *problem = connect_server(location);
    problem = problem != NULL ? problem : exchange(&words, value, reply);
    /* Under TLS 1.3 the handshake seems to succeed, and the server then hangs up. */
    if (text_equal(problem, LOST) && server.tls != NULL && !server.has_answered)
        problem = location->certificate_file == NULL
                      ? LOST "; if the server wants a client certificate, set " CERTIFICATE_VARIABLE
                      : LOST "; the server may not accept the client certificate";
    if (problem != NULL)
        disconnect();
    return problem;
}

static struct transfer judge(struct transfer transfer)
{
    if (transfer.problem != NULL && text_matches_any(transfer.problem, passing_errors))
        transfer.status = TRANSFER_BUSY;
    return transfer;
}

static struct transfer redis_get(const struct location *location, const char *name)
{
    redisReply *reply = NULL;
    struct transfer transfer = {TRANSFER_FAILED, ask(location, "GET", name, NULL, &reply)};
    if (reply == NULL)
        return judge(transfer);
    if (reply->type == REDIS_REPLY_STRING) {
        serve_data(reply->str, (size_t)reply->len);
        transfer.status = TRANSFER_DONE;
    } else if (reply->type == REDIS_REPLY_NIL) {
        transfer.status = TRANSFER_MISSING;
    } else {
        transfer.problem = complaint(reply);
    }
    freeReplyObject(reply);
    return judge(transfer);
}

static struct transfer redis_put(const struct location *location, const char *name, int fd,
                                 size_t size)
{
    struct buffer value = {0};
    if (size > MAX_VALUE_SIZE || !file_read_fd(fd, size, &value))
        return (struct transfer){TRANSFER_REFUSED, strerror(size > MAX_VALUE_SIZE ? EFBIG : errno)};
    redisReply *reply = NULL;
    struct transfer transfer = {TRANSFER_FAILED, ask(location, "SET", name, &value, &reply)};
    if (reply == NULL)
        return judge(transfer);
    if (reply->type == REDIS_REPLY_STATUS)
        transfer.status = TRANSFER_DONE;
    else
        transfer = (struct transfer){TRANSFER_REFUSED, complaint(reply)};
    freeReplyObject(reply);
    return judge(transfer);
}

const struct protocol redis_protocol = {redis_get, redis_put};

#endif
