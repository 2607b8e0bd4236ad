/* clang -cc1, in its host pass and in its device pass. */
#include "support/arena.h"
#include "support/file.h"
#include "toolchains/tools/descriptors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LOCATION_TAG "!srcloc "
/* The two passes find each other's target regions by names that hold the file's inode. */
#define OPENMP_OFFLOAD_FLAGS                                                                       \
    TEXTS("-fopenmp-targets=*", "--offload-targets=*", "-fopenmp-is-*device")

/* The groups of the optimiser's warnings. A pragma that names one leaves no mark in the IR, but is
 * spelled out by the preprocessor however it was made. */
static const char *const optimiser_warnings[] = {
    "\"-Wpass-failed",       "\"-Winline-asm",     "\"-Wsource-mgr",
    "\"-Wframe-larger-than", "\"-Wbackend-plugin", "\"-Wattribute-warning",
    "\"-Wmisexpect",         "\"-Weverything",     NULL};

enum node_use {
    AS_LOCATION = 1,
    OTHERWISE = 2,
};

/* How each metadata node is referred to. There are fewer nodes than `count`. */
static const unsigned char *find_node_uses(const char *ir, size_t count)
{
    unsigned char *uses = arena_alloc(count);
    for (const char *mark = ir; (mark = strchr(mark + 1, '!')) != NULL;) {
        const bool is_location = text_starts(mark, LOCATION_TAG "!");
        mark += is_location ? strlen(LOCATION_TAG) : 0;
        const size_t node = strtoul(mark + 1, NULL, 10);
        if (isdigit((unsigned char)mark[1]) && mark[-1] != '\n' && node < count)
            uses[node] = (unsigned char)(uses[node] | (is_location ? AS_LOCATION : OTHERWISE));
    }
    return uses;
}

/* Each asm statement has a node with its offset in the source, which only diagnostics use. */
static bool read_ir(const struct step *probe, bool is_whole, struct buffer *text)
{
    (void)is_whole;
    struct buffer ir = {0};
    if (!file_read(probe->outputs->path, FILE_READ_LIMIT, &ir) || ir.size == 0 ||
        strlen(ir.data) != ir.size)
        return false;
    const size_t count = ir.size / strlen("!0 = !{}");
    const unsigned char *uses = find_node_uses(ir.data, count);
    for (char *rest = ir.data; rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        const size_t node =
            line[0] == '!' && isdigit((unsigned char)line[1]) ? strtoul(line + 1, NULL, 10) : count;
        if (node >= count || uses[node] != AS_LOCATION)
            buffer_append_text(text, line);
        buffer_append(text, "\n", 1);
    }
    return true;
}

/* With relocatable code, the unit's id is added to the names of static kernels and variables. */
static bool shows_call_id(const struct step *step)
{
    const char *path = step->outputs[0].path;
    return file_contains_any(path, TEXTS("__static__", "__intern__")) ||
           (step->kind == STEP_HOST_COMPILE && object_can_be_linked_twice(path));
}

const struct tool clang_host_tool = {
    .name = "clang",
    .kind = STEP_HOST_COMPILE,
    .variables = TEXTS("CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG"),
    .side_file_variables =
        TEXTS("CC_PRINT_OPTIONS", "CC_PRINT_HEADERS", "CC_LOG_DIAGNOSTICS", "CC_PRINT_PROC_STAT"),
    .folder_flags = HOST_FOLDER_FLAGS,
    .encoding_flags = HOST_ENCODING_FLAGS,
    .processor_flags = TEXTS("-m*=native"),
    .inode_flags = OPENMP_OFFLOAD_FLAGS,
    .shows_call_id = shows_call_id,
};

const struct tool clang_device_tool = {
    .name = "clang",
    .kind = STEP_DEVICE_COMPILE,
    .encoding_flags = HOST_ENCODING_FLAGS,
    .inode_flags = OPENMP_OFFLOAD_FLAGS,
    .shows_call_id = shows_call_id,
    .ir = &(const struct ir_reader){.read = read_ir, .blockers = optimiser_warnings},
};
