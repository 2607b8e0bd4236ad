/* A clang command line in neutral terms. */
#include "toolchains/clang/clang.h"

#include "support/path.h"
#include "toolchains/args/gnu_style.h"

#include <sys/utsname.h>

/* clang's sqrtf is libdevice's approximate one, and its lambdas and constexpr functions are at home
 * on both sides. */
#define DEFAULTS                                                                                   \
    "goal=link device-opt=0 prec-sqrt=false extended-lambda=true relaxed-constexpr=true "          \
    "device-link=false"

/* Whether the last of the two terms to name the architecture, or all, is `on`. */
static bool is_turned_on(const struct intent *intent, const char *on, const char *off,
                         const char *arch)
{
    bool result = true;
    for (const struct term *term = intent->terms; term != END_OF(intent->terms, intent->count);
         term++)
        if ((text_equal(term->name, on) || text_equal(term->name, off)) &&
            (text_equal(term->value, arch) || text_equal(term->value, "all")))
            result = text_equal(term->name, on);
    return result;
}

static void state_targets(struct intent *intent)
{
    struct strset seen = {0};
    size_t count = intent->count;
    for (size_t i = 0; i < count; i++) {
        struct term term = intent->terms[i];
        if (!text_equal(term.name, "arch") || !strset_add(&seen, term.value) ||
            !is_turned_on(intent, "arch", "no-arch", term.value))
            continue;
        if (text_equal(term.value, "native")) {
            intent_state(intent, "target+=native", NULL, term.origin);
            continue;
        }
        const char *number = text_after(term.value, "sm_");
        targets_state(intent, number, number, term.origin);
        /* Up to release 19 clang embeds it, and a build may count on that. */
        if (is_turned_on(intent, "with-ptx", "no-ptx", term.value))
            targets_state(intent, number, "ptx", term.origin);
    }
    struct strvec spent = STRVEC("arch", "no-arch", "with-ptx", "no-ptx");
    for (size_t i = 0; i < spent.count; i++)
        intent_remove(intent, spent.items[i]);
}

static void state_device_only_goal(struct intent *intent)
{
    const char *origin = intent_find(intent, "side")->origin;
    if (intent_is(intent, "goal", "assembly"))
        intent_state(intent, "goal=ptx", NULL, origin);
    else if (intent_is(intent, "goal", "object") || intent_is(intent, "goal", "link"))
        intent_state(intent, "goal=cubin", NULL, origin);
}

/* The other compilers are told of another machine only by being given its gcc. */
static void check_triple(struct intent *intent)
{
    const struct term *triple = intent_find(intent, "triple");
    struct utsname machine;
    if (triple != NULL &&
        (uname(&machine) != 0 ||
         !text_matches_any(triple->value, TEXTS(text_format("%s-*linux", machine.machine),
                                                text_format("%s-*linux-gnu", machine.machine)))))
        intent_refuse(intent, triple->origin,
                      "it is not this machine, and the others cross-compile with another gcc");
}

/* The others can only map a prefix. */
static void state_debug_folder(struct intent *intent)
{
    const struct term *folder = intent_find(intent, "debug-folder");
    if (folder != NULL)
        intent_state(intent, "debug-folder=%",
                     text_format("%s=%s", path_spelled_cwd(), folder->value), folder->origin);
}

bool clang_offloads_openmp(const struct intent *intent)
{
    const struct strvec host_flags = intent_values(intent, "host-flag");
    return intent_find(intent, "openmp-offload") != NULL ||
           (intent_find(intent, "arch") != NULL && intent_find(intent, "cuda-source") == NULL &&
            strvec_contains(&host_flags, "-fopenmp"));
}

void clang_describe(const struct request *request, struct intent *intent)
{
    intent_state(intent, DEFAULTS, NULL, NULL);
    gnu_describe(request, intent);
    if (clang_offloads_openmp(intent) && intent_find(intent, "arch") != NULL)
        intent_state(intent, "openmp-offload?=true", NULL,
                     text_format("-fopenmp %s", intent_find(intent, "arch")->origin));
    state_targets(intent);
    check_triple(intent);
    state_debug_folder(intent);
    if (intent_is(intent, "side", "device"))
        state_device_only_goal(intent);
    if (request->sources.count == 1 &&
        text_equal(path_base(request->sources.items[0]), "CMakeCUDACompilerId.cu"))
        intent_state(intent, "pre-include+=%", path_installed_config("cudacc/identify_as_clang.h"),
                     NULL);
    if (intent_find(intent, "deps") != NULL && !intent_is(intent, "goal", "dependencies") &&
        request->sources.count == 1) {
        const char *source = request->sources.items[0];
        intent_state(intent, "deps-file?=%", intent_dependency_file(intent, source), NULL);
    }
}
