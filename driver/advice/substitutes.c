#include "driver/advice/substitutes.h"

#include "driver/run/run.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/checkup.h"

#define TRIAL_STEP_SECONDS 30

struct trial {
    struct backend backend;
    const struct toolkit *toolkit; /* in place of the call's, or NULL */
    struct strvec flags;
};

/* A call of its own, whose steps are cached: a build that fails in many files repeats it. */
static bool run_trial(const struct call *failed, const struct trial *trial)
{
    /* The test kernel is CUDA. */
    if (failed->request.dialect == &ptxas_toolchain)
        return false;
    struct call *call = arena_alloc(sizeof *call);
    *call = *failed;
    call->store.remote = NULL;
    call->config.distribute = NULL;
    call->config.verify = false;
    call->config.step_timeout = TRIAL_STEP_SECONDS;
    call->backend = trial->backend;
    if (trial->toolkit != NULL)
        call->query.cuda_path = trial->toolkit->root;
    call->request = (struct request){
        .dialect = failed->request.dialect,
        .args = checkup_arguments_like(&failed->request, trial->toolkit == NULL,
                                       path_join(call->scratch, "trial.o")),
    };
    strvec_extend(&call->request.args, &trial->flags);
    call->request.dialect->parse(&call->request);
    if (call->request.error != NULL || call->request.route == ROUTE_EXEC ||
        backend_prepare(&call->request, &call->query, &call->backend) != NULL)
        return false;
    const struct run *run = run_start(call, &call->backend, false);
    return run != NULL && run->failed == run->plan.count;
}

static bool passes(struct inquiry *inquiry, const struct trial *trial)
{
    const char *key = text_format("%s\n%s\n%s", trial->backend.path,
                                  trial->toolkit == NULL ? "" : trial->toolkit->root,
                                  strvec_join(&trial->flags, "\n"));
    if (!strset_contains(&inquiry->passed_trials, key) &&
        !strset_contains(&inquiry->failed_trials, key) && process_interruption() == 0)
        (void)strset_add(run_trial(inquiry->call, trial) ? &inquiry->passed_trials
                                                         : &inquiry->failed_trials,
                         key);
    return strset_contains(&inquiry->passed_trials, key);
}

/* A kernel that compiles anyway proves nothing of a substitute. */
static bool shows_failure(struct inquiry *inquiry, const struct strvec *flags)
{
    return !passes(inquiry, &(struct trial){inquiry->backend, .flags = *flags});
}

static bool has_archs(const struct toolkit_info *info, const struct strvec *archs)
{
    for (size_t i = 0; i < archs->count; i++)
        if (!strvec_contains(&info->archs, archs->items[i]))
            return false;
    return true;
}

/* Without `flags` there is no trial. */
static const char *find_toolkit(struct inquiry *inquiry, const struct strvec *archs,
                                const struct strvec *flags)
{
    const struct toolchain *toolchain = inquiry->backend.toolchain;
    const struct strvec places = toolkit_places();
    struct strset seen = {0};
    if (inquiry->toolkit != NULL)
        (void)strset_add(&seen, inquiry->toolkit->root);
    for (size_t i = 0; i < places.count; i++) {
        struct trial trial = {inquiry->backend, .toolkit = toolkit_at(places.items[i])};
        if (trial.toolkit == NULL || !strset_add(&seen, trial.toolkit->root))
            continue;
        if (toolchain->is_part_of_toolkit)
            trial.backend.path = toolkit_program(trial.toolkit, toolchain->program);
        const struct toolkit_info info = toolkit_info(trial.toolkit, inquiry->backend.cache_dir);
        if (!has_archs(&info, archs) ||
            (toolchain->is_part_of_toolkit && !file_is_executable(trial.backend.path)))
            continue;
        if (flags != NULL) {
            trial.flags = *flags;
            if (!shows_failure(inquiry, flags) || !passes(inquiry, &trial))
                continue;
        }
        return text_format("%s to use CUDA %u.%u",
                           checkup_way_to_toolkit(&inquiry->call->query, &inquiry->backend,
                                                  &inquiry->intent, trial.toolkit),
                           info.major, info.minor);
    }
    return NULL;
}

const char *substitute_toolkit_with_archs(struct inquiry *inquiry, const struct strvec *words)
{
    struct strvec archs = inquiry_archs(inquiry);
    strvec_extend(&archs, words);
    return find_toolkit(inquiry, &archs, NULL);
}

const char *substitute_toolkit(struct inquiry *inquiry, const struct strvec *words)
{
    const struct strvec archs = inquiry_archs(inquiry);
    return find_toolkit(inquiry, &archs, words);
}

const char *substitute_host_compiler(struct inquiry *inquiry, const struct strvec *words)
{
    const struct strvec paths = checkup_host_compilers();
    /* Only the backend's own dialect has the flag. */
    for (size_t i = 0; i < paths.count && inquiry->backend.intent == NULL; i++) {
        const struct strvec choice = checkup_host_compiler_flags(paths.items[i]);
        struct trial trial = {inquiry->backend, .flags = strvec_copy(words)};
        strvec_extend(&trial.flags, &choice);
        if (shows_failure(inquiry, words) && passes(inquiry, &trial))
            return strvec_shell_quote(&choice);
    }
    return NULL;
}

const char *substitute_compiler(struct inquiry *inquiry, const struct strvec *words)
{
    const struct call *call = inquiry->call;
    const struct backend_list list = backend_list_installed(&call->query);
    struct strvec flags = strvec_copy(words);
    strvec_remove(&flags, 0);
    for (size_t i = 0; i < list.count; i++) {
        struct backend *other = &list.items[i];
        const struct toolchain *toolchain = other->toolchain;
        if (text_equal(toolchain->name, words->items[0]) &&
            backend_prepare(&call->request, &call->query, other) == NULL &&
            (toolchain->caveat == NULL || toolchain->caveat(other) == NULL) &&
            shows_failure(inquiry, &flags) &&
            passes(inquiry, &(struct trial){*other, .flags = flags}))
            return text_format("%s to use %s",
                               checkup_way_to_compiler(&call->query, call->request.dialect, other),
                               backend_title(other));
    }
    return NULL;
}
