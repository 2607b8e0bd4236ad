#include "driver/compare/pairs.h"

#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const struct built_kernel *left, const struct built_kernel *right)
{
    int order = strcmp(left->source, right->source);
    order = order != 0 ? order : strverscmp(left->arch, right->arch);
    return order != 0 ? order : strcmp(left->name, right->name);
}

/* Kernels that differ only in a lambda have one name, and pair up by its number. */
static int compare_kernels(const void *left, const void *right)
{
    const struct built_kernel *first = left;
    const struct built_kernel *second = right;
    const int order = compare_names(first, second);
    return order != 0 ? order : strverscmp(first->kernel.symbol, second->kernel.symbol);
}

static void judge(struct pair *pair)
{
    for (size_t i = 0; i < COMPARED_BUILDS; i++) {
        const struct kernel *own = pair->sides[i];
        const struct kernel *other = pair->sides[1 - i];
        if (own != NULL)
            pair->directives[i] = strvec_copy(&own->directives);
        /* PTX has no directive for it, and it shows only where it saves a copy. */
        if (own != NULL && other != NULL && own->parameters == PARAMETERS_IN_PLACE &&
            other->parameters == PARAMETERS_MAY_BE_COPIED)
            strvec_push(&pair->directives[i], "__grid_constant__");
    }
    if (pair->sides[0] == NULL || pair->sides[1] == NULL)
        pair->difference = "presence";
    else if (!text_equal(strvec_join(&pair->directives[0], " "),
                         strvec_join(&pair->directives[1], " ")))
        pair->difference = "directives";
}

struct pairs pairs_match(struct build builds[COMPARED_BUILDS])
{
    struct pairs pairs = {0};
    size_t next[COMPARED_BUILDS] = {0};
    for (size_t i = 0; i < COMPARED_BUILDS; i++)
        if (builds[i].count > 0)
            qsort(builds[i].items, builds[i].count, sizeof *builds[i].items, compare_kernels);
    while (next[0] < builds[0].count || next[1] < builds[1].count) {
        const int order = next[0] == builds[0].count ? 1
                          : next[1] == builds[1].count
                              ? -1
                              : compare_names(&builds[0].items[next[0]], &builds[1].items[next[1]]);
        struct pair pair = {0};
        for (size_t i = 0; i < COMPARED_BUILDS; i++) {
            if (i == 0 ? order > 0 : order < 0)
                continue;
            pair.any = &builds[i].items[next[i]++];
            pair.sides[i] = &pair.any->kernel;
        }
        judge(&pair);
        pairs.differences += pair.difference != NULL;
        LIST_APPEND(&pairs, pair);
    }
    return pairs;
}
