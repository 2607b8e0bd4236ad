/* The options of cicc and ptxas that may be sent to a worker. Any other keeps its step here, which
 * costs only time, so this lists what nvcc passes and what ptxas documents. Left out on purpose:
 * cicc's -g and its options that write IR (the working folder is encoded in both), -show-src (it
 * reads the sources), and ptxas's -optf. */
#include "toolchains/sendable.h"

#include "support/path.h"

#include <string.h>

enum operand {
    NONE,
    WORD,  /* a number or a keyword, after "=" or as the next argument */
    GLUED, /* the same, and also straight after the name */
    LABEL, /* a file's name, which is written into the output but never opened */
    PATH,
};

struct sendable_options {
    enum operand operand;
    const char *names;
};

static const struct sendable_options cicc_options[] = {
    {PATH, "-o --gen_c_file_name --gen_device_file_name --module_id_file_name "
           "--stub_file_name"},
    {LABEL, "--include_file_name --orig_src_file_name --orig_src_path_name"},
    {GLUED, "-O -m --c++"},
    {WORD, "-arch -fmad -ftz -jump-table-density -maxreg -prec_div -prec_sqrt -split-compile "
           "--Ofast-compile --clang_version --context_limit --diag_error --diag_remark "
           "--diag_suppress --diag_warn --diag_warning --frandom-seed --gnu_version "
           "--pending_instantiations --unicode_source_kind"},
    {NONE, "-fast-math -generate-line-info -inline-info -kernel-params-are-restrict "
           "-tused -w --allow_managed --brief_diagnostics --clang --debug_mode --device-c "
           "--device-hidden-visibility --display_error_number --extended-lambda "
           "--gen_div_approx_ftz --gen_module_id_file --host-stub-linkage-explicit "
           "--keep-device-functions --no-device-int128 --no-version-ident --no_exceptions "
           "--no_host_device_initializer_list --no_host_device_move_forward --promote_warnings "
           "--relaxed_constexpr --static-host-stub --unsigned_chars --unsigned_wchar_t"},
    {NONE, NULL},
};

static const struct sendable_options ptxas_options[] = {
    {PATH, "-o --output-file"},
    {GLUED, "-O -m"},
    {WORD, "-Ofc --Ofast-compile -allow-expensive-optimizations --allow-expensive-optimizations "
           "-arch --gpu-name -device-stack-protector --device-stack-protector -dlcm "
           "--def-load-cache -dscm --def-store-cache -e --entry -flcm --force-load-cache -fmad "
           "--fmad -fscm --force-store-cache -func-maxrregcount --device-function-maxrregcount "
           "--machine -maxntid --maxntid -maxrregcount --maxrregcount -minnctapersm "
           "--minnctapersm --opt-level -pic --position-independent-code -regUsageLevel "
           "--register-usage-level -sanitize --sanitize -split-compile --split-compile"},
    {NONE, "-Werror --warning-as-error -c --compile-only -disable-optimizer-consts "
           "--disable-optimizer-constants -ewp --extensible-whole-program -g --device-debug "
           "-lineinfo --generate-line-info -no-bb-merge --dont-merge-basicblocks -opt-fp-atomics "
           "--optimize-float-atomics -override-directive-values --override-directive-values "
           "-preserve-relocs --preserve-relocs -ret-end --return-at-end -sp-bounds-check "
           "--sp-bounds-check -suppress-stack-size-warning --suppress-stack-size-warning -v "
           "--verbose -w --disable-warnings -warn-double-usage --warn-on-double-precision-use "
           "-warn-lmem-usage --warn-on-local-memory-usage -warn-spills --warn-on-spills"},
    {NONE, NULL},
};

#define DIGITS "0123456789"
#define WORD_BYTES DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_,-"

static bool is_made_of(const char *text, const char *bytes)
{
    return *text != '\0' && *text != '-' && text[strspn(text, bytes)] == '\0';
}

/* Sets `value` when the argument holds one. */
static const struct sendable_options *find_option(const struct sendable_options *options,
                                                  const char *argument, const char **value)
{
    for (; options->names != NULL; options++) {
        const struct strvec names = strvec_split(options->names, " ");
        for (size_t i = 0; i < names.count; i++) {
            const char *rest = text_after(argument, names.items[i]);
            if (rest == NULL)
                continue;
            *value = *rest == '=' ? rest + 1 : *rest == '\0' ? NULL : rest;
            if (*rest == '\0' || (*rest == '=' && options->operand != NONE) ||
                (options->operand == GLUED && is_made_of(rest, DIGITS)))
                return options;
        }
    }
    return NULL;
}

const char *sendable_move_path(const char *path, const char *from, const char *to)
{
    const char *name = text_after(path, text_format("%s/", from));
    if (name == NULL || *from != '/' || *name == '/')
        return NULL;
    const struct strvec parts = strvec_split(name, "/");
    return parts.count == 0 || strvec_contains(&parts, "..") ? NULL : path_join(to, name);
}

static const char *move_value(enum operand operand, const char *value, const char *from,
                              const char *to)
{
    if (operand == PATH)
        return sendable_move_path(value, from, to);
    /* The tool might take a label for an option, or for a file of options. */
    if (operand == LABEL)
        return *value == '-' || *value == '@' ? NULL : value;
    return is_made_of(value, WORD_BYTES) ? value : NULL;
}

const char *sendable_move_arguments(const char *tool, const struct strvec *args, const char *from,
                                    const char *to, struct strvec *moved)
{
    const struct sendable_options *options =
        text_equal(tool, "cicc") ? cicc_options : ptxas_options;
    for (size_t i = 0; i < args->count; i++) {
        const char *argument = args->items[i];
        const char *value = argument;
        enum operand operand = PATH;
        if (*argument == '-') {
            const struct sendable_options *option = find_option(options, argument, &value);
            if (option == NULL ||
                (option->operand != NONE && value == NULL && i + 1 == args->count))
                return argument;
            operand = option->operand;
            if (value == NULL) {
                strvec_push(moved, argument);
                if (operand == NONE)
                    continue;
                value = argument = args->items[++i];
            }
        }
        const char *moved_value = move_value(operand, value, from, to);
        if (moved_value == NULL)
            return argument;
        strvec_push(moved, text_format("%.*s%s", (int)(value - argument), argument, moved_value));
    }
    return NULL;
}
