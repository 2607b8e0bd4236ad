/* HTTP GET and PUT, and S3, which is the same with signatures. Redirects are not followed, since
 * they would take credentials to a host that nobody named. */
#include "cache/remote/protocol.h"

#ifdef HAVE_CURL

#include "support/file.h"

#include <curl/curl.h>
#include <string.h>
#include <unistd.h>

/* Older ones cannot sign an upload, and the oldest lack the option. */
#define CAN_SIGN CURL_AT_LEAST_VERSION(7, 87, 0)

enum {
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_TOO_MANY_REQUESTS = 429,
    ERROR_BODY_LIMIT = 4096,
    ATTEMPTS = 2,
};

struct exchange {
    const char *url;
    struct strvec headers;
    int upload; /* a descriptor, or -1 to GET */
    size_t upload_size;
    long status;
    struct buffer error_body;
};

static CURL *connection;

static size_t take_body(char *bytes, size_t size, size_t count, void *data)
{
    struct exchange *exchange = data;
    curl_easy_getinfo(connection, CURLINFO_RESPONSE_CODE, &exchange->status);
    if (exchange->upload < 0 && exchange->status == 200)
        serve_data(bytes, size * count);
    else if (exchange->error_body.size < ERROR_BODY_LIMIT)
        buffer_append(&exchange->error_body, bytes, size * count);
    return size * count;
}

static size_t give_body(char *bytes, size_t size, size_t count, void *data)
{
    const struct exchange *exchange = data;
    const ssize_t given = file_read_up_to(exchange->upload, bytes, size * count);
    serve_progress((uint64_t)lseek(exchange->upload, 0, SEEK_CUR));
    return given < 0 ? CURL_READFUNC_ABORT : (size_t)given;
}

static int rewind_body(void *data, curl_off_t offset, int origin)
{
    const struct exchange *exchange = data;
    return lseek(exchange->upload, offset, origin) < 0 ? CURL_SEEKFUNC_FAIL : CURL_SEEKFUNC_OK;
}

static void begin(const struct location *location)
{
    connection = connection == NULL ? curl_easy_init() : connection;
    curl_easy_reset(connection);
    curl_easy_setopt(connection, CURLOPT_USERAGENT, "cudacc/" CUDACC_VERSION);
    if (location->ca_file != NULL) {
        curl_easy_setopt(connection, CURLOPT_CAINFO, location->ca_file);
        curl_easy_setopt(connection, CURLOPT_CAPATH, NULL);
    }
}

/* A server or a gateway that stumbled, and may well not do so twice. */
static bool is_passing(long status)
{
    return status == STATUS_TOO_MANY_REQUESTS || status == 502 || status == 503 || status == 504;
}

/* Returns NULL once the server has answered. */
static const char *perform(struct exchange *exchange)
{
    static char message[CURL_ERROR_SIZE];
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < exchange->headers.count; i++)
        headers = curl_slist_append(headers, exchange->headers.items[i]);
    curl_easy_setopt(connection, CURLOPT_URL, exchange->url);
    curl_easy_setopt(connection, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(connection, CURLOPT_ERRORBUFFER, message);
    curl_easy_setopt(connection, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(connection, CURLOPT_WRITEDATA, exchange);
    if (exchange->upload >= 0) {
        curl_easy_setopt(connection, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(connection, CURLOPT_INFILESIZE_LARGE, (curl_off_t)exchange->upload_size);
        curl_easy_setopt(connection, CURLOPT_READFUNCTION, give_body);
        curl_easy_setopt(connection, CURLOPT_READDATA, exchange);
        curl_easy_setopt(connection, CURLOPT_SEEKFUNCTION, rewind_body);
        curl_easy_setopt(connection, CURLOPT_SEEKDATA, exchange);
    }
    CURLcode code = CURLE_OK;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        exchange->error_body = (struct buffer){0};
        if (exchange->upload >= 0)
            lseek(exchange->upload, 0, SEEK_SET);
        code = curl_easy_perform(connection);
        curl_easy_getinfo(connection, CURLINFO_RESPONSE_CODE, &exchange->status);
        if (code != CURLE_OK || !is_passing(exchange->status))
            break;
    }
    curl_slist_free_all(headers);
    if (code == CURLE_OK)
        return NULL;
    return *message != '\0' ? message : curl_easy_strerror(code);
}

/* `code` is S3's word for the error, or "". */
static struct transfer judge(const struct exchange *exchange, const char *code)
{
    const long status = exchange->status;
    const bool is_get = exchange->upload < 0;
    const char *problem =
        text_format("HTTP status %ld%s%s", status, *code == '\0' ? "" : " ", code);
    if (is_get ? status == 200 : status / 100 == 2)
        return (struct transfer){TRANSFER_DONE, NULL};
    if (is_get && status == STATUS_NOT_FOUND && !text_equal(code, "NoSuchBucket"))
        return (struct transfer){TRANSFER_MISSING, NULL};
    /* nginx answers 500 to a PUT that it has no folder or permission for, while GET still works. */
    const bool refused = !is_get && !is_passing(status) && status >= 400;
    return (struct transfer){refused ? TRANSFER_REFUSED : TRANSFER_FAILED, problem};
}

static struct transfer http_transfer(const struct location *location, const char *name, int fd,
                                     size_t size)
{
    struct exchange exchange = {.upload = fd, .upload_size = size};
    if (*location->authority == '\0')
        return (struct transfer){TRANSFER_FAILED, "the URL names no host"};
    exchange.url = text_format("%s://%s%s/%s%s%s", location->scheme, location->authority,
                               location->path, name, location->query == NULL ? "" : "?",
                               location->query == NULL ? "" : location->query);
    begin(location);
    if (location->token != NULL) {
        curl_easy_setopt(connection, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(connection, CURLOPT_XOAUTH2_BEARER, location->token);
    } else if (location->user != NULL || location->password != NULL) {
        curl_easy_setopt(connection, CURLOPT_USERNAME,
                         location->user == NULL ? "" : location->user);
        curl_easy_setopt(connection, CURLOPT_PASSWORD, location->password);
    }
    const char *problem = perform(&exchange);
    return problem != NULL ? (struct transfer){TRANSFER_FAILED, problem} : judge(&exchange, "");
}

static struct transfer http_get(const struct location *location, const char *name)
{
    return http_transfer(location, name, -1, 0);
}

const struct protocol http_protocol = {http_get, http_transfer};

static const char *s3_setting(const struct location *location, const char *parameter,
                              const char *first_variable, const char *second_variable)
{
    const char *value = location_parameter(location, parameter);
    value = value != NULL ? value : location_variable(location, first_variable);
    return value != NULL ? value : location_variable(location, second_variable);
}

/* A signature covers the path in one spelling only, and libcurl signs it as it is given. */
static const char *s3_url(const struct location *location, const char *endpoint, const char *name)
{
    struct buffer url = {0};
    buffer_append(&url, endpoint, strlen(endpoint) - text_ends(endpoint, "/"));
    const struct strvec parts = strvec_split(
        text_format("%s%s/%s", location->authority, location_decode(location->path), name), "/");
    for (size_t i = 0; i < parts.count; i++) {
        char *escaped = curl_easy_escape(connection, parts.items[i], 0);
        buffer_format(&url, "/%s", escaped == NULL ? "" : escaped);
        curl_free(escaped);
    }
    return buffer_text(&url);
}

/* False without keys: the request is then anonymous, which a public bucket accepts. */
static bool s3_sign(const struct location *location, struct exchange *exchange)
{
    const char *id = location_variable(location, "AWS_ACCESS_KEY_ID");
    const char *secret = location_variable(location, "AWS_SECRET_ACCESS_KEY");
    const char *token = location_variable(location, "AWS_SESSION_TOKEN");
    if (id == NULL || secret == NULL)
        return false;
    curl_easy_setopt(connection, CURLOPT_USERNAME, id);
    curl_easy_setopt(connection, CURLOPT_PASSWORD, secret);
#if CAN_SIGN
    const char *region = s3_setting(location, "region", "AWS_REGION", "AWS_DEFAULT_REGION");
    curl_easy_setopt(connection, CURLOPT_AWS_SIGV4,
                     text_format("aws:amz:%s:s3", region == NULL ? "us-east-1" : region));
#endif
    /* S3 demands this header, which libcurl adds by itself only from version 8. */
    strvec_push(&exchange->headers, "x-amz-content-sha256: UNSIGNED-PAYLOAD");
    if (token != NULL)
        strvec_push(&exchange->headers, text_format("x-amz-security-token: %s", token));
    return true;
}

static const char *s3_error_code(const struct exchange *exchange)
{
    const char *code = strstr(buffer_text(&exchange->error_body), "<Code>");
    code = code == NULL ? "" : code + strlen("<Code>");
    return text_slice(code, strcspn(code, "<"));
}

static struct transfer s3_transfer(const struct location *location, const char *name, int fd,
                                   size_t size)
{
    const char *endpoint =
        s3_setting(location, "endpoint", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    if (endpoint == NULL ||
        !(text_starts(endpoint, "https://") || text_starts(endpoint, "http://")))
        return (struct transfer){TRANSFER_FAILED, "name the service's https:// URL in "
                                                  "AWS_ENDPOINT_URL, or add ?endpoint=URL"};
    if (*location->authority == '\0')
        return (struct transfer){TRANSFER_FAILED, "the URL names no bucket"};
    if (!CAN_SIGN)
        return (struct transfer){TRANSFER_FAILED, "S3 needs a cudacc built with libcurl 7.87"};
    begin(location);
    struct exchange exchange = {
        .url = s3_url(location, endpoint, name), .upload = fd, .upload_size = size};
    const bool is_signed = s3_sign(location, &exchange);
    const char *problem = perform(&exchange);
    if (problem != NULL)
        return (struct transfer){TRANSFER_FAILED, problem};
    const char *code = s3_error_code(&exchange);
    /* That is how S3 says "not found" to a user who may not list the bucket. */
    if (fd < 0 && is_signed && exchange.status == STATUS_FORBIDDEN &&
        text_equal(code, "AccessDenied"))
        return (struct transfer){TRANSFER_MISSING, NULL};
    return judge(&exchange, code);
}

static struct transfer s3_get(const struct location *location, const char *name)
{
    return s3_transfer(location, name, -1, 0);
}

const struct protocol s3_protocol = {s3_get, s3_transfer};

#endif
