#include "cache/remote/redirect.h"

#include "support/text.h"

#include <string.h>
#include <strings.h>

/* The host and any unusual port; or NULL when the URL does not start with `scheme`. */
static const char *server_of(const char *url, const char *scheme, const char *usual_port)
{
    if (strncasecmp(url, scheme, strlen(scheme)) != 0)
        return NULL;
    url += strlen(scheme);
    const char *server = text_slice(url, strcspn(url, "/?#"));
    return text_ends(server, usual_port) ? text_slice(server, strlen(server) - strlen(usual_port))
                                         : server;
}

static bool is_same(const char *left, const char *right)
{
    return left != NULL && right != NULL && strcasecmp(left, right) == 0;
}

enum redirect redirect_judge(const char *from, const char *to)
{
    const char *plain_from = server_of(from, "http://", ":80");
    const char *plain_to = server_of(to, "http://", ":80");
    const char *secure_from = server_of(from, "https://", ":443");
    const char *secure_to = server_of(to, "https://", ":443");
    if (secure_to == NULL && (plain_to == NULL || plain_from == NULL))
        return REDIRECT_REFUSED;
    return is_same(plain_from, plain_to) || is_same(secure_from, secure_to) ||
                   is_same(plain_from, secure_to)
               ? REDIRECT_SAME_SERVER
               : REDIRECT_ELSEWHERE;
}
