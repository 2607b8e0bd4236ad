/* An nvc++ command line in neutral terms. */
#include "toolchains/nvhpc/nvhpc.h"

#include "toolchains/args/gnu_style.h"

/* It optimises a little unless told otherwise, and its device code is relocatable. */
#define DEFAULTS                                                                                   \
    "goal=link host-opt=1 device-opt=1 rdc=true prec-sqrt=true extended-lambda=true "              \
    "relaxed-constexpr=true runtime=static device-link=true"

static struct argument_list with_gpu_lists_split(const struct argument_list *typed)
{
    struct argument_list list = {0};
    for (const struct argument *each = typed->items; each != END_OF(typed->items, typed->count);
         each++) {
        const char *items = text_after(each->words.items[0], "-gpu=");
        if (items == NULL) {
            *arguments_add(&list) = *each;
            continue;
        }
        struct strvec words = strvec_split(items, ",");
        for (size_t i = 0; i < words.count; i++)
            words.items[i] = text_format("-gpu=%s", words.items[i]);
        gnu_read_words(&nvhpc_options, &words, &list);
    }
    return list;
}

static void state_targets(struct intent *intent)
{
    size_t count = intent->count;
    for (size_t i = 0; i < count; i++) {
        struct term term = intent->terms[i];
        if (text_equal(term.name, "arch")) {
            targets_state(intent, term.value, term.value, term.origin);
            targets_state(intent, term.value, "ptx", term.origin);
        }
    }
    intent_remove(intent, "arch");
    if (intent_find(intent, "target") == NULL &&
        (intent_find(intent, "cuda-source") != NULL || intent_find(intent, "cuda") != NULL ||
         intent_find(intent, "openmp-offload") != NULL))
        intent_state(intent, "target+=native", NULL, NULL);
}

/* -g alone turns optimisation off and debugs both sides; with -O1 the device gets lines. */
static void state_debugging(struct intent *intent)
{
    const struct term *debug = intent_find(intent, "full-debug");
    if (debug == NULL)
        return;
    const char *origin = debug->origin;
    intent_remove(intent, "full-debug");
    intent_state(intent, "host-opt?=0 device-opt?=0", NULL, origin);
    intent_state(intent,
                 intent_is(intent, "host-opt", "0") ? "device-debug?=true" : "line-info?=true",
                 NULL, origin);
}

void nvhpc_describe(const struct request *request, struct intent *intent)
{
    struct request split = *request;
    split.arguments = with_gpu_lists_split(&request->arguments);
    intent_state(intent, DEFAULTS, NULL, NULL);
    gnu_describe(&split, intent);

    bool is_cuda = intent_find(intent, "cuda") != NULL;
    for (struct term *term = intent->terms; term != END_OF(intent->terms, intent->count); term++)
        if (text_equal(term->name, "cxx-source") || text_equal(term->name, "c-source"))
            term->name = is_cuda ? "cuda-source" : "cxx-source";
    state_targets(intent);
    state_debugging(intent);
    intent_remove(intent, "cuda");
    if (intent_is(intent, "rdc", "false") || intent_find(intent, "target") == NULL)
        intent_state(intent, "device-link=false", NULL, NULL);
    if (intent_is(intent, "host-opt", "0"))
        intent_state(intent, "fmad?=false", NULL, intent_find(intent, "host-opt")->origin);
}

/* One pass serves host and device. */
bool nvhpc_preprocessed_form(const struct failed_compile *failure, enum source_side side,
                             struct preprocessed_form *form)
{
    form->suffix = text_ends(failure->source, ".cu") ? ".cu" : ".cpp";
    form->preprocess = STRVEC("-E");
    form->compile = STRVEC("-c");
    return side == SIDE_HOST;
}
