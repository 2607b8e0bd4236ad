/* A module id names a translation unit in both its PTX and its host stubs. It is made from the
 * source's path and its first external symbol; with no such symbol, from the process id. */
#include "file.h"
#include "hash.h"
#include "nvcc_plan.h"
#include "observer_log.h"
#include "path.h"

#include <stdlib.h>
#include <string.h>

#define GENERATE_OPTION "--gen_module_id_file"
#define FILE_OPTION "--module_id_file_name"
#define SEED_OPTION "--frandom-seed"

enum {
    FIRST_VERSION_WITH_SEED = 1300,
    MAX_ID_SIZE = 1 << 20,
};

static bool holds_seed(const struct step *step)
{
    struct buffer id = {0};
    const char *seed = nvcc_step_value(step, SEED_OPTION);
    const char *ending = seed == NULL ? text_format("_%u", step->fixed_pid)
                                      : text_format("_%08lx", strtoul(seed, NULL, 10));
    return !file_read(nvcc_step_value(step, FILE_OPTION), MAX_ID_SIZE, &id) ||
           text_ends(id.data, ending);
}

/* Ids need only differ between objects that are device-linked, and a seed counts only for a source
 * with no external symbol. So it is left out of the key, and ties just the results that show it. */
static unsigned choose_seed(const struct plan *plan, const struct step *step, const char *id_path)
{
    if (!strvec_contains(&step->argv, "--device-c"))
        return OBSERVER_LEAST_FIXED_PID;
    struct buffer identity = {0};
    buffer_format(&identity, "%s\n%s", plan->identity, path_base(id_path));
    /* One source is often compiled many ways, each time to the same name and then moved. */
    for (const struct step *pass = plan->steps; pass < plan->steps + plan->count; pass++)
        if (pass->kind == STEP_PREPROCESS && text_equal(pass->source, step->source))
            buffer_append_text(&identity,
                               text_replace(strvec_join(&pass->argv, "\n"), plan->folder, ""));
    return (unsigned)(hash_number(hash_buffer(&identity)) >> 33) | OBSERVER_LEAST_FIXED_PID;
}

static void apply_seed(struct step *step, unsigned seed, unsigned version)
{
    if (strvec_contains(&step->argv, SEED_OPTION))
        return;
    if (strvec_contains(&step->argv, "--device-c"))
        step->is_personal = holds_seed;
    if (version >= FIRST_VERSION_WITH_SEED) {
        step->key_argv = strvec_copy(&step->argv);
        strvec_insert(&step->argv, 1, SEED_OPTION);
        strvec_insert(&step->argv, 2, text_format("%u", seed));
    } else {
        step->fixed_pid = seed;
    }
}

static enum step_verdict compare_ids(const struct step *step, struct buffer *out)
{
    (void)out;
    struct digest first;
    struct digest second;
    return hash_file(step->inputs.items[0], &first) && hash_file(step->inputs.items[1], &second) &&
                   hash_equal(first, second)
               ? STEP_HOLDS
               : STEP_REFUTED;
}

/* cicc nearly always arrives at the same id as cudafe++, so it can start without waiting for it. */
static void guess_id(struct plan *plan, size_t index, const char *shared_path)
{
    struct step *step = &plan->steps[index];
    const char *source = step->source;
    const char *own_path = path_with_suffix(shared_path, text_format(".%s.module_id", step->arch));
    step->argv.items[strvec_find(&step->argv, shared_path)] = own_path;
    strvec_insert(&step->argv, strvec_find(&step->argv, FILE_OPTION), GENERATE_OPTION);
    strvec_remove(&step->inputs, strvec_find(&step->inputs, shared_path));
    step_add_output(step, own_path, NULL);

    struct step *check = plan_insert(plan, index + 1, STEP_INTERNAL);
    check->tool = "module id check";
    check->source = source;
    check->inputs = STRVEC(shared_path, own_path);
    check->builtin = compare_ids;
}

void nvcc_plan_module_ids(struct plan *plan, unsigned version)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct step *step = &plan->steps[i];
        const char *id_path = nvcc_step_value(step, FILE_OPTION);
        if (id_path == NULL)
            continue;
        /* When it writes no stubs, cicc is told to write the id but does not. */
        for (size_t j = 0; j < step->output_count; j++)
            if (text_equal(step->outputs[j].path, id_path))
                step->outputs[j].discarded = nvcc_step_value(step, "--stub_file_name") == NULL;
        if (plan->shortcuts && step->kind == STEP_DEVICE_COMPILE && step->arch != NULL &&
            strvec_contains(&step->inputs, id_path))
            guess_id(plan, i, id_path);
        if (strvec_contains(&plan->steps[i].argv, GENERATE_OPTION))
            apply_seed(&plan->steps[i], choose_seed(plan, &plan->steps[i], id_path), version);
    }
}
