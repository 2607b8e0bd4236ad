#include "support/url.h"
#include "support/text.h"

#include <string.h>

#define SCHEME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+"

const char *url_without_secrets(const char *url, enum url_style style)
{
    const bool is_bare = style == URL_BARE;
    const bool is_folder = text_starts(url, "file://");
    const char *rest = text_after(url + strspn(url, SCHEME_BYTES), "://");
    if (rest == NULL && is_bare && strpbrk(url, "@?") != NULL)
        return "(not a URL)";
    rest = rest == NULL ? url : rest;
    const char *scheme = text_slice(url, (size_t)(rest - url));
    /* Passwords are often pasted unescaped, so the last '@' counts, wherever it is. Where one
     * follows a '?', either side of it may be the secret. */
    const char *at = is_folder ? NULL : strrchr(rest, '@');
    if (at != NULL && rest + strcspn(rest, "?") < at)
        return text_format("%s%s", scheme, is_bare ? "..." : "***");
    const char *place = at == NULL ? rest : at + 1;
    size_t length = strcspn(place, is_folder ? "" : "?#");
    if (!is_bare)
        return text_format("%s%s%s%s", scheme, at == NULL ? "" : "***@", text_slice(place, length),
                           place[length] == '\0' ? "" : "?***");
    while (length > 0 && place[length - 1] == '/')
        length--;
    return text_format("%s%s", scheme, text_slice(place, length));
}
