/* An nvcc command line in neutral terms. */
#include "plan/reasons.h"
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/args/gnu_style.h"
#include "toolchains/nvcc/nvcc.h"
#include "toolchains/translation.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULTS                                                                                   \
    "goal=link device-opt=3 prec-sqrt=true rdc=false runtime=static device-runtime=static "        \
    "device-link=true"

/* Host compiler flags that device code sees too, since nvcc preprocesses it with that compiler. */
static const struct option host_rows[] = {
    {"-D", NULL, OPTION_VALUE, 0, MEANS("define+=%")},
    {"-U", NULL, OPTION_VALUE, 0, MEANS("undefine+=%")},
    {"-I", NULL, OPTION_VALUE, 0, MEANS("include+=%")},
    {"-isystem", NULL, OPTION_VALUE, 0, MEANS("system-include+=%")},
    {"-include", NULL, OPTION_VALUE, 0, MEANS("pre-include+=%")},
    {"-iquote", NULL, OPTION_VALUE, 0, MEANS("host-flag+=-iquote%")},
    {"-idirafter", NULL, OPTION_VALUE, 0, MEANS("host-flag+=-idirafter%")},
    {"-imacros", NULL, OPTION_VALUE, 0, MEANS("host-flag+=-imacros%")},
    {"-isysroot", NULL, OPTION_VALUE, 0, MEANS("host-flag+=-isysroot%")},
    {"--sysroot", NULL, OPTION_SEPARATE, 0, MEANS("host-flag+=--sysroot=%")},
    /* Builds ask these to choose their warning flags. */
    {"--version", NULL, OPTION_FLAG, 0, MEANS("host-question=--version stop=ask-host")},
    {"-dumpversion", NULL, OPTION_FLAG, 0, MEANS("host-question=-dumpversion stop=ask-host")},
    {"-dumpfullversion", NULL, OPTION_FLAG, 0, MEANS("host-question=-dumpversion stop=ask-host")},
    {"-shared", NULL, OPTION_FLAG, 0, MEANS("shared=true")},
};

static const struct option_table host_options = {host_rows, COUNT_OF(host_rows)};

static const char *raw_value(const struct argument *argument)
{
    if (argument->words.count > 1)
        return argument->words.items[1];
    const char *word = argument->words.items[0];
    const char *rest = text_after(word, argument->option->long_name);
    if (rest == NULL)
        rest = text_after(word, argument->option->short_name);
    return rest + (rest[0] == '=');
}

/* The items of a list as nvcc hands them to the shell, which is with their quotes. */
static struct strvec raw_items(const struct argument *argument)
{
    struct strvec items = {0};
    struct buffer item = {0};
    bool quoted = false;
    for (const char *c = raw_value(argument);; c++) {
        if (*c == '\0' || (*c == ',' && !quoted)) {
            if (item.size > 0)
                strvec_push(&items, item.data);
            if (*c == '\0')
                return items;
            item = (struct buffer){0};
            continue;
        }
        quoted ^= *c == '"';
        c += *c == '\\' && c[1] != '\0';
        buffer_append(&item, c, 1);
    }
}

static void state_macros(struct intent *intent, const struct argument *argument)
{
    /* nvcc puts each in double quotes, within which the shell removes more backslashes. */
    struct argument macros = *argument;
    macros.values = raw_items(argument);
    for (size_t i = 0; i < macros.values.count; i++) {
        struct buffer macro = {0};
        for (const char *c = macros.values.items[i]; *c != '\0'; c++) {
            c += *c == '\\' && c[1] != '\0' && strchr("\\$`", c[1]) != NULL;
            buffer_append(&macro, c, 1);
        }
        macros.values.items[i] = macro.data;
    }
    intent_state_argument(intent, &macros);
}

static struct strvec shell_words(const struct argument *argument)
{
    struct strvec items = raw_items(argument);
    return gnu_split_words(strvec_join(&items, " "));
}

static void state_host_flags(struct intent *intent, const struct strvec *words, const char *origin)
{
    struct argument_list flags = {0};
    gnu_read_words(&host_options, words, &flags);
    for (size_t i = 0; i < flags.count; i++) {
        const struct argument *flag = &flags.items[i];
        if (flag->option == NULL)
            intent_state(intent, "host-flag+=%", flag->words.items[0], origin);
        else
            intent_state(intent, flag->option->means,
                         flag->values.count > 0 ? flag->values.items[0] : NULL, origin);
    }
}

/* Host flags may be spread over several arguments: -Xcompiler -isystem -Xcompiler DIR. */
static void state_all_host_flags(const struct request *request, struct intent *intent)
{
    const struct argument_list *list = &request->arguments;
    bool forwards = arguments_last(list, "--forward-unknown-to-host-compiler") != NULL ||
                    arguments_last(list, "--forward-unknown-opts") != NULL;
    bool forwards_to_linker = arguments_last(list, "--forward-unknown-to-host-linker") != NULL;
    struct strvec words = {0};
    for (const struct argument *each = list->items; each != END_OF(list->items, list->count);
         each++) {
        const char *origin = strvec_join(&each->words, " ");
        if (each->is_input)
            continue;
        if (each->option == NULL && forwards) {
            strvec_extend(&words, &each->words);
        } else if (each->option == NULL && forwards_to_linker) {
            intent_state(intent, "linker-flag+=%", origin, origin);
        } else if (each->option == NULL) {
            intent_state_argument(intent, each);
        } else if (text_equal(each->option->long_name, "--compiler-options") &&
                   each->values.count > 0) {
            struct strvec more = shell_words(each);
            strvec_extend(&words, &more);
        }
        const char *last = words.count == 0 ? "" : words.items[words.count - 1];
        bool awaits_value = false;
        for (size_t i = 0; i < COUNT_OF(host_rows); i++)
            awaits_value |=
                host_rows[i].form != OPTION_FLAG && text_equal(last, host_rows[i].long_name);
        if (!awaits_value) {
            state_host_flags(intent, &words, origin);
            words.count = 0;
        }
    }
}

static void state_code(struct intent *intent, const char *arch, const char *code,
                       const char *origin)
{
    const char *number = arch == NULL ? NULL : text_after(arch, "compute_");
    if (number == NULL && arch != NULL)
        number = text_after(arch, "lto_");
    const char *real = text_after(code, "sm_");
    if (text_starts(code, "lto_")) {
        real = text_after(code, "lto_");
        intent_state(intent, "device-lto=true", NULL, origin);
    }
    if (text_starts(code, "compute_"))
        real = "ptx";
    /* A family's PTX makes a family's cubin. */
    else if (number != NULL && real != NULL && text_ends(number, "f") && !strpbrk(real, "af"))
        real = text_format("%sf", real);
    targets_state(intent, number, real, origin);
}

static void state_gencode(struct intent *intent, const struct argument *argument)
{
    const char *origin = strvec_join(&argument->words, " ");
    struct strvec parts = strvec_split(raw_value(argument), ",[]\"\\ ");
    const char *arch = NULL;
    struct strvec codes = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const char *code = text_after(parts.items[i], "code=");
        if (text_starts(parts.items[i], "arch="))
            arch = text_after(parts.items[i], "arch=");
        else if (code == NULL || code[0] != '\0')
            strvec_push(&codes, code == NULL ? parts.items[i] : code);
    }
    if (codes.count == 0)
        intent_refuse(intent, origin, "it must read arch=compute_NN,code=...");
    for (size_t i = 0; i < codes.count; i++)
        state_code(intent, arch, codes.items[i], origin);
}

static void state_arch(const struct request *request, struct intent *intent)
{
    const struct argument *argument = arguments_last(&request->arguments, "--gpu-architecture");
    const struct argument *with_codes = arguments_last(&request->arguments, "--gpu-code");
    const char *arch = arguments_value(&request->arguments, "--gpu-architecture");
    for (size_t i = 0; with_codes != NULL && i < request->arguments.count; i++) {
        const struct argument *codes = &request->arguments.items[i];
        for (size_t j = 0; codes->option == with_codes->option && j < codes->values.count; j++)
            state_code(intent, arch, codes->values.items[j], strvec_join(&codes->words, " "));
    }
    if (arch == NULL || with_codes != NULL)
        return;

    const char *origin = strvec_join(&argument->words, " ");
    const char *number = text_after(arch, "sm_");
    struct strvec sets = STRVEC("native", "all", "all-major");
    if (strvec_contains(&sets, arch)) {
        intent_state(intent, "target+=%", arch, origin);
    } else if (number == NULL) {
        state_code(intent, arch, arch, origin);
    } else {
        targets_state(intent, number, number, origin);
        targets_state(intent, number, "ptx", origin);
        /* PTX with a suffix serves no later GPU, so nvcc adds the plain one. */
        if (strpbrk(number, "af") != NULL &&
            (intent_is(intent, "goal", "object") || intent_is(intent, "goal", "link") ||
             intent_is(intent, "goal", "fatbin") || intent_is(intent, "goal", "archive")))
            targets_state(intent, text_format("%u", target_number(number)), "ptx", origin);
    }
}

static void state_input(struct intent *intent, const char *path, const char *language, bool runs)
{
    static const char *const kinds[][2] = {
        {".cu cu", "cuda-source+=%"},
        {".cc .cpp .cxx c++", "cxx-source+=%"},
        {".c c", "c-source+=%"},
        {".o .obj .a .lib .so", "object+=%"},
        {".cup .i .ii .ptx .cubin .fatbin .ltoir", "other-source+=%"},
    };
    bool is_linked = text_ends(path, ".o") || text_ends(path, ".a") || text_ends(path, ".so");
    const char *key = language == NULL || is_linked ? path_suffix(path) : language;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct strvec names = strvec_split(kinds[i][0], " ");
        if (strvec_contains(&names, key)) {
            intent_state(intent, text_equal(path, "-") ? "piped-source+=%" : kinds[i][1], path,
                         path);
            return;
        }
    }
    /* Meson's quotes around the program are meant for the shell that nvcc runs it with. */
    if (runs)
        intent_state(intent, "program=% stop=run", text_replace(path, "\"", ""), path);
    else
        intent_refuse(intent, path, "its suffix does not say what kind of file it is");
}

static void state_option(struct intent *intent, const struct argument *argument)
{
    const struct option *option = argument->option;
    const char *name = option->long_name;
    if (option->form != OPTION_FLAG && argument->values.count == 0) {
        if (option->form == OPTION_VALUE)
            intent_refuse(intent, argument->words.items[0], "it needs a value");
    } else if (text_equal(name, "--generate-code")) {
        state_gencode(intent, argument);
    } else if (text_equal(name, "--define-macro")) {
        state_macros(intent, argument);
    } else if (text_equal(name, "--compiler-options") || text_starts(name, "--gpu-")) {
        return;
    } else if (text_ends(name, "-options") || text_equal(name, "--run-args")) {
        struct argument words = *argument;
        words.values = shell_words(argument);
        intent_state_argument(intent, &words);
    } else {
        intent_state_argument(intent, argument);
    }
}

/* nvcc orders a link by kind of argument, however they were typed. */
static unsigned link_rank(const struct argument *argument)
{
    struct strvec last = STRVEC("--library-path", "--library");
    return strvec_contains(&last, argument->option->long_name) ? 1 : 0;
}

/* The parser leaves these for nvcc to complain of. */
static void refuse_unread_arguments(const struct request *request, struct intent *intent)
{
    if (!text_equal(request->route_reason, REASON_BAD_ARGUMENTS))
        return;
    const struct argument *file = arguments_last(&request->arguments, "--options-file");
    for (size_t i = 0; file != NULL && i < request->arguments.count; i++) {
        const struct argument *each = &request->arguments.items[i];
        for (size_t j = 0; each->option == file->option && j < each->values.count; j++)
            if (access(each->values.items[j], R_OK) != 0)
                intent_refuse(intent, strvec_join(&each->words, " "), strerror(errno));
    }
    intent_refuse(
        intent, strvec_join(&request->args, " "),
        "a value is missing or wrong, a quote is open, or an options file is no plain file");
}

void nvcc_describe(const struct request *request, struct intent *intent)
{
    const struct argument_list *list = &request->arguments;
    const struct argument *end = END_OF(list->items, list->count);
    intent_state(intent, DEFAULTS, NULL, NULL);
    if (getenv("NVCC_CCBIN") != NULL)
        intent_state(intent, "host-compiler=%", getenv("NVCC_CCBIN"), "NVCC_CCBIN");

    state_all_host_flags(request, intent);
    for (const struct argument *each = list->items; each != end; each++)
        if (each->is_input)
            state_input(intent, each->values.items[0], arguments_value(list, "--x"),
                        arguments_last(list, "--run") != NULL);
    for (unsigned rank = 0; rank < 2; rank++)
        for (const struct argument *each = list->items; each != end; each++)
            if (each->option != NULL && link_rank(each) == rank)
                state_option(intent, each);

    refuse_unread_arguments(request, intent);
    intent_remove(intent, "language");
    intent_remove(intent, "forward-unknown");
    intent_settle_goal(intent);
    state_arch(request, intent);
    const struct term *lto = intent_find(intent, "device-lto");
    if (lto != NULL)
        intent_state(intent, "rdc?=true", NULL, lto->origin);
    if (intent_find(intent, "deps") != NULL && request->sources.count == 1)
        intent_state(intent, "deps-target=%",
                     nvcc_dependency_target(request, request->sources.items[0]), NULL);
}
