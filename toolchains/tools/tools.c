/* The table of tools, and the descriptors that need no code of their own. */
#include "support/arena.h"
#include "support/file.h"
#include "toolchains/tools/descriptors.h"

#include <stdlib.h>
#include <unistd.h>

static const struct tool nvlink_tool = {
    .name = "nvlink",
    .kind = STEP_DEVICE_LINK,
    .is_in_toolkit = true,
    .arch_option = "--arch=",
    .outputs = (const struct output_option[]){{.option = "--register-link-binaries="}, {0}},
    .observed_variables = TEXTS("LIBRARY_PATH"),
};

/* These two are steps only behind a wrapper. */
static const struct tool clang_driver_tool = {
    .name = "clang", .kind = STEP_WHOLE, .processor_flags = TEXTS("-m*=native")};
static const struct tool nvcc_tool = {
    .name = "nvcc",
    .kind = STEP_WHOLE,
    .processor_flags = TEXTS("-m*=native"),
    .observed_variables = TEXTS("LIBRARY_PATH"),
    /* With the variables that nvcc.profile adds to. */
    .variables = TEXTS("LD_LIBRARY_PATH", "NVCC_CCBIN", "NV_NVVM_VERSION", "NVVM_FLAGS",
                       "CUDA_ROOT", "INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES", "CUDAFE_FLAGS",
                       "PTXAS_FLAGS", "OPENCC_FLAGS", "OCG_FLAGS", "NVLINK_FLAGS", "NVASM_FLAGS",
                       "NVDISASM_FLAGS", "LLVMC_FLAGS", "LLVMDIS_FLAGS", "CICC_PATH"),
};

/* It is never a step of its own. */
static const struct tool host_wrapper_tool = {
    .variables = TEXTS("OMPI_CC", "OMPI_CXX", "OMPI_CPPFLAGS", "OMPI_CFLAGS", "OMPI_CXXFLAGS",
                       "MPICH_CC", "MPICH_CXX", "I_MPI_CC", "I_MPI_CXX", "NIX_CFLAGS_COMPILE",
                       "NVCC_WRAPPER_DEFAULT_COMPILER"),
};

/* It tunes for this processor unless it is told otherwise. */
#define NVHPC_TOOL(step_kind)                                                                      \
    .name = "nvc++", .kind = (step_kind),                                                          \
    .observed_variables = TEXTS("LIBRARY_PATH", "CUDA_HOME"), .folder_flags = HOST_FOLDER_FLAGS,   \
    .encoding_flags = TEXTS("*"), .processor_flags = TEXTS("*"),                                   \
    .time_macros = TEXTS("__DATE__", "__TIME__", "__TIMESTAMP__")

static const struct tool nvhpc_tool = {
    NVHPC_TOOL(STEP_WHOLE),
    .variables = TEXTS("NVHPC_CUDA_HOME", "NVLOCALRC", "NVCOMPILER_COMM_LIBS_HOME", "GCCLOCALRC",
                       "PGI_LOCALRC", "NVCOMPILER_CUDA_HOME", "NVCOMPILER_MATH_LIBS_HOME",
                       "NVCOMPILER_NCCL_HOME", "NVCOMPILER_SHMEM_HOME"),
};
/* As nvcc's host compiler. */
static const struct tool nvhpc_preprocess_tool = {NVHPC_TOOL(STEP_PREPROCESS)};
static const struct tool nvhpc_host_tool = {NVHPC_TOOL(STEP_HOST_COMPILE)};

static bool print_answer(const struct step *step, struct buffer *out)
{
    buffer_append_text(out, step->argv.items[0]);
    return true;
}

static const struct tool answer_tool = {
    .name = "answer the question", .kind = STEP_BUILTIN, .run = print_answer};

static bool copy_source(const struct step *step, struct buffer *out)
{
    (void)out;
    return atomic_file_copy(step->argv.items[0], step->outputs->path);
}

static const struct tool copy_tool = {
    .name = "copy the source", .kind = STEP_BUILTIN, .run = copy_source};

/* Stored keys hold the variables in this order, so add tools at the end. */
static const struct tool *const tools[] = {
    &gcc_tool,
    &clang_host_tool,
    &nvcc_tool,
    &cicc_tool,
    &host_wrapper_tool,
    &nvhpc_tool,
    &cudafe_tool,
    &ptxas_tool,
    &fatbinary_tool,
    &nvlink_tool,
    &clang_device_tool,
    &answer_tool,
    &dependency_merge_tool,
    &dependency_rule_tool,
    &fatbin_binding_tool,
    &object_edit_tool,
    &array_alignment_tool,
    &ptx_edit_tool,
    &ptx_target_tool,
    &tileiras_tool,
    &nvhpc_preprocess_tool,
    &nvhpc_host_tool,
    &clang_driver_tool,
    &copy_tool,
    &folder_renaming_tool,
};

/* For a tool of another name, such as a host compiler's. */
static const struct tool *const usual_tools[STEP_KIND_COUNT] = {
    [STEP_PREPROCESS] = &gcc_tool,
    [STEP_FRONT_END] = &cudafe_tool,
    [STEP_DEVICE_COMPILE] = &clang_device_tool,
    [STEP_DEVICE_ASSEMBLE] = &ptxas_tool,
    [STEP_FATBIN] = &fatbinary_tool,
    [STEP_DEVICE_LINK] = &nvlink_tool,
    [STEP_HOST_COMPILE] = &gcc_tool,
    [STEP_HOST_ASSEMBLE] = &gcc_tool,
    [STEP_WHOLE] = &nvhpc_tool,
};

/* A host compiler that is itself ccache would answer from files that we cannot see. */
const char *const tools_step_settings[] = {"CCACHE_DISABLE=1", NULL};

const struct tool *tool_of(const struct step *step)
{
    static const struct tool unknown;
    for (size_t i = 0; i < COUNT_OF(tools) && step->tool != NULL; i++)
        if (tools[i]->kind == step->kind && text_matches_any(step->tool, TEXTS(tools[i]->name)))
            return tools[i];
    return usual_tools[step->kind] == NULL ? &unknown : usual_tools[step->kind];
}

const struct tool *tool_in_toolkit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tools[i]->is_in_toolkit && text_equal(tools[i]->name, name))
            return tools[i];
    return NULL;
}

enum variable_scope tools_variable_scope(const struct step *step)
{
    return tool_of(step)->reads_only_inputs && tool_of(step)->is_in_toolkit &&
                   !step->keys_all_variables
               ? VARIABLES_OF_TOOLKIT
               : VARIABLES_OF_ALL;
}

static bool is_in_scope(const struct tool *tool, enum variable_scope scope)
{
    return scope == VARIABLES_OF_ALL || tool->is_in_toolkit || tool == &nvcc_tool;
}

struct strvec tools_settings(const struct strvec *env, enum variable_scope scope)
{
    struct strvec settings = {0};
    struct strvec tuning = {0};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (!is_in_scope(tools[i], scope))
            continue;
        for (const char *const *name = tools[i]->variables; name != NULL && *name != NULL; name++) {
            const char *value = process_variable(env, *name);
            if (value != NULL)
                strvec_push(&settings, text_format("%s=%s", *name, value));
        }
        for (char **own = environ; tools[i]->tuning_variables != NULL && *own != NULL; own++)
            if (text_matches_any(*own, tools[i]->tuning_variables))
                strvec_push(&tuning, *own);
    }
    strvec_sort(&tuning);
    for (size_t i = 0; i < tuning.count; i++)
        strvec_push_unique(&settings, tuning.items[i]);
    return settings;
}

bool tools_key_variable(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_matches_any(name, tools[i]->variables) ||
            text_matches_any(name, tools[i]->tuning_variables))
            return true;
    return false;
}

bool tools_have_side_file_variable(void)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        for (const char *const *name = tools[i]->side_file_variables; name && *name != NULL; name++)
            if (getenv(*name) != NULL)
                return true;
    return false;
}

struct strvec tools_diagnostic_variables(void)
{
    struct strvec names = {0};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tools[i]->diagnostic_variables != NULL)
            strvec_push_all(&names, tools[i]->diagnostic_variables);
    return names;
}
