#include "recovery.h"

struct run *recovery_rescue(struct run *run, struct buffer *epilogue)
{
    const struct step *step = &run->plan.steps[run->failed];
    const struct process_exit exit = run->results[run->failed].exit;
    if (exit.how == PROCESS_SIGNALLED || exit.how == PROCESS_TIMED_OUT)
        buffer_format(epilogue, "cudacc: %s %s\n", step_title(step),
                      exit.how == PROCESS_SIGNALLED ? "crashed" : "timed out");
    return NULL;
}
