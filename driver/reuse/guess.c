#include "driver/reuse/guess.h"

#include "driver/reuse/cutoff.h"
#include "driver/reuse/keys.h"
#include "support/file.h"

/* An input that comes from the cache is there sooner than this. */
static const double patience_seconds = 0.01;

/* The position of the input that the step's guess does without. */
static size_t guessed_position(const struct step *step, const struct step *guess)
{
    size_t i = 0;
    while (text_equal(step->inputs.items[i], guess->inputs.items[i]))
        i++;
    return i;
}

const char *guess_input(const struct plan *plan, const struct step *step)
{
    const struct step *guess = plan_extra(plan, step, EXTRA_GUESS);
    return guess == NULL ? NULL : step->inputs.items[guessed_position(step, guess)];
}

static struct digest given_up_key(const struct run *run, size_t index)
{
    return step_derived_key(&run->plan, &run->plan.steps[index], "no guess", NULL);
}

void guess_give_up(const struct run *run, size_t index)
{
    (void)store_put(&run->call->store, given_up_key(run, index), &(struct buffer){0}, NULL);
}

bool guess_is_worthwhile(const struct run *run, size_t index)
{
    const struct plan *plan = &run->plan;
    const struct step *step = &plan->steps[index];
    /* A shared cache may well have the step. */
    if (run->call->store.dir == NULL || run->call->store.remote != NULL ||
        run->call->config.verify || run->call->config.recache ||
        run->call->config.distribute != NULL)
        return false;
    for (size_t i = 0; i < step->inputs.count; i++) {
        const char *path = step->inputs.items[i];
        const struct step_result *made = &run->results[plan_producer(plan, index, path)];
        /* A result that cannot be stored would be made twice. */
        if (made->why_unstored != NULL ||
            (text_equal(path, guess_input(plan, step)) &&
             (made->state != STEP_RUNNING ||
              process_steady_clock() - made->started < patience_seconds)))
            return false;
    }
    /* The cutoff may spare the step altogether. */
    return !cutoff_will_probe(run, step) &&
           !store_get(&run->call->store, given_up_key(run, index), &(struct buffer){0}, NULL);
}

bool guess_is_refuted(const struct plan *plan, const struct step *step)
{
    const struct step *guess = plan_extra(plan, step, EXTRA_GUESS);
    const size_t position = guessed_position(step, guess);
    struct buffer guessed = {0};
    struct digest real;
    return file_read(guess->inputs.items[position], FILE_READ_LIMIT, &guessed) &&
           guessed.size > 0 && hash_file(step->inputs.items[position], &real) &&
           !hash_equal(real, hash_buffer(&guessed));
}

/* The claim is the step's key without the guessed input. Locking it, and then storing an empty
 * entry under it, keeps other calls from guessing at what this one makes. */
static bool try_guess(struct task *task, void *claim, struct step_result *result)
{
    (void)result;
    const struct plan *plan = &task->run->plan;
    const struct store *store = &task->run->call->store;
    const struct step *guess = plan_extra(plan, task->step, EXTRA_GUESS);
    struct step_key *key = claim;
    if (guess == NULL || store->dir == NULL)
        return false;
    struct step known = *task->step;
    known.inputs = strvec_copy(&known.inputs);
    strvec_remove(&known.inputs, guessed_position(task->step, guess));
    (void)step_key_compute(plan, &known, key);
    task->lock = store_lock(store, key->digest);
    if (task->mode != TASK_GUESS)
        return false;
    if (moved_step_is_likely(task))
        return true;
    task->step = guess;
    return store_get(store, key->digest, &(struct buffer){0}, NULL);
}

static void mark_claim(struct task *task, void *claim, struct step_result *result)
{
    const struct step_key *key = claim;
    const bool was_found = result->origin == ORIGIN_CACHE || result->origin == ORIGIN_REMOTE_CACHE;
    if (!hash_equal(key->digest, (struct digest){0}) && !was_found && step_succeeded(result))
        (void)store_put(&task->run->call->store, key->digest, &(struct buffer){0}, NULL);
}

const struct strategy guess_strategy = {sizeof(struct step_key), try_guess, mark_claim};
