#include "driver/reuse/guess.h"

#include "driver/reuse/cutoff.h"
#include "driver/reuse/step_cache.h"
#include "driver/run/execute.h"
#include "support/file.h"

#include <unistd.h>

/* An input that comes from the cache is there sooner than this. */
static const double patience_seconds = 0.03;

bool guess_is_worthwhile(const struct run *run, size_t index)
{
    const struct plan *plan = &run->plan;
    const struct step *step = &plan->steps[index];
    /* A shared cache may well hold the step, and is slower to say so. */
    if (run->call->store.dir == NULL || run->call->store.remote != NULL ||
        run->call->config.verify || run->call->config.distribute != NULL)
        return false;
    for (size_t i = 0; i < step->inputs.count; i++) {
        const char *path = step->inputs.items[i];
        const struct step_result *made = &run->results[plan_producer(plan, index, path)];
        /* A result that cannot be stored would be made twice. */
        if (made->why_unstored != NULL ||
            (text_equal(path, step->guess.input) &&
             (made->state != STEP_RUNNING || process_clock() - made->started < patience_seconds)))
            return false;
    }
    /* A step with a history may be spared altogether, by a probe. */
    return cutoff_last_seconds(run, step) == 0;
}

struct digest guess_claim(const struct plan *plan, const struct step *step)
{
    struct step known = *step;
    struct step_key key = {0};
    known.inputs = strvec_copy(&step->inputs);
    strvec_remove(&known.inputs, strvec_find(&known.inputs, step->guess.input));
    (void)step_key_compute(plan, &known, &key);
    return key.digest;
}

void guess_mark(const struct store *store, struct digest claim)
{
    (void)store_put(store, claim, &(struct buffer){0}, NULL);
}

/* It has the real step's key when its guess is the real input. */
static struct step guessing_step(const struct step *step)
{
    struct step guessing = *step;
    guessing.key_argv = step->key_argv.count > 0 ? step->key_argv : step->argv;
    guessing.argv = step->guess.argv;
    guessing.inputs = strvec_copy(&step->inputs);
    guessing.inputs.items[strvec_find(&step->inputs, step->guess.input)] = step->guess.output;
    return guessing;
}

void guess_execute(const struct run *run, size_t index, struct step_result *result)
{
    const struct store *store = &run->call->store;
    const struct step guessing = guessing_step(&run->plan.steps[index]);
    const struct digest claim = guess_claim(&run->plan, &run->plan.steps[index]);
    const int lock = store_lock(store, claim);
    struct step_key key;
    struct cutoff cutoff;
    if (!store_get(store, claim, &(struct buffer){0}, NULL)) {
        execute_here(run, &guessing, result);
        if (process_succeeded(result->exit) && result->plan_error == NULL &&
            step_key_compute(&run->plan, &guessing, &key)) {
            cutoff_begin(run, index, &cutoff);
            cutoff_remember(run, &guessing, &cutoff, result);
            step_cache_put(run, &guessing, key, result);
            guess_mark(store, claim);
        }
    }
    if (lock >= 0)
        close(lock);
}

bool guess_is_refuted(const struct step *step)
{
    struct buffer guessed = {0};
    struct digest real;
    return file_read(step->guess.output, FILE_READ_LIMIT, &guessed) && guessed.size > 0 &&
           hash_file(step->guess.input, &real) && !hash_equal(real, hash_buffer(&guessed));
}
