/* Preprocessing only the part of a source after its includes. All that gcc carries from the one
 * part to the other is the macros, which a short header can define again. */
#ifndef CUDACC_TOOLCHAINS_MACROS_H
#define CUDACC_TOOLCHAINS_MACROS_H

#include "plan/step.h"

/* The size of the source up to the end of its last #include. */
size_t macros_includes_size(const struct buffer *source);

/* gcc's output up to where it last returns from a header to the source. */
struct macros_prefix {
    size_t size;
    unsigned long next_line; /* of the source */
};

bool macros_find_prefix(const struct buffer *output, struct macros_prefix *prefix);
/* Starts the header with the names that a file forbids, which gcc does not list. */
bool macros_add_poison(const char *path, struct buffer *header);
/* Appends the header, from what gcc writes for the source with -dD and with -dM. */
bool macros_write_header(const struct buffer *listing, const struct buffer *final,
                         struct buffer *header);

bool macros_suit(const struct step *step);
/* The source from `next_line` on, as a file of its own. False if it needs more than macros. */
bool macros_write_rest(const struct buffer *source, const char *name, unsigned long next_line,
                       struct buffer *rest);
struct strvec macros_command(const struct step *step, const char *header, const char *rest);
/* Appends what that command wrote for the rest. False if that proves to need more than macros. */
bool macros_append_rest(struct buffer *output, const struct buffer *written,
                        unsigned long next_line);

#endif
