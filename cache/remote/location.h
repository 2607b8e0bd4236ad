/* Where a shared cache is, and the credentials for it. */
#ifndef CUDACC_CACHE_REMOTE_LOCATION_H
#define CUDACC_CACHE_REMOTE_LOCATION_H

#include "cache/remote.h"

#define CERTIFICATE_VARIABLE "CUDACC_REMOTE_CLIENT_CERT"
#define KEY_VARIABLE "CUDACC_REMOTE_CLIENT_KEY"

/* Text that is not given is NULL. Nothing is percent-encoded, apart from `path` and `query`. */
struct location {
    const char *scheme;
    const char *authority; /* host and port; never NULL */
    const char *path;      /* "" or "/a/b", with no slash at the end */
    const char *query;
    const char *ca_file;

    const char *user;
    const char *password;
    const char *token;
    const char *certificate_file;
    const char *key_file;
    struct strvec variables; /* NAME=VALUE, from the credentials file */
};

/* Returns NULL, or what is wrong in words that hold no secret. */
const char *location_parse(const struct remote *remote, struct location *location);
/* The variables that a credentials file may set. */
struct strvec location_variable_names(void);
/* From the credentials file, else from the environment; NULL when unset or empty. */
const char *location_variable(const struct location *location, const char *name);
/* The decoded value of NAME=VALUE in the query, or NULL. */
const char *location_parameter(const struct location *location, const char *name);
const char *location_decode(const char *text);

#endif
