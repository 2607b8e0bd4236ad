#include "toolchains/translation.h"

#include "support/arena.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE_QUERY_SECONDS 60

static bool is_arch(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    const char *suffix = text + digits;
    return digits >= 2 && digits <= 4 &&
           (suffix[0] == '\0' || text_equal(suffix, "a") || text_equal(suffix, "f"));
}

unsigned target_number(const char *arch)
{
    return (unsigned)strtoul(arch, NULL, 10);
}

void targets_state(struct intent *intent, const char *arch, const char *code, const char *origin)
{
    if (arch == NULL || code == NULL || !is_arch(arch) ||
        !(is_arch(code) || text_equal(code, "ptx")))
        intent_refuse(intent, origin, "it does not name an NVIDIA architecture, such as sm_80");
    else
        intent_state(intent, "target+=%", text_format("%s:%s", arch, code), origin);
}

void targets_check(struct intent *intent)
{
    bool wants_cubin = intent_is(intent, "goal", "cubin");
    const struct term *last = intent_find(intent, "target");
    if (last == NULL || !(wants_cubin || intent_is(intent, "goal", "ptx")))
        return;
    struct strvec images = {0};
    struct strvec values = intent_values(intent, "target");
    for (size_t i = 0; i < values.count; i++) {
        const char *value = values.items[i];
        if (!wants_cubin)
            strvec_push_unique(&images, text_slice(value, strcspn(value, ":")));
        else if (!text_ends(value, ":ptx"))
            strvec_push_unique(&images, value);
    }
    if (images.count == 0)
        intent_refuse(intent, last->origin, "a cubin needs a real architecture, such as sm_80");
    else if (images.count > 1 || text_starts(images.items[0], "all"))
        intent_refuse(intent, last->origin, "a PTX or cubin file holds one architecture only");
}

static void add_target(struct target_list *list, const char *arch, const char *code)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i].arch, arch) && text_equal(list->items[i].code, code))
            return;
    LIST_APPEND(list, (struct target){arch, code});
}

static void add_all(struct target_list *list, const struct toolkit_info *info, bool major_only)
{
    const char *newest_major = NULL;
    for (size_t i = 0; i < info->archs.count; i++) {
        const char *arch = info->archs.items[i];
        if (strpbrk(arch, "af") != NULL)
            continue;
        bool is_major = i == 0 || target_number(arch) % 10 == 0;
        if (is_major)
            newest_major = arch;
        if (is_major || !major_only)
            add_target(list, arch, arch);
    }
    if (newest_major != NULL)
        add_target(list, newest_major, NULL);
}

static void add_native(struct target_list *list, const struct toolkit *toolkit,
                       const struct toolkit_info *info, struct buffer *warnings)
{
    struct strvec argv = STRVEC(toolkit_program(toolkit, "__nvcc_device_query"));
    struct process_options options = {.timeout_seconds = DEVICE_QUERY_SECONDS};
    struct buffer out = {0};
    struct buffer err = {0};
    struct strvec found = {0};
    if (process_succeeded(process_run(&argv, &options, &out, &err)))
        found = strvec_split(buffer_text(&out), ", \n");

    bool any = false;
    for (size_t i = 0; i < found.count; i++) {
        if (is_arch(found.items[i])) {
            add_target(list, found.items[i], found.items[i]);
            any = true;
        }
    }
    if (any)
        return;
    buffer_format(warnings, "cudacc: warning: no GPU was found to compile for, so sm_%s is used\n",
                  info->default_arch);
    add_target(list, info->default_arch, info->default_arch);
    add_target(list, info->default_arch, NULL);
}

struct target_list targets_resolve(const struct intent *intent, const struct toolkit *toolkit,
                                   const struct toolkit_info *info, struct buffer *warnings)
{
    struct target_list list = {0};
    struct strvec values = intent_values(intent, "target");
    for (size_t i = 0; i < values.count; i++) {
        struct strvec parts = strvec_split(values.items[i], ":");
        if (parts.count == 2)
            add_target(&list, parts.items[0],
                       text_equal(parts.items[1], "ptx") ? NULL : parts.items[1]);
        else if (text_equal(values.items[i], "native"))
            add_native(&list, toolkit, info, warnings);
        else
            add_all(&list, info, text_equal(values.items[i], "all-major"));
    }
    if (list.count == 0) {
        add_target(&list, info->default_arch, info->default_arch);
        add_target(&list, info->default_arch, NULL);
    }
    return list;
}

struct strvec targets_archs(const struct target_list *targets)
{
    struct strvec archs = {0};
    for (size_t i = 0; i < targets->count; i++) {
        const char *arch = targets->items[i].arch;
        size_t at = 0;
        while (at < archs.count && strverscmp(archs.items[at], arch) < 0)
            at++;
        if (!strvec_contains(&archs, arch))
            strvec_insert(&archs, at, arch);
    }
    return archs;
}
