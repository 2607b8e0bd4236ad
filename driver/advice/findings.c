#include "driver/advice/findings.h"

#include "driver/advice/substitutes.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/machine.h"
#include "support/path.h"
#include "support/units.h"
#include "toolchains/checkup.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Half of what a 32-bit relocation spans. */
#define HUGE_DEVICE_CODE ((uint64_t)1 << 30)

static const char *empty_if(bool holds)
{
    return holds ? "" : NULL;
}

static bool matches(const char *pattern, const char *text)
{
    return text != NULL && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const char *is_like(struct inquiry *inquiry, const struct strvec *words)
{
    (void)inquiry;
    return empty_if(matches(words->items[1], words->items[0]));
}

static const char *was_printed(struct inquiry *inquiry, const struct strvec *words)
{
    return empty_if(strstr(strvec_join(&inquiry->fault.lines, "\n"), strvec_join(words, " ")));
}

static const char *was_quoted(struct inquiry *inquiry, const struct strvec *words)
{
    return empty_if(matches(words->items[0], strvec_join(&inquiry->fault.quoted, "\n")));
}

static const char *has_argument(struct inquiry *inquiry, const struct strvec *words)
{
    const struct argument_list *list = &inquiry->call->request.arguments;
    for (size_t i = 0; i < list->count; i++)
        if (matches(words->items[0], strvec_join(&list->items[i].words, "=")))
            return "";
    return NULL;
}

static const char *is_in_dialect(struct inquiry *inquiry, const struct strvec *words)
{
    return empty_if(text_equal(inquiry->call->request.dialect->name, words->items[0]));
}

static const char *compiler_title(struct inquiry *inquiry, const struct strvec *words)
{
    (void)words;
    return backend_title(&inquiry->backend);
}

static const char *compiler_behind_link(struct inquiry *inquiry, const struct strvec *words)
{
    const char *path = inquiry->backend.path;
    const char *real = path_real(path);
    const bool is_apart = real != NULL &&
                          file_exists(path_join(path_folder(real), words->items[0])) &&
                          !file_exists(path_join(path_folder(path), words->items[0]));
    return is_apart ? text_shell_quote(real) : NULL;
}

static const char *toolkit_root(struct inquiry *inquiry, const struct strvec *words)
{
    (void)words;
    return inquiry->toolkit == NULL ? NULL : inquiry->toolkit->root;
}

static const char *toolkit_version(struct inquiry *inquiry, const struct strvec *words)
{
    (void)words;
    const struct toolkit_info info = inquiry_toolkit_info(inquiry);
    return info.major == 0 ? NULL : text_format("%u.%u", info.major, info.minor);
}

static const char *is_in_layout(struct inquiry *inquiry, const struct strvec *words)
{
    return empty_if(inquiry->toolkit != NULL && matches(words->items[0], inquiry->toolkit->layout));
}

static const char *is_in_toolkit(struct inquiry *inquiry, const struct strvec *words)
{
    const char *real = path_real(words->items[0]);
    const char *own = inquiry->toolkit == NULL ? NULL : path_real(inquiry->toolkit->include);
    return empty_if(real != NULL && own != NULL && path_is_within(real, own));
}

static const char *arch_range(struct inquiry *inquiry, const struct strvec *words)
{
    (void)words;
    const struct strvec archs = inquiry_toolkit_info(inquiry).archs;
    struct strvec plain = {0};
    for (size_t i = 0; i < archs.count; i++)
        strvec_push_unique(&plain, text_format("%lu", strtoul(archs.items[i], NULL, 10)));
    return plain.count == 0 ? NULL : text_format("sm_%s", strvec_join(&plain, ", "));
}

static const char *toolkit_has_arch(struct inquiry *inquiry, const struct strvec *words)
{
    const struct strvec archs = inquiry_toolkit_info(inquiry).archs;
    return empty_if(strvec_contains(&archs, words->items[0]));
}

static const char *arch_below(struct inquiry *inquiry, const struct strvec *words)
{
    struct strvec archs = inquiry_archs(inquiry);
    if (intent_find(&inquiry->intent, "target") == NULL && inquiry->toolkit != NULL)
        strvec_push(&archs, inquiry_toolkit_info(inquiry).default_arch);
    for (size_t i = 0; i < archs.count; i++)
        if (strverscmp(archs.items[i], words->items[0]) < 0)
            return text_format("sm_%s", archs.items[i]);
    return NULL;
}

static const char *ptx_exceeds(struct inquiry *inquiry, const struct strvec *words)
{
    return empty_if(checkup_ptx_fit(&inquiry->step, words->items[0], inquiry->call->scratch) ==
                    PTX_EXCEEDS);
}

static const char *ptx_fits(struct inquiry *inquiry, const struct strvec *words)
{
    return empty_if(checkup_ptx_fit(&inquiry->step, words->items[0], inquiry->call->scratch) ==
                    PTX_FITS);
}

static const char *header_folder(struct inquiry *inquiry, const struct strvec *words)
{
    const struct toolkit *toolkit = inquiry->toolkit;
    if (toolkit == NULL)
        return NULL;
    struct strvec folders = STRVEC(toolkit->include, path_join(toolkit->include, "cccl"));
    if (toolkit->math != NULL)
        strvec_push(&folders, path_join(toolkit->math, "include"));
    for (size_t i = 0; i < folders.count; i++)
        if (file_exists(path_join(folders.items[i], words->items[0])))
            return text_shell_quote(folders.items[i]);
    return NULL;
}

static const char *library_flags(struct inquiry *inquiry, const struct strvec *words)
{
    const struct toolkit *toolkit = inquiry->toolkit;
    const char *name = words->items[0];
    if (toolkit == NULL)
        return NULL;
    struct strvec folders = STRVEC(toolkit->lib, path_join(toolkit->lib, "stubs"));
    if (toolkit->math != NULL)
        strvec_push(&folders, path_join(toolkit->math, "lib64"));
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        if (file_exists(text_format("%s/lib%s.so", folder, name)) ||
            file_exists(text_format("%s/lib%s.a", folder, name)))
            return text_format("-L%s -l%s", text_shell_quote(folder), name);
        /* pip's packages have no link without the version. */
        const struct strvec versions = path_glob(folder, text_format("lib%s.so.*", name));
        if (versions.count > 0)
            return text_format("-L%s -l:%s", text_shell_quote(folder),
                               path_base(versions.items[versions.count - 1]));
    }
    return NULL;
}

static const char *huge_device_code(struct inquiry *inquiry, const struct strvec *words)
{
    (void)words;
    const uint64_t size = checkup_device_code_size(&inquiry->intent, inquiry->toolkit);
    return size < HUGE_DEVICE_CODE ? NULL : units_size(size);
}

static const char *free_memory(struct inquiry *inquiry, const struct strvec *words)
{
    (void)inquiry;
    (void)words;
    const struct machine machine = machine_find("");
    const uint64_t size = machine_available_memory(&machine);
    return size == 0 ? NULL : units_size(size);
}

static const char *runs_alone(struct inquiry *inquiry, const struct strvec *words)
{
    const struct config *config = &inquiry->call->config;
    (void)words;
    return config->fallback != FALLBACK_OFF && config->memory_admission ? "" : NULL;
}

static const char *memory_limit(struct inquiry *inquiry, const struct strvec *words)
{
    (void)inquiry;
    (void)words;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return text_format("%s (ulimit -v)", units_size(limit.rlim_cur));
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return text_format("%s (ulimit -d)", units_size(limit.rlim_cur));
    return NULL;
}

static const struct finding {
    const char *name;
    size_t least_words;
    const char *(*answer)(struct inquiry *inquiry, const struct strvec *words);
} findings[] = {
    {"is", 2, is_like},
    {"printed", 1, was_printed},
    {"quoted", 1, was_quoted},
    {"argument", 1, has_argument},
    {"dialect", 1, is_in_dialect},
    {"compiler", 0, compiler_title},
    {"linked-compiler", 1, compiler_behind_link},
    {"toolkit", 0, toolkit_root},
    {"cuda", 0, toolkit_version},
    {"layout", 1, is_in_layout},
    {"own-header", 1, is_in_toolkit},
    {"archs", 0, arch_range},
    {"has-arch", 1, toolkit_has_arch},
    {"arch-below", 1, arch_below},
    {"ptx-fits", 1, ptx_fits},
    {"ptx-exceeds", 1, ptx_exceeds},
    {"header-folder", 1, header_folder},
    {"library-flags", 1, library_flags},
    {"huge-device-code", 0, huge_device_code},
    {"free-memory", 0, free_memory},
    {"runs-alone", 0, runs_alone},
    {"memory-limit", 0, memory_limit},
    {"toolkit-with-arch", 1, substitute_toolkit_with_archs},
    {"other-toolkit", 0, substitute_toolkit},
    {"other-host-compiler", 0, substitute_host_compiler},
    {"other-compiler", 1, substitute_compiler},
};

/* A finding as it is written. */
struct question {
    const struct finding *finding; /* NULL when it is miswritten */
    bool is_negated;
    struct strvec words;
    const char *end; /* just past its brace */
};

static struct question read_question(const char *brace)
{
    const char *close = strchrnul(brace, '}');
    struct question question = {
        .words = strvec_split(text_slice(brace + 1, (size_t)(close - brace) - 1), " "),
        .end = close + (*close == '}'),
    };
    struct strvec *words = &question.words;
    question.is_negated = words->count > 0 && text_equal(words->items[0], "not");
    if (question.is_negated)
        strvec_remove(words, 0);
    for (size_t i = 0; i < COUNT_OF(findings) && *close == '}'; i++)
        if (words->count > findings[i].least_words && text_equal(words->items[0], findings[i].name))
            question.finding = &findings[i];
    if (question.finding != NULL)
        strvec_remove(words, 0);
    return question;
}

const char *findings_mistake(const struct cause_rule *rule)
{
    struct strvec texts = strvec_copy(&rule->causes);
    strvec_extend(&texts, &rule->cures);
    if (rule->when != NULL)
        strvec_push(&texts, rule->when);
    for (size_t i = 0; i < texts.count; i++) {
        for (const char *at = texts.items[i]; (at = strchr(at, '{')) != NULL;) {
            const struct question question = read_question(at);
            if (question.finding == NULL)
                return text_format("'%.*s' is not a known finding, or lacks a word or its brace",
                                   (int)(question.end - at), at);
            at = question.end;
        }
    }
    return NULL;
}

/* Groups go in last, so that what a compiler printed is never read as a finding. */
const char *findings_fill(struct inquiry *inquiry, const char *text)
{
    struct buffer filled = {0};
    for (;;) {
        const char *brace = strchrnul(text, '{');
        buffer_append_text(
            &filled, fault_fill_groups(text_slice(text, (size_t)(brace - text)), &inquiry->groups));
        if (*brace == '\0')
            return buffer_text(&filled);
        const struct question question = read_question(brace);
        if (question.finding == NULL)
            return NULL;
        for (size_t i = 0; i < question.words.count; i++)
            question.words.items[i] = fault_fill_groups(question.words.items[i], &inquiry->groups);
        const char *answer = question.finding->answer(inquiry, &question.words);
        if (question.is_negated)
            answer = empty_if(answer == NULL);
        if (answer == NULL)
            return NULL;
        buffer_append_text(&filled, answer);
        text = question.end;
    }
}
