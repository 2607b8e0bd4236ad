/* The neutral request: what a command line asks for, as terms that belong to no compiler. A
 * dialect's option table says which terms each option stands for, and a backend's rendering table
 * says how it spells each term. Defaults are terms too. */
#ifndef CUDACC_TOOLCHAINS_INTENT_H
#define CUDACC_TOOLCHAINS_INTENT_H

#include "support/text.h"
#include "toolchains/options.h"

struct term {
    const char *name;
    const char *value;
    const char *origin; /* the option as typed; NULL for a default of the dialect */
};

struct intent {
    struct term *terms; /* in the order of the command line */
    size_t count;
    size_t capacity;
    struct strvec notes; /* a line for each option that was ignored, with the reason */
    const char *refused; /* the first option that means nothing outside its dialect, or NULL */
    const char *why;
};

/* Adds each of the space-separated `phrases`, in which % stands for `value`:
 *     name=value    replaces the term of that name
 *     name?=value   replaces only a default
 *     name+=value   is added to those of that name */
void intent_state(struct intent *intent, const char *phrases, const char *value,
                  const char *origin);
/* States what the argument's row says, or notes it as ignored or refused. */
void intent_state_argument(struct intent *intent, const struct argument *argument);
void intent_refuse(struct intent *intent, const char *origin, const char *why);
void intent_remove(struct intent *intent, const char *name);

/* The last term of that name, or NULL. */
const struct term *intent_find(const struct intent *intent, const char *name);
const char *intent_value(const struct intent *intent, const char *name);
bool intent_is(const struct intent *intent, const char *name, const char *value);
struct strvec intent_values(const struct intent *intent, const char *name);
/* Whether it is a "cuda-source", a "cxx-source" or the like. */
bool term_is_source(const struct term *term);
size_t intent_source_count(const struct intent *intent);

/* Lets a "stop" term (-E, -M, --version) override the "goal", in whichever order they came. */
void intent_settle_goal(struct intent *intent);
/* Whether the code is for this machine's GPU or processor, which no key describes. */
bool intent_names_this_machine(const struct intent *intent);

/* The file that the goal makes of `source`, which is NULL for a goal that joins all inputs. */
const char *intent_output(const struct intent *intent, const char *source);
const char *intent_dependency_file(const struct intent *intent, const char *source);

/* Which of a backend's commands a spelling belongs to. */
enum place {
    IN_DEVICE = 1 << 0, /* the device side of a CUDA source */
    IN_HOST = 1 << 1,   /* its host side */
    IN_PLAIN = 1 << 2,  /* a C or C++ source */
    IN_ASSEMBLER = 1 << 3,
    IN_FATBIN = 1 << 4,
    IN_DEVICE_LINK = 1 << 5,
    IN_LINK = 1 << 6,
    IN_ARCHIVE = 1 << 7,
    IN_CUDA = IN_DEVICE | IN_HOST,
    IN_COMPILE = IN_CUDA | IN_PLAIN,
    IN_ANY = (1 << 8) - 1,
    BY_CODE = 1 << 8, /* the renderer deals with it; the words are for the manual */
};

enum fidelity {
    EXACT,
    APPROXIMATE,
    REFUSED,
};

/* One way in which a backend carries out a term. Of the rows that match a term, those with the
 * longest pattern apply. A term that matches no row is refused. */
struct rendering {
    const char *pattern; /* "name", "name=value" or "name=prefix*" */
    const char *words;   /* space-separated; % is the value */
    const char *why;     /* unless EXACT */
    enum fidelity fidelity;
    unsigned places;
    unsigned since; /* the first major version of the compiler that takes the words */
};

/* Rows. Those with one pattern must be next to each other. */
#define SPELL(pattern, places, words)                                                              \
    {                                                                                              \
        pattern, words, NULL, EXACT, places, 0                                                     \
    }
#define SPELL_SINCE(version, pattern, places, words)                                               \
    {                                                                                              \
        pattern, words, NULL, EXACT, places, version                                               \
    }
#define NEARLY(pattern, places, words, why)                                                        \
    {                                                                                              \
        pattern, words, why, APPROXIMATE, places, 0                                                \
    }
#define IMPLIED(pattern)                                                                           \
    {                                                                                              \
        pattern, "", NULL, EXACT, 0, 0                                                             \
    }
#define REFUSE(pattern, why)                                                                       \
    {                                                                                              \
        pattern, "", why, REFUSED, 0, 0                                                            \
    }

#define TRIPLE_WORDS "nothing needed for this machine's own, and any other is **refused**"

struct rendering_table {
    const struct rendering *rows;
    size_t count;
    /* Protects a value from the compiler's own splitting of `word`; NULL when it does none. */
    const char *(*escape)(const char *word, const char *value);
};

/* The first row after `previous` (NULL to start) that applies to the term, or NULL. */
const struct rendering *rendering_next(const struct rendering_table *table, const struct term *term,
                                       const struct rendering *previous);
/* Appends the words of one term, or of every term, for one of the compiler's commands. */
void rendering_spell_term(const struct rendering_table *table, const struct term *term,
                          unsigned place, unsigned version, struct strvec *argv);
void rendering_spell(const struct rendering_table *table, const struct intent *intent,
                     unsigned place, unsigned version, struct strvec *argv);
/* Notes in the intent the first term that is refused. */
void rendering_check(const struct rendering_table *table, struct intent *intent);
/* A line for each term that is approximated. */
struct strvec rendering_approximations(const struct rendering_table *table,
                                       const struct intent *intent);

#endif
