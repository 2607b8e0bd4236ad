/* S3, and services like it, with path-style URLs. */
#include "cache/remote/exchange.h"

#ifdef HAVE_CURL

#include "cache/remote/signature.h"

#include <ctype.h>
#include <string.h>

static const char *setting(const struct location *location, const char *parameter,
                           const char *first_variable, const char *second_variable)
{
    const char *value = location_parameter(location, parameter);
    value = value != NULL ? value : location_variable(location, first_variable);
    return value != NULL ? value : location_variable(location, second_variable);
}

/* A signature covers the path in one spelling only. */
static const char *object_url(const struct location *location, const char *endpoint,
                              const char *name)
{
    struct buffer url = {0};
    buffer_append(&url, endpoint, strlen(endpoint) - text_ends(endpoint, "/"));
    const struct strvec parts = strvec_split(
        text_format("%s%s/%s", location->authority, location_decode(location->path), name), "/");
    for (const char *next = text_format("/%s", strvec_join(&parts, "/")); *next != '\0'; next++)
        if (isalnum((unsigned char)*next) || strchr("/-._~", *next) != NULL)
            buffer_append(&url, next, 1);
        else
            buffer_format(&url, "%%%02X", (unsigned char)*next);
    return buffer_text(&url);
}

/* False without keys: requests are then anonymous, which a public bucket accepts. */
static bool find_signer(const struct location *location, struct signer *signer)
{
    const char *region = setting(location, "region", "AWS_REGION", "AWS_DEFAULT_REGION");
    *signer = (struct signer){
        .id = location_variable(location, "AWS_ACCESS_KEY_ID"),
        .secret = location_variable(location, "AWS_SECRET_ACCESS_KEY"),
        .token = location_variable(location, "AWS_SESSION_TOKEN"),
        .region = region == NULL ? "us-east-1" : region,
    };
    return signer->id != NULL && signer->secret != NULL;
}

static struct strvec sign(CURL *handle, const struct exchange *exchange)
{
    (void)handle;
    struct signer signer;
    /* Only a redirect brings a query, which then holds a signature of the server's own. */
    if (!find_signer(exchange->location, &signer) || strchr(exchange->url, '?') != NULL)
        return (struct strvec){0};
    const char *host = strstr(exchange->url, "://") + strlen("://");
    const size_t length = strcspn(host, "/");
    return signature_headers(&signer, exchange->upload < 0 ? "GET" : "PUT",
                             text_slice(host, length), host + length, time(NULL));
}

/* S3's word for the error, or NULL. */
static const char *error_code(const struct exchange *exchange)
{
    const char *code = strstr(buffer_text(&exchange->body), "<Code>");
    if (code == NULL)
        return NULL;
    code += strlen("<Code>");
    return text_slice(code, strcspn(code, "<"));
}

static struct transfer interpret(const struct exchange *exchange, struct transfer transfer)
{
    const char *code = error_code(exchange);
    if (transfer.status == TRANSFER_MISSING && text_equal(code, "NoSuchBucket"))
        transfer = (struct transfer){TRANSFER_FAILED, "HTTP status 404"};
    if (transfer.problem == NULL || code == NULL)
        return transfer;
    transfer.problem = text_format("%s %s", transfer.problem, code);
    if (text_equal(code, "RequestTimeout"))
        transfer.status = TRANSFER_STUMBLED;

    /* That is "not found" to a caller who may not list the bucket. Bad keys have other codes. */
    struct signer signer;
    if (exchange->upload < 0 && exchange->status == STATUS_FORBIDDEN &&
        text_equal(code, "AccessDenied") && !exchange->went_elsewhere)
        return (struct transfer){
            TRANSFER_MISSING, find_signer(exchange->location, &signer)
                                  ? NULL
                                  : text_format("%s, and no access key is set", transfer.problem)};

    /* The server's clock decides, and a shell may have kept the date of earlier keys. */
    const char *expiry = location_variable(exchange->location, "AWS_CREDENTIAL_EXPIRATION");
    if (expiry != NULL && text_matches_any(code, TEXTS("*Token*", "InvalidAccessKeyId")))
        transfer.problem =
            text_format("%s (AWS_CREDENTIAL_EXPIRATION is %s)", transfer.problem, expiry);
    return transfer;
}

static struct transfer s3_transfer(const struct location *location, const char *name, int fd,
                                   size_t size)
{
    const char *endpoint = setting(location, "endpoint", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    if (endpoint == NULL ||
        !(text_starts(endpoint, "https://") || text_starts(endpoint, "http://")))
        return (struct transfer){TRANSFER_FAILED, "name the service's https:// URL in "
                                                  "AWS_ENDPOINT_URL, or add ?endpoint=URL"};
    if (*location->authority == '\0')
        return (struct transfer){TRANSFER_FAILED, "the URL names no bucket"};
    struct exchange exchange = {
        .location = location,
        .url = object_url(location, endpoint, name),
        .authorize = sign,
        .upload = fd,
        .upload_size = size,
    };
    const struct transfer transfer = exchange_perform(&exchange);
    return interpret(&exchange, transfer);
}

static struct transfer s3_get(const struct location *location, const char *name)
{
    return s3_transfer(location, name, -1, 0);
}

const struct protocol s3_protocol = {s3_get, s3_transfer};

#endif
