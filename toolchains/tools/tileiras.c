/* tileiras, which compiles Tile IR to a cubin by way of its toolkit's libnvvm and ptxas. */
#include "toolchains/tools/descriptors.h"

/* Less --lineinfo and -g, with which its ptxas looks at the sources. */
static const struct sendable_options tileiras_options[] = {
    {OPERAND_PATH, "-o --output-file"},
    {OPERAND_GLUED, "-O"},
    {OPERAND_WORD, "-arch --gpu-name --host-arch --host-os --opt-level --sanitize"},
    {OPERAND_NONE, NULL},
};

const struct tool tileiras_tool = {
    .name = "tileiras",
    .kind = STEP_DEVICE_ASSEMBLE,
    .is_in_toolkit = true,
    .arch_option = "-arch=",
    .tuning_variables = DEVICE_TUNING_VARIABLES,
    /* Where it looks for its toolkit when nvcc does not set CUDA_ROOT. */
    .observed_variables = TEXTS("CUDA_HOME", "CUDA_PATH"),
    .records_stamps = true,
    .reads_only_inputs = true,
    .sendable =
        &(const struct sendable){tileiras_options, "bin", .bytes_per_second = 5e3,
                                 .companions = "bin/ptxas nvvm/lib64/libnvvm.so lib/libnvvm.so.4 "
                                               "nvvm/libdevice/libdevice.10.bc"},
};
