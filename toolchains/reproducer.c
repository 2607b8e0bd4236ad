#include "toolchains/reproducer.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#define VERSION_SECONDS 5

const char *const reproducer_flag_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", NULL};
const char *const reproducer_include_variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", NULL};
/* clang-format off */
const char *const reproducer_recorded_variables[] = {
    "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "PTXAS_FLAGS", "CUDAFE_FLAGS",
    "CCC_OVERRIDE_OPTIONS", "NVHPC_CUDA_HOME", "NVLOCALRC", "CUDA_HOME", "CUDA_PATH", "CPATH",
    "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", NULL};
/* clang-format on */

const char *reproducer_version_text(const char *program, const struct strvec *env)
{
    const struct strvec argv = STRVEC(program, "--version");
    const struct process_options options = {.env = *env, .timeout_seconds = VERSION_SECONDS};
    struct buffer text = {0};
    return process_succeeded(process_run(&argv, &options, &text, &text)) ? buffer_text(&text) : "";
}

const char *reproducer_tracker(const struct toolchain *toolchain, enum step_kind step)
{
    return step == STEP_FATBIN || step == STEP_DEVICE_LINK ? nvcc_toolchain.tracker
                                                           : toolchain->tracker;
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
