/* What compilers depend on that no file shows: variables, the working folder and the processor. */
#include "toolchains/toolchain.h"

/* clang-format off */
const char *const toolchain_output_variables[] = {
    /* gcc and clang */
    "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX",
    "GCC_COMPARE_DEBUG", "SOURCE_DATE_EPOCH", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES",
    "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "LD_LIBRARY_PATH",
    /* nvcc, and the variables that nvcc.profile adds to */
    "NVCC_CCBIN", "NV_NVVM_VERSION", "NVVM_FLAGS", "CUDA_ROOT", "INCLUDES", "SYSTEM_INCLUDES",
    "LIBRARIES", "CUDAFE_FLAGS", "PTXAS_FLAGS", "OPENCC_FLAGS", "OCG_FLAGS", "NVLINK_FLAGS",
    "NVASM_FLAGS", "NVDISASM_FLAGS", "LLVMC_FLAGS", "LLVMDIS_FLAGS", "CICC_PATH",
    "NVVMIR_LIBRARY_DIR",
    /* the usual wrappers of host compilers */
    "OMPI_CC", "OMPI_CXX", "OMPI_CPPFLAGS", "OMPI_CFLAGS", "OMPI_CXXFLAGS", "MPICH_CC", "MPICH_CXX",
    "I_MPI_CC", "I_MPI_CXX", "NIX_CFLAGS_COMPILE", "NVCC_WRAPPER_DEFAULT_COMPILER",
    /* nvc++ */
    "NVHPC_CUDA_HOME", "NVLOCALRC", "NVCOMPILER_COMM_LIBS_HOME", NULL};

const char *const toolchain_diagnostic_variables[] = {
    "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TERM", "TERM_URLS", "COLUMNS",
    "GCC_COLORS", "GCC_URLS", "GCC_EXTRA_DIAGNOSTIC_OUTPUT", "EDG_COLORS", "NO_COLOR", "NOCOLOR",
    NULL};
/* clang-format on */

/* A host compiler that is itself ccache would answer from files that we cannot see. */
const char *const toolchain_step_settings[] = {"CCACHE_DISABLE=1", NULL};

const char *const toolchain_debug_flags[] = {"-g", "-g[1-3]", "-ggdb*", "-gdwarf*", NULL};

/* Debug information and LTO bytecode name the working folder, perhaps compressed. */
static const char *const folder_flags[] = {
    "-flto*", "-gopt", "-gpu=*lineinfo*", "-gpu=*debug*", "-debug-info-kind=*", NULL};
/* So does the IR that cicc writes, in scrambled form. */
static const char *const device_folder_flags[] = {"-olto", "-lto", "--emit-optix-ir", NULL};
static const char *const processor_flags[] = {"-m*=native", NULL};
static const char *const side_file_flags[] = {"--coverage",
                                              "-coverage",
                                              "-ftest-coverage",
                                              "-fprofile-arcs",
                                              "-fprofile-generate*",
                                              "-fprofile-use*",
                                              "-fbranch-probabilities",
                                              "-fauto-profile",
                                              "-gsplit-dwarf*",
                                              "-save-temps*",
                                              "--save-temps*",
                                              "-fstack-usage",
                                              "-fcallgraph-info*",
                                              "-fdump-*",
                                              "-fopt-info*=*",
                                              "-fsave-optimization-record*",
                                              "-ftime-trace*",
                                              "-ftime-report*",
                                              "-fmem-report*",
                                              "-M",
                                              "-MM",
                                              "-MD",
                                              "-MMD",
                                              "-MJ*",
                                              "-Wp,-M*",
                                              "-fmodules*",
                                              NULL};

bool toolchain_flag_has_side_files(const char *flag)
{
    return text_matches_any(flag, side_file_flags);
}

struct step_dependencies toolchain_step_dependencies(const struct step *step)
{
    const bool is_host_tool = step->kind == STEP_PREPROCESS || step->kind == STEP_HOST_COMPILE ||
                              step->kind == STEP_HOST_ASSEMBLE || step->kind == STEP_WHOLE;
    struct step_dependencies depends_on = {
        /* nvc++ tunes for this processor unless it is told otherwise. */
        .processor = step->kind == STEP_WHOLE,
        /* ptxas puts them in line tables, for each source that the PTX names. */
        .stamps = step->kind == STEP_DEVICE_ASSEMBLE,
    };
    if (is_host_tool) {
        depends_on.working_folder =
            step_has_argument(step, toolchain_debug_flags) || step_has_argument(step, folder_flags);
        depends_on.processor |= step_has_argument(step, processor_flags);
    }
    if (step->kind == STEP_DEVICE_COMPILE)
        depends_on.working_folder = step_has_argument(step, device_folder_flags);
    if (step->kind == STEP_DEVICE_LINK || step->kind == STEP_WHOLE)
        depends_on.variable = "LIBRARY_PATH";
    return depends_on;
}
