#include "toolchains/reproducer.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <regex.h>
#include <string.h>

#define VERSION_SECONDS 5

static const struct reproducer_dialect *const dialects[] = {&nvcc_reproducer, &clang_reproducer,
                                                            &nvhpc_reproducer};

const char *const reproducer_flag_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", NULL};
const char *const reproducer_include_variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", NULL};
const char *const reproducer_recorded_variables[] = {
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "NVCC_CCBIN",
    "PTXAS_FLAGS",
    "CUDAFE_FLAGS",
    "CCC_OVERRIDE_OPTIONS",
    "NVHPC_CUDA_HOME",
    "NVLOCALRC",
    "CUDA_HOME",
    "CUDA_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    NULL,
};

const struct reproducer_dialect *reproducer_for(const char *compiler)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (text_equal(dialects[i]->compiler, compiler))
            return dialects[i];
    return NULL;
}

struct strvec reproducer_compiler_names(void)
{
    struct strvec names = {0};
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        strvec_push(&names, dialects[i]->compiler);
    return names;
}

static bool match_spelling(const struct role_spelling *row, const struct argument *argument,
                           struct sorted_argument *sorted)
{
    const char *name = text_slice(row->name, strcspn(row->name, "*"));
    const char *joined = text_after(argument->words.items[0], name);
    if (joined != NULL && *joined != '\0' && !text_ends(row->name, "*"))
        joined = NULL;
    if (joined == NULL &&
        (argument->option == NULL || !text_equal(argument->option->long_name, name)))
        return false;
    sorted->role = row->role;
    sorted->implied_flag = row->implied_flag;
    sorted->name = name;
    if (sorted->values.count == 0 && argument->words.count > 1)
        sorted->values = STRVEC(argument->words.items[1]);
    else if (sorted->values.count == 0 && joined != NULL && *joined != '\0')
        sorted->values = STRVEC(joined);
    return true;
}

struct sorted_argument reproducer_sort(const struct reproducer_dialect *dialect,
                                       const struct argument *argument)
{
    struct sorted_argument sorted = {.words = argument->words, .values = argument->values};
    if (argument->is_input) {
        sorted.role = ROLE_INPUT;
        return sorted;
    }
    const struct role_spelling *row = dialect->spellings;
    while (row->name != NULL && !match_spelling(row, argument, &sorted))
        row++;
    return sorted;
}

const char *reproducer_version_text(const char *program, const struct strvec *env)
{
    const struct strvec argv = STRVEC(program, "--version");
    const struct process_options options = {.env = *env, .timeout_seconds = VERSION_SECONDS};
    struct buffer text = {0};
    return process_succeeded(process_run(&argv, &options, &text, &text)) ? buffer_text(&text) : "";
}

const char *reproducer_version(const struct reproducer_dialect *dialect, const char *version_text)
{
    regex_t pattern;
    regmatch_t found[2];
    if (regcomp(&pattern, dialect->version_pattern, REG_EXTENDED) != 0)
        return NULL;
    const bool matched = regexec(&pattern, version_text, COUNT_OF(found), found, 0) == 0;
    regfree(&pattern);
    return matched ? text_slice(version_text + found[1].rm_so,
                                (size_t)(found[1].rm_eo - found[1].rm_so))
                   : NULL;
}

const char *reproducer_tracker(const struct reproducer_dialect *dialect, enum step_kind step)
{
    return step == STEP_FATBIN || step == STEP_DEVICE_LINK ? nvcc_reproducer.tracker
                                                           : dialect->tracker;
}

bool reproducer_is_installed_folder(const char *folder)
{
    static const char *const landmarks[] = {"crt/host_defines.h", "../crt/host_defines.h",
                                            "stdc-predef.h",      "libcudadevrt.a",
                                            "../libcudadevrt.a",  "libc.so.6"};
    for (size_t i = 0; i < COUNT_OF(landmarks); i++)
        if (file_exists(path_join(folder, landmarks[i])))
            return true;
    return false;
}

bool reproducer_is_step_variable(const char *setting)
{
    return text_starts(setting, "NVVMIR_LIBRARY_DIR=") || text_starts(setting, "LD_LIBRARY_PATH=");
}
