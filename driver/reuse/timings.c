#include "driver/reuse/timings.h"

#include "driver/reuse/keys.h"

#define KEY_PURPOSE "history" /* as in caches already filled */
#define MICROSECONDS 1e6

struct timings timings_load(const struct run *run, const struct step *step)
{
    struct buffer record = {0};
    if (!store_get(&run->call->store, step_derived_key(&run->plan, step, KEY_PURPOSE, NULL),
                   &record, NULL))
        return (struct timings){0};
    struct wire_reader reader = wire_read(&record);
    struct timings timings;
    timings.seconds = (double)wire_get_number(&reader) / MICROSECONDS;
    timings.probe_seconds = (double)wire_get_number(&reader) / MICROSECONDS;
    timings.spared_seconds = (double)wire_get_number(&reader) / MICROSECONDS;
    return timings;
}

void timings_store(const struct run *run, const struct step *step, struct timings timings)
{
    struct buffer record = {0};
    wire_put_number(&record, (uint64_t)(timings.seconds * MICROSECONDS));
    wire_put_number(&record, (uint64_t)(timings.probe_seconds * MICROSECONDS));
    wire_put_number(&record, (uint64_t)(timings.spared_seconds * MICROSECONDS));
    (void)store_put(&run->call->store, step_derived_key(&run->plan, step, KEY_PURPOSE, NULL),
                    &record, NULL);
}
