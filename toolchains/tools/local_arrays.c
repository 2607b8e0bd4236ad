/* nvcc aligns a function's arrays for vector loads, and programs count on that without saying so.
 * No flag makes clang do the same, so its IR is edited. */
#include "support/file.h"
#include "toolchains/tools/descriptors.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT ", align "

/* nvcc aligns no array for more than its size, or for less than this. */
#define LEAST_VECTOR_BYTES 8UL

/* The IR's objects are not in the PTX, but the address of each is `add.u64 %rd1, %SPL, OFFSET`. */
static bool frame_may_misalign(const char *frame)
{
    const unsigned long size = strtoul(frame + strcspn(frame, "[") + 1, NULL, 10);
    const char *end = strstr(frame, STACK_FRAME);
    const char *rest = end == NULL ? frame : text_slice(frame, (size_t)(end - frame));
    while ((rest = strstr(rest, ", %SP")) != NULL) {
        rest += strlen(", %SP");
        rest += *rest == 'L';
        if (*rest != ',')
            continue;
        const unsigned long offset = strtoul(rest + 1, NULL, 10);
        for (unsigned long bytes = LEAST_VECTOR_BYTES; bytes <= VECTOR_BYTES; bytes *= 2)
            if (offset + bytes <= size && offset % bytes != 0)
                return true;
    }
    return false;
}

bool ptx_may_misalign_arrays(const char *ptx)
{
    /* Under -G, nvcc does not align them either. */
    if (strstr(ptx, ", debug\n") != NULL)
        return false;
    for (const char *frame = ptx; (frame = strstr(frame, STACK_FRAME)) != NULL;) {
        frame += strlen(STACK_FRAME);
        if (frame_may_misalign(frame))
            return true;
    }
    return false;
}

/* Each is a line such as `%4 = alloca [4 x float], align 4`. */
static bool align_arrays(const struct step *step, struct buffer *out)
{
    (void)out;
    struct buffer ir = {0};
    struct buffer edited = {0};
    if (!file_read(step->inputs.items[0], FILE_READ_LIMIT, &ir))
        return false;
    const char *copied = buffer_text(&ir);
    for (const char *at = copied; (at = strstr(at, " = alloca [")) != NULL; at++) {
        const char *number = memmem(at, strcspn(at, "\n"), ALIGNMENT, strlen(ALIGNMENT));
        char *end = NULL;
        if (number == NULL || strtoul(number + strlen(ALIGNMENT), &end, 10) >= VECTOR_BYTES)
            continue;
        buffer_append(&edited, copied, (size_t)(number - copied));
        buffer_format(&edited, ALIGNMENT "%u", VECTOR_BYTES);
        copied = end;
    }
    buffer_append_text(&edited, copied);
    return file_write(step->outputs->path, edited.data, edited.size);
}

const struct tool array_alignment_tool = {
    .name = "align the arrays in the IR", .kind = STEP_BUILTIN, .run = align_arrays};
