#include "cache/remote/location.h"

#include "support/file.h"
#include "support/path.h"
#include "support/process.h"
#include "support/url.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

#define CREDENTIALS_LIMIT (1 << 16)

/* All but the first are credentials. */
const char *const remote_secret_variables[] = {
    "CUDACC_REMOTE",
    "CUDACC_REMOTE_USER",
    "CUDACC_REMOTE_PASSWORD",
    "CUDACC_REMOTE_TOKEN",
    CERTIFICATE_VARIABLE,
    KEY_VARIABLE,
    "CUDACC_REMOTE_KEY_PASSWORD",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    NULL,
};

struct strvec location_variable_names(void)
{
    struct strvec names = strvec_from(remote_secret_variables + 1);
    /* Tools that export AWS keys write some of these beside them. */
    STRVEC_PUSH(&names, "AWS_CREDENTIAL_EXPIRATION", "AWS_REGION", "AWS_DEFAULT_REGION",
                "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3");
    return names;
}

const char *location_decode(const char *text)
{
    struct buffer decoded = {0};
    for (; *text != '\0'; text++) {
        char byte = *text;
        if (byte == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            byte = (char)strtol(text_slice(text + 1, 2), NULL, 16);
            text += 2;
        }
        buffer_append(&decoded, &byte, 1);
    }
    return buffer_text(&decoded);
}

static void split_user(const char *text, struct location *location)
{
    const size_t length = strcspn(text, ":");
    if (length > 0)
        location->user = location_decode(text_slice(text, length));
    if (text[length] == ':')
        location->password = location_decode(text + length + 1);
}

static bool split_url(const char *url, struct location *location)
{
    const size_t scheme_length = strspn(url, "abcdefghijklmnopqrstuvwxyz0123456789+");
    const char *rest = text_after(url + scheme_length, "://");
    if (scheme_length == 0 || rest == NULL)
        return false;
    location->scheme = text_slice(url, scheme_length);
    const bool is_folder = text_equal(location->scheme, "file");
    /* The last one, so that no part of a password with a raw "/" or "@" is taken for the host. */
    const char *at = is_folder ? NULL : strrchr(rest, '@');
    if (at != NULL) {
        split_user(text_slice(rest, (size_t)(at - rest)), location);
        rest = at + 1;
    }
    location->authority = text_slice(rest, strcspn(rest, "/?"));
    rest += strlen(location->authority);
    size_t length = is_folder ? strlen(rest) : strcspn(rest, "?");
    location->query = rest[length] == '?' ? rest + length + 1 : NULL;
    while (length > 0 && rest[length - 1] == '/')
        length--;
    location->path = text_slice(rest, length);
    return true;
}

static const char *trimmed(const char *start, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*start); length--)
        start++;
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    return text_slice(start, length);
}

/* Takes a line as a shell's or Docker's file of variables has it. Nothing is expanded. */
static bool read_assignment(const char *line, const struct strvec *names, struct strvec *variables)
{
    line += text_starts(line, "export ") ? strlen("export ") : 0;
    const char *equals = strchr(line, '=');
    if (equals == NULL)
        return false;
    const char *name = trimmed(line, (size_t)(equals - line));
    const char *value = trimmed(equals + 1, strlen(equals + 1));
    const size_t length = strlen(value);
    if (length >= 2 && (*value == '"' || *value == '\'') && value[length - 1] == *value)
        value = text_slice(value + 1, length - 2);
    strvec_push(variables, text_format("%s=%s", name, value));
    return strvec_contains(names, name);
}

static const char *read_credentials(const char *path, struct strvec *variables)
{
    const struct strvec names = location_variable_names();
    struct buffer contents = {0};
    if (!file_read(path, CREDENTIALS_LIMIT, &contents))
        return text_format("cannot read %s: %s", path, strerror(errno));
    const char *text = buffer_text(&contents);
    if (strlen(text) != contents.size)
        return text_format("%s is not UTF-8 text", path);
    text += text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (unsigned number = 1; *text != '\0'; number++) {
        const size_t length = strcspn(text, "\r\n");
        const char *line = trimmed(text, length);
        if (*line != '\0' && *line != '#' && !read_assignment(line, &names, variables))
            return text_format("%s:%u: expected NAME=VALUE, where NAME is one of %s", path, number,
                               strvec_join(&names, ", "));
        text += length;
        text += text_starts(text, "\r\n") ? 2 : *text != '\0';
    }
    return NULL;
}

const char *location_variable(const struct location *location, const char *name)
{
    const char *value = process_variable(&location->variables, name);
    return value == NULL || *value == '\0' ? NULL : value;
}

const char *location_parameter(const struct location *location, const char *name)
{
    const struct strvec pairs = strvec_split(location->query == NULL ? "" : location->query, "&");
    for (size_t i = 0; i < pairs.count; i++) {
        const char *value = text_after(pairs.items[i], text_format("%s=", name));
        if (value != NULL)
            return location_decode(value);
    }
    return NULL;
}

/* A path in the credentials file starts from that file's folder, since builds change theirs. */
static const char *file_variable(const struct remote *remote, const struct location *location,
                                 const char *name)
{
    const char *path = location_variable(location, name);
    return path != NULL && strvec_contains(&location->variables, text_format("%s=%s", name, path))
               ? path_join(path_folder(remote->credentials_file), path)
               : path;
}

const char *location_parse(const struct remote *remote, struct location *location)
{
    *location = (struct location){.ca_file = remote->ca_file};
    if (!split_url(remote->url, location))
        return "expected a URL that starts with redis://, rediss://, http://, https://, s3:// or "
               "file://";
    if (text_ends(url_without_secrets(remote->url, URL_BARE), "://..."))
        return "write \"?\" in a password as %3F, and \"@\" in a query as %40";
    const char *problem = remote->credentials_file == NULL
                              ? NULL
                              : read_credentials(remote->credentials_file, &location->variables);
    if (location->user == NULL)
        location->user = location_variable(location, "CUDACC_REMOTE_USER");
    if (location->password == NULL)
        location->password = location_variable(location, "CUDACC_REMOTE_PASSWORD");
    location->token = location_variable(location, "CUDACC_REMOTE_TOKEN");
    location->certificate_file = file_variable(remote, location, CERTIFICATE_VARIABLE);
    location->key_file = file_variable(remote, location, KEY_VARIABLE);
    if (problem == NULL && location->key_file != NULL && location->certificate_file == NULL)
        return KEY_VARIABLE " is set without " CERTIFICATE_VARIABLE;
    return problem;
}
