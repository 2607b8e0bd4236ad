#include "driver/reuse/probe_reads.h"

/* Whether the file is a tool's own or named by an option, rather than reached from the source. */
static bool is_given(const struct step *step, const struct step_result *result, const char *path)
{
    return strset_contains(&result->programs, path) ||
           (!text_equal(path, step->source) && strvec_contains(&step->argv, path));
}

struct observations probe_reads_subtract(const struct step *step, const struct step_result *probed,
                                         const struct step_result *result)
{
    struct strset front_end = {0};
    struct observations rest = {0};
    for (size_t i = 0; i < probed->observations.count; i++)
        if (probed->observations.items[i].kind != OBSERVED_FACT)
            strset_add(&front_end, probed->observations.items[i].name);
    for (size_t i = 0; i < result->observations.count; i++) {
        struct observation *observation = &result->observations.items[i];
        if (!strset_contains(&front_end, observation->name) ||
            is_given(step, result, observation->name))
            observations_add(&rest, observation);
    }
    return rest;
}
