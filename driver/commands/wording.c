#include "driver/commands/wording.h"

#include "plan/reasons.h"
#include "support/arena.h"

static const struct reason_advice advice[] = {
    {REASON_DISABLED, "the cache is turned off", "unset CUDACC_DISABLE, or the key 'disable'"},
    {REASON_QUERY, "the call asks a question, preprocesses or runs a program",
     "nothing: such calls go straight to the compiler"},
    {REASON_NOT_CUDA, "the call is not a CUDA compile",
     "set CUDACC_HOST_LAUNCHER to ccache or sccache, to have that cache it"},
    {REASON_BAD_ARGUMENTS, "the arguments could not be read",
     "see what the compiler printed, and correct them"},
    {REASON_UNPLANNED_OPTION, "an option measures or changes the compiler's own run",
     "leave that option out of ordinary builds"},
    {REASON_UNKNOWN_PLAN, "the compiler's plan held a line that cudacc does not understand",
     "report it, with the command and the compiler's version"},
    {REASON_WRAPPER,
     "the compiler is a wrapper that does more than start it, so its steps cannot be cached apart",
     "name the compiler itself, or a wrapper that only runs 'exec'"},
    {REASON_STEP_FAILED, "a step failed under cudacc, so the plain compiler ran",
     "if that succeeded, report it, with the command and the compiler's version"},
    {REASON_MACHINE_RESCUE, "a step ran out of memory or time, and was rescued with other flags",
     "nothing: your own flags are tried again on the next build"},
    {REASON_SIDE_OUTPUT, "a tool writes a file besides its outputs, as for coverage or split DWARF",
     "leave out the flag that asks for that file when you do not need it"},
    {REASON_SPECIAL_FILE, "an input is a pipe, or an output is a link or a device",
     "use ordinary files"},
    {REASON_LINK, "the final link always runs", "nothing: the steps before it are cached"},
    {REASON_STEPS_ONLY, "the call shows or keeps its steps, so only those are cached",
     "leave out the verbose or keep option for quicker hits"},
    {REASON_NATIVE, "the target is this machine's own GPU", "name the architectures"},
    {REASON_TIME_MACRO, "the source uses __DATE__, __TIME__ or __TIMESTAMP__",
     "move that use to a small file of its own"},
    {REASON_INPUT_CHANGED, "an input changed during the compile, or just before it",
     "nothing: the next compile is stored"},
    {REASON_UNOBSERVED, "the files that a tool reads could not be seen",
     "use dynamically linked tools, and check the installation with 'cudacc doctor'"},
    {REASON_CACHE_UNWRITABLE, "the cache folder is full, read-only or missing",
     "free some space, or point CUDACC_DIR at a folder that you may write"},
    {REASON_OWN_TROUBLE, "a temporary folder or an output could not be written",
     "check TMPDIR and the output's folder"},
};

const struct reason_advice *reason_advice(const char *reason)
{
    static const struct reason_advice unknown = {"", "another release of cudacc recorded this",
                                                 "ask that release"};
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (text_equal(advice[i].reason, reason))
            return &advice[i];
    return &unknown;
}

const char *call_outcome_name(enum call_outcome outcome)
{
    static const char *const names[CALL_OUTCOME_COUNT] = {
        [CALL_HIT] = "hit",       [CALL_REMOTE_HIT] = "remote_hit", [CALL_MISS] = "miss",
        [CALL_BYPASS] = "bypass", [CALL_FAILED] = "failed",
    };
    return names[outcome];
}

const char *step_origin_name(enum step_origin origin)
{
    static const char *const names[STEP_ORIGIN_COUNT] = {
        [ORIGIN_RAN] = "ran",
        [ORIGIN_CACHE] = "hit",
        [ORIGIN_REMOTE_CACHE] = "remote_hit",
        [ORIGIN_SAME_IR] = "same_ir",
        [ORIGIN_WORKER] = "ran_on_worker",
        [ORIGIN_SNAPSHOT] = "ran_from_snapshot",
        [ORIGIN_PRECOMPILED] = "ran_with_precompiled_header",
        [ORIGIN_SAME_TOKENS] = "same_tokens",
        [ORIGIN_REBOUND] = "new_fatbin",
    };
    return names[origin];
}
