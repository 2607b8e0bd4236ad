/* Command lines in the style of gcc's, which clang and nvc++ share. */
#ifndef CUDACC_TOOLCHAINS_ARGS_GNU_STYLE_H
#define CUDACC_TOOLCHAINS_ARGS_GNU_STYLE_H

#include "toolchains/intent.h"
#include "toolchains/request.h"

/* Splits at white space, which quotes and backslashes protect. */
struct strvec gnu_split_words(const char *text);
/* Sorts words into options and inputs. The row with the longest matching name wins. */
void gnu_read_words(const struct option_table *table, const struct strvec *words,
                    struct argument_list *arguments);
/* Fills request->arguments from request->args and the @files among them. */
void gnu_read_arguments(struct request *request);
/* States every argument; an input's language comes from -x or its suffix. */
void gnu_describe(const struct request *request, struct intent *intent);
/* Fills in the route, files and key of a request that has been described. */
void gnu_complete(struct request *request, const struct intent *intent);
/* The arguments as typed, with their paths relocated. */
struct strvec gnu_relocated_words(const struct request *request);

#endif
