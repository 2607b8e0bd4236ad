#include "distribute.h"

bool distribute_wants(const struct job *job, const struct step *step, double expected_seconds)
{
    (void)job, (void)step, (void)expected_seconds;
    return false;
}

bool distribute_step(const struct job *job, const struct plan *plan, const struct step *step,
                     struct step_result *result, struct strvec *read_files)
{
    (void)job, (void)plan, (void)step, (void)result, (void)read_files;
    return false;
}
