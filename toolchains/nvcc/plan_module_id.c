/* A module id names a translation unit in both its PTX and its host stubs. It is made from the
 * source's path and its first external symbol; with no such symbol, from the process id. */
#include "driver/observe/log.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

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
    struct buffer call_id = {0};
    buffer_format(&call_id, "%s\n%s", plan->call_id, path_base(id_path));
    /* One source is often compiled many ways, each time to the same name and then moved. */
    for (const struct step *pass = plan->steps; pass < plan->steps + plan->count; pass++)
        if (pass->kind == STEP_PREPROCESS && text_equal(pass->source, step->source))
            buffer_append_text(&call_id,
                               text_replace(strvec_join(&pass->argv, "\n"), plan_folder(plan), ""));
    return (unsigned)(hash_number(hash_buffer(&call_id)) >> 33) | OBSERVER_LEAST_FIXED_PID;
}

static void apply_seed(struct step *step, struct strvec *argv, unsigned seed, unsigned version)
{
    if (strvec_contains(argv, SEED_OPTION))
        return;
    if (version < FIRST_VERSION_WITH_SEED) {
        step->fixed_pid = seed;
        return;
    }
    strvec_insert(argv, 1, SEED_OPTION);
    strvec_insert(argv, 2, text_format("%u", seed));
}

static void plan_generation(struct step *step, const char *id_path, unsigned seed, unsigned version)
{
    step->key_argv = strvec_copy(&step->argv);
    if (strvec_contains(&step->argv, "--device-c") && !strvec_contains(&step->argv, SEED_OPTION))
        step->shows_call_id = holds_seed;
    apply_seed(step, &step->argv, seed, version);
    /* When it writes no stubs, cicc is told to write the id but does not. */
    for (size_t i = 0; i < step->output_count; i++)
        if (text_equal(step->outputs[i].path, id_path))
            step->outputs[i].discarded = nvcc_step_value(step, "--stub_file_name") == NULL;
}

/* Left to itself, cicc nearly always arrives at the id that it would have been given. */
static void plan_guess(struct step *step, const char *id_path, unsigned seed, unsigned version)
{
    struct strvec *argv = &step->guess.argv;
    step->guess.input = id_path;
    step->guess.output = path_with_suffix(id_path, text_format(".%s.module_id", step->arch));
    *argv = strvec_copy(&step->argv);
    argv->items[strvec_find(argv, id_path)] = step->guess.output;
    strvec_insert(argv, strvec_find(argv, FILE_OPTION), GENERATE_OPTION);
    apply_seed(step, argv, seed, version);
}

void nvcc_plan_module_ids(struct plan *plan, unsigned version)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
        const char *id_path = nvcc_step_value(step, FILE_OPTION);
        if (id_path == NULL)
            continue;
        const unsigned seed = choose_seed(plan, step, id_path);
        if (strvec_contains(&step->argv, GENERATE_OPTION))
            plan_generation(step, id_path, seed, version);
        else if (plan->shortcuts && step->arch != NULL && strvec_contains(&step->inputs, id_path))
            plan_guess(step, id_path, seed, version);
    }
}
