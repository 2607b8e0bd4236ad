#include "support/file.h"
#include "toolchains/tools/descriptors.h"

/* Those that it documents, less -optf. */
static const struct sendable_options ptxas_options[] = {
    {OPERAND_PATH, "-o --output-file"},
    {OPERAND_GLUED, "-O -m"},
    {OPERAND_WORD,
     "-Ofc --Ofast-compile -allow-expensive-optimizations --allow-expensive-optimizations "
     "-arch --gpu-name -device-stack-protector --device-stack-protector -dlcm "
     "--def-load-cache -dscm --def-store-cache -e --entry -flcm --force-load-cache -fmad "
     "--fmad -fscm --force-store-cache -func-maxrregcount --device-function-maxrregcount "
     "--machine -maxntid --maxntid -maxrregcount --maxrregcount -minnctapersm "
     "--minnctapersm --opt-level -pic --position-independent-code -regUsageLevel "
     "--register-usage-level -sanitize --sanitize -split-compile --split-compile"},
    {OPERAND_NONE,
     "-Werror --warning-as-error -c --compile-only -disable-optimizer-consts "
     "--disable-optimizer-constants -ewp --extensible-whole-program -g --device-debug "
     "-lineinfo --generate-line-info -no-bb-merge --dont-merge-basicblocks -opt-fp-atomics "
     "--optimize-float-atomics -override-directive-values --override-directive-values "
     "-preserve-relocs --preserve-relocs -ret-end --return-at-end -sp-bounds-check "
     "--sp-bounds-check -suppress-stack-size-warning --suppress-stack-size-warning -v "
     "--verbose -w --disable-warnings -warn-double-usage --warn-on-double-precision-use "
     "-warn-lmem-usage --warn-on-local-memory-usage -warn-spills --warn-on-spills"},
    {OPERAND_NONE, NULL},
};

/* With -g, ptxas notes its output's name in the cubin. */
static bool names_destination(const struct step *step)
{
    return strvec_contains(&step->argv, "-g") && step->output_count > 0 &&
           step->outputs[0].destination != NULL;
}

/* It puts the size and time of each source that the PTX names into the cubin. */
static bool names_sources(const struct step *step, const char *input)
{
    (void)step;
    return file_contains(input, ".file");
}

const struct tool ptxas_tool = {
    .name = "ptxas",
    .kind = STEP_DEVICE_ASSEMBLE,
    .is_in_toolkit = true,
    .arch_option = "-arch=",
    .tuning_variables = DEVICE_TUNING_VARIABLES,
    .records_stamps = true,
    .shows_call_id = names_destination,
    .reads_only_inputs = true,
    .sendable = &(const struct sendable){ptxas_options, "bin", .bytes_per_second = 3e5,
                                         .looks_outside = names_sources},
};
