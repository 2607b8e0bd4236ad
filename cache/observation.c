#include "observation.h"

#include "arena.h"
#include "file.h"
#include "path.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>

/* File timestamps lag the clock by up to a tick, or by two seconds where they have no fraction. */
static const double tick_seconds = 0.02;
static const double coarse_stamp_seconds = 2;

/* The answer for what does not exist. */
static const struct digest nothing;

bool observation_changed_since(const struct stat *status, double moment)
{
    const long fraction = status->st_ctim.tv_nsec;
    return (double)status->st_ctim.tv_sec +
               (fraction == 0 ? coarse_stamp_seconds : (double)fraction / 1e9) >
           moment;
}

bool observation_is_settled(const struct stat *status)
{
    return !observation_changed_since(status, process_clock() - tick_seconds);
}

static struct digest text_answer(const char *text)
{
    return text == NULL ? nothing : hash_text(text);
}

static struct digest twins_answer(const char *names)
{
    const struct strvec paths = strvec_split(names, "\n");
    struct stat first;
    struct stat second;
    if (paths.count != 2 || stat(paths.items[0], &first) != 0 || stat(paths.items[1], &second) != 0)
        return nothing;
    return hash_text(text_format("%d %d", first.st_ino == second.st_ino,
                                 first.st_mtim.tv_sec == second.st_mtim.tv_sec));
}

static bool ask(const struct world *world, const struct observation *question,
                struct digest *answer)
{
    const char *name = question->name;
    struct stat status;
    struct strvec names = {0};
    switch (question->kind) {
    case OBSERVED_CONTENTS:
        return store_hash_file(world->store, name, answer);
    case OBSERVED_TYPE:
        *answer = stat(name, &status) != 0 ? nothing
                                           : hash_text(S_ISDIR(status.st_mode) ? "folder" : "file");
        return true;
    case OBSERVED_STAMP:
        *answer = stat(name, &status) != 0
                      ? nothing
                      : hash_text(text_format("%jd %jd", (intmax_t)status.st_size,
                                              (intmax_t)status.st_mtime));
        return true;
    case OBSERVED_LISTING:
        *answer = file_list_folder(name, &names) ? hash_text(strvec_join(&names, "/")) : nothing;
        return true;
    case OBSERVED_REAL_PATH:
        *answer = text_answer(path_real(name));
        return true;
    case OBSERVED_PROGRAM: {
        /* /bin and /usr/bin are often one folder, and come in either order. */
        const char *found = path_find_program(name, getenv("PATH"));
        *answer = text_answer(found == NULL ? NULL : path_real(path_folder(found)));
        return true;
    }
    case OBSERVED_VARIABLE:
        *answer = text_answer(getenv(name));
        return true;
    case OBSERVED_TWINS:
        *answer = twins_answer(name);
        return true;
    case OBSERVED_FACT:
        *answer = text_answer(world->fact(world, name));
        return !hash_equal(*answer, nothing);
    default:
        return false;
    }
}

static bool is_absence(const struct observation *observation)
{
    return observation->kind == OBSERVED_TYPE && hash_equal(observation->answer, nothing);
}

/* The file whose signature vouches for an observation, as a prefix of its name. */
struct witness {
    const char *name;
    size_t length;
};

static struct witness witness_of(const struct observation *observation)
{
    const char *name = observation->name;
    if (!is_absence(observation))
        return (struct witness){name, strlen(name)};
    const char *slash = strrchr(name, '/');
    if (slash == NULL)
        return (struct witness){".", 1};
    return (struct witness){name, slash == name ? 1 : (size_t)(slash - name)};
}

static bool has_witness(const struct observation *observation)
{
    return observation->kind <= OBSERVED_REAL_PATH;
}

/* Sorted observations share witnesses with their neighbours, so one stat serves many. */
struct last_stat {
    struct buffer name;
    struct stat status;
    uint64_t signature;
};

static void stat_witness(struct last_stat *last, const struct observation *observation)
{
    const struct witness witness = witness_of(observation);
    if (last->name.size == witness.length &&
        memcmp(buffer_text(&last->name), witness.name, witness.length) == 0)
        return;
    last->name.size = 0;
    buffer_append(&last->name, witness.name, witness.length);
    last->signature = stat(last->name.data, &last->status) == 0 ? hash_signature(&last->status) : 0;
}

/* The stat was taken before the question was asked, so a later edit changes the signature. */
static uint64_t trusted_signature(const struct last_stat *last,
                                  const struct observation *observation)
{
    struct stat link;
    /* A dangling link comes alive with no change to its folder. */
    if (last->signature == 0 || !observation_is_settled(&last->status) ||
        (is_absence(observation) && lstat(observation->name, &link) == 0))
        return 0;
    return last->signature;
}

static void add(struct observations *list, const struct observation *observation)
{
    list->items = arena_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] = *observation;
}

bool observations_take(struct observations *list, const struct world *world,
                       enum observation_kind kind, const char *name)
{
    struct observation observation = {.kind = kind, .name = name, .answer = {{1}}};
    struct last_stat last = {0};
    if (has_witness(&observation))
        stat_witness(&last, &observation);
    if (!ask(world, &observation, &observation.answer))
        return false;
    observation.signature = is_absence(&observation) ? 0 : trusted_signature(&last, &observation);
    add(list, &observation);
    return true;
}

bool observations_take_absence(struct observations *list, const char *path)
{
    struct observation observation = {.kind = OBSERVED_TYPE, .name = path};
    struct last_stat last = {0};
    /* A missing folder stands for all that was sought in it. */
    for (stat_witness(&last, &observation);
         last.signature == 0 && !text_equal(last.name.data, observation.name);
         stat_witness(&last, &observation))
        observation.name = path_folder(observation.name);
    if (file_exists(observation.name))
        return false;
    observation.signature = trusted_signature(&last, &observation);
    add(list, &observation);
    return true;
}

void observations_extend(struct observations *list, const struct observations *more)
{
    for (size_t i = 0; i < more->count; i++)
        add(list, &more->items[i]);
}

/* The questions that need no file come first, and then each witness's together. */
static int compare_questions(const void *left_item, const void *right_item)
{
    const struct observation *left = left_item;
    const struct observation *right = right_item;
    const struct witness first = witness_of(left);
    const struct witness second = witness_of(right);
    int order = has_witness(left) - has_witness(right);
    if (order == 0)
        order = memcmp(first.name, second.name,
                       first.length < second.length ? first.length : second.length);
    if (order == 0)
        order = (first.length > second.length) - (first.length < second.length);
    if (order == 0)
        order = (int)left->kind - (int)right->kind;
    return order != 0 ? order : strcmp(left->name, right->name);
}

bool observations_settle(struct observations *list)
{
    if (list->count == 0)
        return true;
    qsort(list->items, list->count, sizeof *list->items, compare_questions);
    size_t kept = 1;
    bool agree = true;
    for (size_t i = 1; i < list->count; i++) {
        const struct observation *previous = &list->items[kept - 1];
        if (compare_questions(previous, &list->items[i]) != 0)
            list->items[kept++] = list->items[i];
        else
            agree = agree && hash_equal(previous->answer, list->items[i].answer);
    }
    list->count = kept;
    return agree;
}

const struct observation *observations_check(struct observations *list, const struct world *world,
                                             uint64_t *cost)
{
    /* What one more look at the file system is worth, in bytes hashed. */
    static const uint64_t question_cost = 2048;
    struct last_stat last = {0};
    for (size_t i = 0; i < list->count; i++) {
        struct observation *observation = &list->items[i];
        if (has_witness(observation)) {
            stat_witness(&last, observation);
            if (last.signature != 0 && last.signature == observation->signature)
                continue;
        }
        struct digest answer;
        if (!ask(world, observation, &answer) || !hash_equal(answer, observation->answer))
            return observation;
        if (!has_witness(observation))
            continue;
        observation->signature = trusted_signature(&last, observation);
        if (observation->signature != 0)
            *cost += question_cost +
                     (observation->kind == OBSERVED_CONTENTS ? (uint64_t)last.status.st_size : 0);
    }
    return NULL;
}

const char *observation_describe_change(const struct observation *observation)
{
    const char *name = observation->name;
    switch (observation->kind) {
    case OBSERVED_PROGRAM:
        return text_format("PATH finds another %s", name);
    case OBSERVED_VARIABLE:
        return text_format("the variable %s changed", name);
    case OBSERVED_STAMP:
        return text_format("the modification time of %s changed, which line tables record", name);
    case OBSERVED_REAL_PATH:
        return text_format("%s leads to another file", name);
    case OBSERVED_TWINS:
        return text_format("#pragma once may see %s differently",
                           text_replace(name, "\n", " and "));
    case OBSERVED_FACT:
        return text_format("the %s changed", name);
    default:
        if (is_absence(observation))
            return text_format("%s appeared", name);
        return text_format(file_exists(name) ? "%s changed" : "%s is gone", name);
    }
}

void observations_encode(struct buffer *buffer, const struct observations *list,
                         bool with_signatures)
{
    wire_put_number(buffer, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const struct observation *observation = &list->items[i];
        buffer_append(buffer, &(unsigned char){(unsigned char)observation->kind}, 1);
        wire_put_text(buffer, observation->name);
        buffer_append(buffer, &observation->answer, sizeof observation->answer);
        wire_put_number(buffer, with_signatures ? observation->signature : 0);
    }
}

struct observations observations_decode(struct wire_reader *reader)
{
    struct observations list = {0};
    for (uint64_t count = wire_get_number(reader); count > 0 && !reader->failed; count--) {
        struct observation observation;
        unsigned char kind = 0;
        wire_get_fixed(reader, &kind, 1);
        observation.kind = (enum observation_kind)kind;
        observation.name = wire_get_text(reader);
        wire_get_fixed(reader, &observation.answer, sizeof observation.answer);
        observation.signature = wire_get_number(reader);
        reader->failed = reader->failed || kind >= OBSERVED_KIND_COUNT || *observation.name == '\0';
        add(&list, &observation);
    }
    return list;
}
