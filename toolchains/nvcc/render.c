/* The nvcc command for a request in another dialect. */
#include "support/path.h"
#include "toolchains/nvcc/nvcc.h"
#include "toolchains/translation.h"

#include <string.h>

/* nvcc has one -x for all of its inputs. NULL when their suffixes say enough. */
static const char *language_needed(const struct term *term)
{
    struct strvec cxx_suffixes = STRVEC(".cc", ".cpp", ".cxx");
    const char *suffix = path_suffix(term->value);
    if (text_equal(term->name, "cuda-source"))
        return text_equal(suffix, ".cu") ? NULL : "cu";
    if (text_equal(term->name, "cxx-source"))
        return strvec_contains(&cxx_suffixes, suffix) ? NULL : "c++";
    return text_equal(term->name, "c-source") && !text_equal(suffix, ".c") ? "c" : NULL;
}

static const struct term *first_needing_language(const struct intent *intent)
{
    for (size_t i = 0; i < intent->count; i++)
        if (language_needed(&intent->terms[i]) != NULL)
            return &intent->terms[i];
    return NULL;
}

void nvcc_check(struct intent *intent)
{
    const struct term *odd = first_needing_language(intent);
    size_t inputs = intent_source_count(intent) + intent_values(intent, "object").count;
    if (odd != NULL && intent_values(intent, odd->name).count < inputs)
        intent_refuse(intent, odd->value,
                      "nvcc takes one language for all the inputs of a command; compile it alone");
}

static void add_targets(const struct intent *intent, struct strvec *argv)
{
    bool one_image = intent_is(intent, "goal", "ptx") || intent_is(intent, "goal", "cubin");
    struct strvec targets = intent_values(intent, "target");
    for (size_t i = 0; i < targets.count; i++) {
        struct strvec parts = strvec_split(targets.items[i], ":");
        const char *arch = parts.items[0];
        if (parts.count == 1)
            strvec_push(argv, text_format("-arch=%s", arch));
        else if (one_image)
            strvec_push_unique(argv,
                               text_format("-gencode=arch=compute_%s,code=sm_%s", arch, arch));
        else if (text_equal(parts.items[1], "ptx"))
            strvec_push(argv, text_format("-gencode=arch=compute_%s,code=compute_%s", arch, arch));
        else
            strvec_push(argv,
                        text_format("-gencode=arch=compute_%s,code=sm_%s", arch, parts.items[1]));
    }
}

/* nvcc would move libraries away from linker flags such as --whole-archive, and rejects names such
 * as libx.so.1; through -Xlinker they keep their places. */
static void add_link_input(const struct intent *intent, const struct term *term,
                           struct strvec *argv)
{
    struct strvec flags = intent_values(intent, "linker-flag");
    struct strvec modes = STRVEC("--whole-archive", "-Bstatic", "--as-needed", "--no-as-needed");
    bool order_matters = false;
    for (size_t i = 0; i < flags.count; i++)
        order_matters |= strvec_contains(&modes, flags.items[i]);

    bool is_library = text_equal(term->name, "library");
    const char *word = is_library ? text_format("-l%s", term->value) : term->value;
    bool is_known = is_library || text_ends(word, ".a") || text_ends(word, ".so");
    if ((text_ends(word, ".o") && !is_library) || (is_known && !order_matters))
        strvec_push(argv, word);
    else
        rendering_spell_term(&nvcc_renderings, &(struct term){"linker-flag", word, NULL}, IN_LINK,
                             0, argv);
}

static void add_dependency_flags(const struct intent *intent, struct strvec *argv)
{
    bool all = intent_is(intent, "deps", "all");
    if (intent_is(intent, "goal", "dependencies"))
        strvec_push(argv, all ? "-M" : "-MM");
    else if (intent_find(intent, "deps") != NULL)
        strvec_push(argv, all ? "-MD" : "-MMD");
}

static void add_fast_intrinsics(struct intent *intent, struct strvec *argv)
{
    /* They come only with --use_fast_math, whose other effects are then undone. */
    strvec_push(argv, "--use_fast_math");
    intent_state(intent, "ftz?=false", NULL, NULL);
    if (!intent_is(intent, "fast-math", "true"))
        strvec_push(argv, "--prec-div=true");
}

void nvcc_render(const struct backend *backend, struct plan *plan)
{
    /* nvcc's planner does the relocating. */
    struct intent intent = translation_relocated_intent(backend, &(struct plan){0});
    struct step *step = plan_insert(plan, plan->count, STEP_WHOLE);
    struct strvec *argv = &step->argv;
    step->tool = "nvcc";
    strvec_push(argv, backend->path);

    if (intent_is(&intent, "device-debug", "true"))
        intent_remove(&intent, "line-info");
    if (intent_is(&intent, "fast-intrinsics", "true"))
        add_fast_intrinsics(&intent, argv);
    if (first_needing_language(&intent) != NULL)
        strvec_push(argv, text_format("-x=%s", language_needed(first_needing_language(&intent))));
    add_targets(&intent, argv);
    add_dependency_flags(&intent, argv);

    bool links = intent_is(&intent, "goal", "link");
    for (const struct term *term = intent.terms; term != END_OF(intent.terms, intent.count);
         term++) {
        if (!text_equal(term->name, "object") && !text_equal(term->name, "library"))
            rendering_spell_term(&nvcc_renderings, term, links ? IN_LINK : IN_COMPILE, 0, argv);
        else if (links)
            add_link_input(&intent, term, argv);
    }
}
