#include "driver/config/paths.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* Each would make a good name for a file, but was not meant as one. The text is not quoted back, as
 * a URL may hold a password. */
static const struct {
    const char *const *patterns; /* in lower case */
    const char *problem;
} misfits[] = {
    {TEXTS("auto", "default", "none", "null", "off", "on", "false", "true", "no", "yes", "0", "1"),
     "expected a path; an empty value is the default"},
    {TEXTS("[a-z]*://*"), "expected a path, not a URL"},
    {TEXTS("[a-z]:[\\\\/]*", "\\\\\\\\*", "%*%*"), "expected a path, not one for Windows"},
    {TEXTS("~[!/]*"), "~ is understood only alone or before /"},
    {TEXTS("`*"), "commands in a path are not run"},
};

/* A folder may really have a $ in its name. */
static bool is_literal(const char *text, const char *dollar)
{
    return text[0] == '/' && file_exists(text_slice(text, (size_t)(strchrnul(dollar, '/') - text)));
}

const char *config_path_expand(const char **text)
{
    const bool is_at_home = text_equal(*text, "~") || text_starts(*text, "~/");
    const char *whole = is_at_home ? text_format("${HOME}%s", *text + 1) : *text;
    struct buffer expanded = {0};
    const char *rest = whole;
    for (const char *dollar = NULL; (dollar = strchr(rest, '$')) != NULL;) {
        buffer_append(&expanded, rest, (size_t)(dollar - rest));
        const bool has_braces = dollar[1] == '{';
        const char *start = dollar + 1 + has_braces;
        const char *name = text_slice(start, strspn(start, NAME_BYTES));
        if (strspn(dollar + 1, NAME_BYTES "{(") == 0 || is_literal(whole, dollar)) {
            buffer_append_text(&expanded, "$");
            rest = dollar + 1;
            continue;
        }
        if (*name == '\0' || (has_braces && start[strlen(name)] != '}'))
            return "a variable in a path is written $NAME or ${NAME}";
        const char *value = getenv(name);
        if (value == NULL || *value == '\0')
            return text_format("the variable %s is not set", name);
        buffer_append_text(&expanded, value);
        rest = start + strlen(name) + has_braces;
    }
    *text = text_format("%s%s", buffer_text(&expanded), rest);
    return NULL;
}

const char *config_path_resolve(const char **text, const char *folder)
{
    const char *path = *text;
    for (size_t i = 0; i < COUNT_OF(misfits) && path[0] != '/'; i++)
        if (text_matches_any(text_with_case(path, tolower), misfits[i].patterns))
            return misfits[i].problem;
    const char *problem = config_path_expand(&path);
    if (problem != NULL)
        return problem;
    if (path[0] != '/' && folder != NULL)
        path = path_join(folder, path);
    if (path[0] != '/')
        path = path_join(path_cwd(), path);
    struct strvec parts = strvec_split(path, "/");
    for (size_t i = parts.count; i-- > 0;)
        if (text_equal(parts.items[i], "."))
            strvec_remove(&parts, i);
    *text = text_format("/%s", strvec_join(&parts, "/"));
    return NULL;
}
