#include "cache/remote/exchange.h"

#ifdef HAVE_CURL

#include "cache/remote/redirect.h"
#include "support/arena.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    ERROR_BODY_LIMIT = 4096,
    MAX_REDIRECTS = 5,
};

static const struct {
    long status;
    enum transfer_status meaning;
} passing_troubles[] = {
    {408, TRANSFER_STUMBLED}, {429, TRANSFER_BUSY}, {500, TRANSFER_STUMBLED},
    {502, TRANSFER_STUMBLED}, {503, TRANSFER_BUSY}, {504, TRANSFER_STUMBLED},
};

static CURL *connection;

static size_t take_body(char *bytes, size_t size, size_t count, void *data)
{
    struct exchange *exchange = data;
    curl_easy_getinfo(connection, CURLINFO_RESPONSE_CODE, &exchange->status);
    const bool is_entry = exchange->upload < 0 && exchange->status == STATUS_OK;
    if (is_entry && !exchange->keeps_body)
        serve_data(bytes, size * count);
    else if (is_entry || exchange->body.size < ERROR_BODY_LIMIT)
        buffer_append(&exchange->body, bytes, size * count);
    if (is_entry && exchange->keeps_body)
        serve_progress(exchange->body.size);
    return size * count;
}

static size_t give_body(char *bytes, size_t size, size_t count, void *data)
{
    struct exchange *exchange = data;
    const struct buffer *prefix = &exchange->upload_prefix;
    size_t given = 0;
    while (given < size * count && exchange->sent < prefix->size)
        bytes[given++] = prefix->data[exchange->sent++];
    const ssize_t more = pread(exchange->upload, bytes + given, size * count - given,
                               (off_t)(exchange->sent - prefix->size));
    if (more < 0)
        return CURL_READFUNC_ABORT;
    exchange->sent += (size_t)more;
    serve_progress(exchange->sent);
    return given + (size_t)more;
}

static int rewind_body(void *data, curl_off_t offset, int origin)
{
    struct exchange *exchange = data;
    exchange->sent = (size_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

/* The libcurl that a release carries does not know where this system keeps its certificates. */
static const char *system_ca_file(void)
{
#ifdef CARRIES_CURL
    static const char *const files[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* RHEL, Fedora */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (access(files[i], R_OK) == 0)
            return files[i];
#endif
    return NULL;
}

void exchange_set_tls(CURL *handle, const struct location *location, bool identify)
{
    const char *ca_file = location->ca_file != NULL ? location->ca_file : system_ca_file();
    if (ca_file != NULL) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (identify && location->certificate_file != NULL) {
        const char *password = location_variable(location, "CUDACC_REMOTE_KEY_PASSWORD");
        curl_easy_setopt(handle, CURLOPT_SSLCERT, location->certificate_file);
        curl_easy_setopt(handle, CURLOPT_SSLKEY, location->key_file);
        /* Given none, OpenSSL would ask at the terminal. */
        curl_easy_setopt(handle, CURLOPT_KEYPASSWD, password == NULL ? "" : password);
    }
}

/* Returns NULL once the server has answered. */
static const char *request(struct exchange *exchange)
{
    static char message[CURL_ERROR_SIZE];
    connection = connection == NULL ? curl_easy_init() : connection;
    curl_easy_reset(connection);
    exchange_set_tls(connection, exchange->location, !exchange->went_elsewhere);
    const struct strvec lines =
        exchange->went_elsewhere ? (struct strvec){0} : exchange->authorize(connection, exchange);
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < lines.count; i++)
        headers = curl_slist_append(headers, lines.items[i]);
    curl_easy_setopt(connection, CURLOPT_USERAGENT, "cudacc/" CUDACC_VERSION);
    curl_easy_setopt(connection, CURLOPT_URL, exchange->url);
    curl_easy_setopt(connection, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(connection, CURLOPT_ERRORBUFFER, message);
    curl_easy_setopt(connection, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(connection, CURLOPT_WRITEDATA, exchange);
    if (exchange->upload >= 0) {
        curl_easy_setopt(connection, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(connection, CURLOPT_INFILESIZE_LARGE,
                         (curl_off_t)(exchange->upload_prefix.size + exchange->upload_size));
        curl_easy_setopt(connection, CURLOPT_READFUNCTION, give_body);
        curl_easy_setopt(connection, CURLOPT_READDATA, exchange);
        curl_easy_setopt(connection, CURLOPT_SEEKFUNCTION, rewind_body);
        curl_easy_setopt(connection, CURLOPT_SEEKDATA, exchange);
    }
    exchange->sent = 0;
    exchange->body = (struct buffer){0};
    const CURLcode code = curl_easy_perform(connection);
    curl_easy_getinfo(connection, CURLINFO_RESPONSE_CODE, &exchange->status);
    curl_slist_free_all(headers);
    if (code == CURLE_OK)
        return NULL;
    exchange->status = 0;
    return *message != '\0' ? message : curl_easy_strerror(code);
}

/* libcurl is not left to do this: it would show every host the client's certificate and S3's token,
 * and before version 7.83 it gave the password to any port and protocol of the same host. */
static const char *follow_redirects(struct exchange *exchange)
{
    for (int count = 0; count <= MAX_REDIRECTS; count++) {
        const char *problem = request(exchange);
        char *target = NULL;
        curl_easy_getinfo(connection, CURLINFO_REDIRECT_URL, &target);
        /* "See other" names something to GET, and not a place for the upload. */
        if (problem != NULL || target == NULL ||
            (exchange->upload >= 0 && exchange->status == STATUS_SEE_OTHER))
            return problem;
        const enum redirect redirect = redirect_judge(exchange->url, target);
        if (redirect == REDIRECT_REFUSED)
            return "it redirects to a URL that is not https://";
        exchange->went_elsewhere |= redirect == REDIRECT_ELSEWHERE;
        exchange->url = text_format("%s", target);
    }
    return "it redirects too many times";
}

static struct transfer attempt(struct exchange *exchange)
{
    const char *problem = follow_redirects(exchange);
    if (problem != NULL)
        return (struct transfer){TRANSFER_FAILED, problem};
    const long status = exchange->status;
    const bool is_get = exchange->upload < 0;
    if (is_get ? status == STATUS_OK : status / 100 == 2)
        return (struct transfer){TRANSFER_DONE, NULL};
    if (is_get && status == STATUS_NOT_FOUND)
        return (struct transfer){TRANSFER_MISSING, NULL};
    problem = text_format("HTTP status %ld%s", status,
                          exchange->went_elsewhere ? " (after a redirect to another server)" : "");
    for (size_t i = 0; i < COUNT_OF(passing_troubles); i++)
        if (passing_troubles[i].status == status)
            return (struct transfer){passing_troubles[i].meaning, problem};
    /* With credentials that are no good, lookups fail as well, and the entry should wait. */
    const bool refused = !is_get && status > STATUS_FORBIDDEN;
    return (struct transfer){refused ? TRANSFER_REFUSED : TRANSFER_FAILED, problem};
}

struct transfer exchange_perform(struct exchange *exchange)
{
    const struct transfer transfer = attempt(exchange);
    /* A build is waiting for a lookup, so that gets one more try and no pause. */
    return exchange->upload < 0 && transfer_may_pass(transfer) ? attempt(exchange) : transfer;
}

#endif
