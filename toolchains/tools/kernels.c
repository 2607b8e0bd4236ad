#include "toolchains/kernels.h"

#include "support/arena.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define STATIC_PREFIX "__nv_static_"

/* The words that follow each figure in ptxas's report. */
static const char *const resource_labels[KERNEL_RESOURCE_COUNT] = {
    [RESOURCE_REGISTERS] = " registers",
    [RESOURCE_STACK] = " bytes stack frame",
    [RESOURCE_SPILL_STORES] = " bytes spill stores",
    [RESOURCE_SPILL_LOADS] = " bytes spill loads",
    [RESOURCE_SHARED] = " bytes smem",
};

/* A dimension that is left out is 1. */
static const char *plain_directive(const char *line)
{
    struct strvec words = strvec_split(line, BLANKS ",");
    while (words.count > 2 && text_equal(words.items[words.count - 1], "1"))
        strvec_remove(&words, words.count - 1);
    const struct strvec values = strvec_from(words.items + 1);
    return values.count == 0 ? words.items[0]
                             : text_format("%s %s", words.items[0], strvec_join(&values, ","));
}

static uint64_t array_size(const char *declaration)
{
    const char *bracket = strchr(declaration, '[');
    return bracket == NULL ? 0 : strtoull(bracket + 1, NULL, 10);
}

static const char *without_comment(const char *line)
{
    line += strspn(line, BLANKS);
    const char *comment = strstr(line, "//");
    return comment == NULL ? line : text_slice(line, (size_t)(comment - line));
}

/* Inline assembly has braces of its own, so a body ends where the next function begins. */
static bool begins_function(const char *line)
{
    return line[0] == '.' && text_contains_any(line, TEXTS(".entry ", ".func "));
}

/* From the line of its .entry, to which `lines` points. False for a mere declaration. */
static bool read_entry(const char *const *lines, struct kernel *kernel)
{
    uint64_t largest_parameter = 0;
    bool is_in_body = false;
    while (*++lines != NULL && !begins_function(*lines)) {
        const char *line = without_comment(*lines);
        is_in_body |= line[0] == '{';
        if (is_in_body && strstr(line, "cvta.param") != NULL)
            kernel->parameters = PARAMETERS_IN_PLACE;
        else if (is_in_body && text_starts(line, ".local") && largest_parameter > 0 &&
                 array_size(line) >= largest_parameter)
            kernel->parameters = PARAMETERS_MAY_BE_COPIED;
        else if (!is_in_body && text_starts(line, ".param") && array_size(line) > largest_parameter)
            largest_parameter = array_size(line);
        else if (!is_in_body && line[0] == '.' &&
                 !text_matches_any(line, TEXTS(".param*", ".pragma*")))
            strvec_push(&kernel->directives, plain_directive(line));
    }
    strvec_sort(&kernel->directives);
    return is_in_body;
}

static void read_resources(struct kernel *kernel, const char *report)
{
    const char *start = strstr(report, text_format("Function properties for %s\n", kernel->symbol));
    const char *last = start == NULL ? NULL : strstr(start, "Used ");
    kernel->has_resources = last != NULL;
    if (last == NULL)
        return;
    const char *part = text_slice(start, (size_t)(last - start) + strcspn(last, "\n"));
    for (size_t i = 0; i < KERNEL_RESOURCE_COUNT; i++) {
        const char *figure = strstr(part, resource_labels[i]);
        while (figure != NULL && isdigit((unsigned char)figure[-1]))
            figure--;
        kernel->resources[i] = figure == NULL ? 0 : strtoull(figure, NULL, 10);
    }
}

struct kernels kernels_read(const char *ptx, const char *report)
{
    struct kernels kernels = {0};
    const struct strvec lines = strvec_split(ptx, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *target = text_after(line, ".target sm_");
        if (target != NULL)
            kernels.target = text_slice(target, strcspn(target, BLANKS ","));
        const char *entry = line[0] == '.' ? strstr(line, ".entry ") : NULL;
        if (entry == NULL)
            continue;
        entry += strlen(".entry ");
        struct kernel kernel = {.symbol = text_slice(entry, strcspn(entry, BLANKS "("))};
        if (!read_entry(lines.items + i, &kernel))
            continue;
        read_resources(&kernel, report);
        LIST_APPEND(&kernels, kernel);
    }
    return kernels;
}

/* An extended regular expression, and what stands for its matches. */
struct rewrite {
    const char *pattern;
    const char *replacement;
};

static const char *rewritten(const char *text, const struct rewrite *rewrites, size_t count)
{
    for (const struct rewrite *rewrite = rewrites; rewrite < rewrites + count; rewrite++) {
        regex_t pattern;
        struct buffer result = {0};
        if (regcomp(&pattern, rewrite->pattern, REG_EXTENDED) != 0)
            continue;
        for (regmatch_t match; regexec(&pattern, text, 1, &match, 0) == 0; text += match.rm_eo)
            buffer_format(&result, "%.*s%s", (int)match.rm_so, text, rewrite->replacement);
        regfree(&pattern);
        buffer_append_text(&result, text);
        text = buffer_text(&result);
    }
    return text;
}

const char *kernel_plain_symbol(const char *symbol)
{
    /* In relocatable code, each compiler adds to a static kernel's name. nvcc adds a module id,
     * after its length and between underscores. */
    static const struct rewrite additions[] = {{"__(intern|static)__[0-9a-f]+$", ""}};
    if (text_starts(symbol, STATIC_PREFIX)) {
        char *id = NULL;
        const size_t length = strtoul(symbol + strlen(STATIC_PREFIX), &id, 10) + strlen("__");
        symbol = length < strlen(id) ? id + length : symbol;
    }
    return rewritten(symbol, additions, COUNT_OF(additions));
}

const char *kernel_neutral_name(const char *demangled)
{
    static const struct rewrite inventions[] = {
        {"_INTERNAL_[A-Za-z0-9_]+::", ""},
        {"\\[abi:[A-Za-z0-9_]+\\]", ""},
        {"\\$_[0-9]+|\\{lambda[^#]*#[0-9]+\\}|\\{unnamed type#[0-9]+\\}", "{unnamed}"},
    };
    return rewritten(demangled, inventions, COUNT_OF(inventions));
}
