/* Why a call or a step was not served from the cache, or not stored in it. These words are counted
 * by `cudacc stats`, appear in JSON and never change. */
#ifndef CUDACC_PLAN_REASONS_H
#define CUDACC_PLAN_REASONS_H

#define REASON_DISABLED "disabled"                 /* by the setting */
#define REASON_QUERY "query"                       /* --version, -E, --dryrun, --run, ... */
#define REASON_NOT_CUDA "not-cuda"                 /* a launcher was given another compiler */
#define REASON_BAD_ARGUMENTS "bad-arguments"       /* the compiler will say what is wrong */
#define REASON_UNPLANNED_OPTION "unplanned-option" /* measures the compiler's own run */
#define REASON_UNKNOWN_PLAN "unknown-plan"         /* a plan line was not understood */
#define REASON_WRAPPER "wrapper"                   /* it does more than start the compiler */
#define REASON_STEP_FAILED "step-failed"           /* but the plain compiler did not, or not so */
#define REASON_MACHINE_RESCUE "machine-rescue"     /* from a shortage of memory or time */
#define REASON_SIDE_OUTPUT "side-output"           /* a tool writes a file outside the plan */
#define REASON_SPECIAL_FILE "special-file"         /* an input is a pipe, or an output a link */
#define REASON_LINK "link"                         /* the final link always runs */
#define REASON_STEPS_ONLY "steps-only"             /* -v, --keep: only steps are cached */
#define REASON_NATIVE "native-target"              /* the target is this machine's GPU */
#define REASON_TIME_MACRO "time-macro"             /* __DATE__, __TIME__ or __TIMESTAMP__ */
#define REASON_INPUT_CHANGED "input-changed"       /* edited during the compile */
#define REASON_UNOBSERVED "unobserved"             /* a tool's reads could not be seen */
#define REASON_CACHE_UNWRITABLE "cache-unwritable" /* full, read-only or missing */
#define REASON_OWN_TROUBLE "own-trouble"           /* no temporary folder, unwritable output */

#endif
