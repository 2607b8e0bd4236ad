/* The descriptors that have files of their own. tools.c lists them all. */
#ifndef CUDACC_TOOLCHAINS_TOOLS_DESCRIPTORS_H
#define CUDACC_TOOLCHAINS_TOOLS_DESCRIPTORS_H

#include "toolchains/sendable.h"

#define DEBUG_FLAGS "-g", "-g[1-3]", "-ggdb*", "-gdwarf*"
/* Debug information and LTO bytecode name the working folder. */
#define HOST_FOLDER_FLAGS                                                                          \
    TEXTS(DEBUG_FLAGS, "-flto*", "-gopt", "-gpu=*lineinfo*", "-gpu=*debug*", "-debug-info-kind=*")
/* Compressed debug information, and bytecode. */
#define HOST_ENCODING_FLAGS                                                                        \
    TEXTS("-gz*", "*compress-debug-sections*", "-flto*", "-emit-llvm*", "-fembed-*", "-foffload*")

/* cicc and ptxas share LLVM's and NVVM's switches. */
#define DEVICE_TUNING_VARIABLES                                                                    \
    TEXTS("DUMP_KNOBS*", "EDG_MODULES*", "LIBNVVM_*", "LLVM_OVERRIDE_*", "NVVM_*", "NV_PIECEMEAL_*")

extern const struct tool cicc_tool;
extern const struct tool clang_device_tool;
extern const struct tool clang_host_tool;
extern const struct tool cudafe_tool;
extern const struct tool fatbinary_tool;
extern const struct tool gcc_tool;
extern const struct tool ptxas_tool;
extern const struct tool tileiras_tool;

/* The builtins. Each one's file says what its parameters are. */
extern const struct tool array_alignment_tool;
extern const struct tool dependency_merge_tool;
extern const struct tool dependency_rule_tool;
extern const struct tool fatbin_binding_tool;
extern const struct tool folder_renaming_tool;
extern const struct tool object_edit_tool;
extern const struct tool ptx_edit_tool;
extern const struct tool ptx_target_tool;

/* Puts every line at line 1: cicc's IR holds line numbers even where its PTX will not. */
void flatten_lines(struct buffer *text);
/* Also without its line markers. */
struct buffer device_c_without_unused_types(const struct buffer *text);
/* Whether it defines no symbol that would clash with a copy's. Only then is its module named after
 * the call, and not after its contents. */
bool object_can_be_linked_twice(const char *path);
/* False when the object is damaged. */
bool object_name_kernels(struct buffer *object);
#define VECTOR_BYTES 16U
#define STACK_FRAME "\n\t.local .align "
/* Whether a frame that is aligned for vectors may hold an array that nvcc would align better. */
bool ptx_may_misalign_arrays(const char *ptx);
/* A variable that is in clang's PTX when a directive is missing from it. */
#define PTX_DIRECTIVES_MARK "__cudacc_directives"
/* False when the IR is not that of the PTX. */
bool ptx_add_directives(struct buffer *ptx, const char *ir);

#endif
