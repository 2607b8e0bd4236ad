/* With -disable-llvm-passes, a device pass stops at the module that its optimiser would be given.
 * tests/full/device_ir.bats shows that this decides the PTX, for the releases here. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LOCATION_TAG "!srcloc "

static const unsigned tested_versions[] = {18, 19, 22};

/* clang-format off */
static const char *const untested_options[] = {
    "-emit-*", "-debug-info-kind=*", "-fopenmp*", "-R*", "-opt-record*", "-fprofile*",
    "-fsanitize*", "-fpass-plugin*", "-load", "-*postop*", "-fembed-*", "-fmodule*",
    "-include-pch", "-*warning-suppression-mappings*", NULL};

/* The groups of the optimiser's warnings. A pragma that names one leaves no mark in the IR, but is
 * spelled out by the preprocessor however it was made. */
static const char *const optimiser_warnings[] = {
    "\"-Wpass-failed", "\"-Winline-asm", "\"-Wsource-mgr", "\"-Wframe-larger-than",
    "\"-Wbackend-plugin", "\"-Wattribute-warning", "\"-Wmisexpect", "\"-Weverything", NULL};
/* clang-format on */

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
            uses[node] |= is_location ? AS_LOCATION : OTHERWISE;
    }
    return uses;
}

/* Each asm statement has a node with its offset in the source, which only a diagnostic would use.
 */
static bool read_ir(const struct step *probe, struct buffer *text)
{
    struct buffer ir = {0};
    if (!file_read(probe->probed_output, FILE_READ_LIMIT, &ir) || ir.size == 0 ||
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

void clang_plan_probe(const struct plan *plan, struct step *step, unsigned version)
{
    bool is_tested = false;
    for (size_t i = 0; i < COUNT_OF(tested_versions); i++)
        is_tested |= tested_versions[i] == version;
    const char *output = clang_word_after(&step->argv, "-o");
    if (!is_tested || !plan->shortcuts || step->kind != STEP_DEVICE_COMPILE ||
        !step->reads_source || step->uncached || step->inputs.count > 0 || output == NULL ||
        !path_is_within(output, plan_folder(plan)) || !strvec_contains(&step->argv, "-S") ||
        step_has_argument(step, untested_options))
        return;
    step->probed_output = output;
    step->read_probe = read_ir;
    step->probe_blockers = optimiser_warnings;
    step->probe_argv = strvec_copy(&step->argv);
    const size_t action = strvec_find(&step->argv, "-S");
    step->preprocess_argv = strvec_copy(&step->argv);
    step->preprocess_argv.items[action] = "-E";
    step->probe_argv.items[action] = "-emit-llvm";
    strvec_insert(&step->probe_argv, action, "-disable-llvm-passes");
    /* The order of a value's uses can steer the optimiser. */
    strvec_insert(&step->probe_argv, action, "-emit-llvm-uselists");
}
