#include "support/suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_WORD 63

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *left, const char *right)
{
    const size_t rows = strlen(left);
    const size_t columns = strlen(right);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = cost[i - 1][j - 1] + (same_letter(left[i - 1], right[j - 1]) ? 0 : 1);
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(left[i - 1], right[j - 2]) &&
                same_letter(left[i - 2], right[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

const char *suggest_nearest(const char *word, const struct strvec *candidates, size_t limit)
{
    const char *nearest = NULL;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < candidates->count; i++) {
        const size_t distance = edit_distance(word, candidates->items[i]);
        if (distance <= limit && distance < best) {
            nearest = candidates->items[i];
            best = distance;
        }
    }
    return nearest;
}

/* "dir" for "cache_dir", and "step_timeout" for "timeout". */
static const char *overlapping(const char *word, const struct strvec *candidates)
{
    for (size_t i = 0; strlen(word) > 2 && i < candidates->count; i++)
        if (strcasestr(word, candidates->items[i]) != NULL ||
            strcasestr(candidates->items[i], word) != NULL)
            return candidates->items[i];
    return NULL;
}

const char *suggest_clause(const char *word, const struct strvec *candidates)
{
    const char *overlap = overlapping(word, candidates);
    const size_t limit = overlap == NULL ? MAX(2, strlen(word) / 2) : 2;
    const char *nearest = suggest_nearest(word, candidates, limit);
    nearest = nearest == NULL ? overlap : nearest;
    return nearest == NULL ? "" : text_format("; did you mean '%s'?", nearest);
}
