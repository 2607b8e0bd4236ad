/* HTTP servers that take GET and PUT, and among them those made for Bazel. */
#include "cache/remote/exchange.h"

#ifdef HAVE_CURL

#include "cache/remote/action_result.h"

#include <string.h>

static struct strvec log_in(CURL *handle, const struct exchange *exchange)
{
    const struct location *location = exchange->location;
    if (location->token != NULL) {
        curl_easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, location->token);
    } else if (location->user != NULL || location->password != NULL) {
        curl_easy_setopt(handle, CURLOPT_USERNAME, location->user == NULL ? "" : location->user);
        curl_easy_setopt(handle, CURLOPT_PASSWORD, location->password);
    }
    return (struct strvec){0};
}

static struct transfer perform(const struct location *location, const char *name,
                               struct exchange *exchange)
{
    if (*location->authority == '\0')
        return (struct transfer){TRANSFER_FAILED, "the URL names no host"};
    exchange->location = location;
    exchange->authorize = log_in;
    exchange->url = text_format("%s://%s%s/%s%s%s", location->scheme, location->authority,
                                location->path, name, location->query == NULL ? "" : "?",
                                location->query == NULL ? "" : location->query);
    struct transfer transfer = exchange_perform(exchange);
    if (exchange->status == STATUS_BAD_REQUEST &&
        strstr(buffer_text(&exchange->body), "must be a SHA256 hash") != NULL)
        transfer.problem =
            text_format("%s; for bazel-remote, end the URL with /ac", transfer.problem);
    return transfer;
}

static bool is_action_cache(const struct location *location)
{
    return text_ends(location->path, "/ac");
}

/* Any 64 hex digits will do. */
static const char *action_name(const char *name)
{
    return text_format("%.32s%s", name, hash_hex(hash_text(name)));
}

static struct transfer get_action(const struct location *location, const char *name)
{
    struct exchange exchange = {.upload = -1, .keeps_body = true};
    const struct transfer transfer = perform(location, action_name(name), &exchange);
    if (transfer.status == TRANSFER_DONE) {
        /* Anything else goes on whole, since cudacc tells a damaged entry from a login page. */
        size_t size = exchange.body.size;
        const char *entry = action_result_entry(&exchange.body, &size);
        serve_data(entry == NULL ? exchange.body.data : entry, size);
    }
    return transfer;
}

static struct transfer http_get(const struct location *location, const char *name)
{
    static bool refuses_plain_names;
    struct exchange exchange = {.upload = -1};
    if (!is_action_cache(location))
        return perform(location, name, &exchange);
    const struct transfer action = get_action(location, name);
    if (action.status != TRANSFER_MISSING || refuses_plain_names)
        return action;
    /* An ordinary server may have a folder named ac, which cudacc 0.1 filled under plain names. */
    const struct transfer plain = perform(location, name, &exchange);
    refuses_plain_names = exchange.status / 100 == 4 && exchange.status != STATUS_NOT_FOUND;
    return refuses_plain_names ? action : plain;
}

static struct transfer http_put(const struct location *location, const char *name, int fd,
                                size_t size)
{
    struct exchange exchange = {.upload = fd, .upload_size = size};
    if (is_action_cache(location)) {
        exchange.upload_prefix = action_result_prefix(size);
        name = action_name(name);
    }
    return perform(location, name, &exchange);
}

const struct protocol http_protocol = {http_get, http_put};

#endif
