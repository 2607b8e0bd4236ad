/* The commands by which clang does what another dialect asks. They follow nvcc's steps, since one
 * clang command can neither give the two sides their own flags nor embed PTX without a cubin. */
#include "toolchains/clang/clang.h"

#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

#define NEWEST_TESTED_PTX "9.2"

/* One source on its way through the steps. */
struct unit {
    const char *source;
    const char *stem;        /* of its temporary files */
    const char *destination; /* NULL when the object goes on to a link */
};

void clang_check(struct intent *intent)
{
    const struct term *offload = intent_find(intent, "openmp-offload");
    if (offload != NULL && intent_find(intent, "cuda-source") != NULL)
        intent_refuse(intent, offload->origin, "clang cannot mix it with CUDA in one command");

    const struct term *host = intent_find(intent, "host-compiler");
    if (host != NULL &&
        file_find_program(translation_host_compiler(intent), getenv("PATH")) == NULL)
        intent_refuse(intent, host->origin, "there is no such program");

    struct strvec device_goals = STRVEC("ptx", "cubin", "fatbin");
    for (const struct term *term = intent->terms; term != END_OF(intent->terms, intent->count);
         term++)
        if (strvec_contains(&device_goals, intent_value(intent, "goal")) && term_is_source(term) &&
            !text_equal(term->name, "cuda-source"))
            intent_refuse(intent, term->value, "only a CUDA source has device code");
}

static bool has_goal(const struct clang_build *build, const char *goal)
{
    return intent_is(&build->intent, "goal", goal);
}

/* A preview leaves the edits out, so that a shell can run it. */
static bool is_preview(const struct clang_build *build)
{
    return build->plan->ask == NULL;
}

/* Ends the command with its output, which is temporary unless there is a destination. */
static const char *add_output(const struct clang_build *build, struct step *step, const char *flag,
                              const char *temporary, const char *destination)
{
    const char *path = temporary;
    if (destination != NULL)
        path = translation_output(build->plan, step, destination);
    else
        step_add_output(step, temporary, NULL);
    STRVEC_PUSH(&step->argv, flag, path);
    return path;
}

static void add_dependency_flags(const struct clang_build *build, struct step *step)
{
    const struct intent *intent = &build->intent;
    bool alone = has_goal(build, "dependencies");
    bool all = intent_is(intent, "deps", "all");
    if (intent_find(intent, "deps") == NULL)
        return;
    const char *target = intent_value(intent, "deps-target");
    const char *file = intent_value(intent, "deps-file");
    if (target == NULL)
        target = has_goal(build, "object") ? intent_output(intent, step->source)
                                           : path_with_suffix(path_base(step->source), ".o");
    if (file == NULL)
        file =
            alone ? intent_value(intent, "output") : intent_dependency_file(intent, step->source);

    /* clang's lists are merged later; the host compiler's is final. */
    if (file != NULL && !text_equal(step->tool, "clang"))
        file = translation_output(build->plan, step, file);
    STRVEC_PUSH(&step->argv, alone ? (all ? "-M" : "-MM") : (all ? "-MD" : "-MMD"), "-MT", target,
                "-MF", file == NULL ? "-" : file);
}

static struct step *add_cuda_pass(struct clang_build *build, const struct unit *unit, unsigned side,
                                  const char *arch)
{
    struct strvec flags = {0};
    clang_add_cuda_flags(build, side, arch, &flags);
    struct step *step = clang_add_step(
        build, side == IN_HOST ? STEP_HOST_COMPILE : STEP_DEVICE_COMPILE, build->backend->path);
    step->source = unit->source;
    step->arch = side == IN_HOST ? NULL : text_format("compute_%s", arch);
    step->uncached = build->in_place && side == IN_HOST;
    strvec_extend(&step->argv, &flags);
    /* Both sides must be given the same id; the planner replaces it with this call's. */
    if (intent_is(&build->intent, "rdc", "true"))
        strvec_push(&step->argv, text_format("-cuid=%s", unit->source));
    add_dependency_flags(build, step);
    strvec_push(&step->argv, unit->source);
    return step;
}

static const char *ptx_path(const struct unit *unit, const char *arch)
{
    return text_format("%s.compute_%s.ptx", unit->stem, arch);
}

static struct step *add_edit(struct clang_build *build, const struct unit *unit, const char *tool,
                             struct strvec parameters, struct strvec inputs)
{
    struct step *step = plan_insert(build->plan, build->plan->count, STEP_BUILTIN);
    step->tool = tool;
    step->argv = parameters;
    step->source = unit->source;
    step->inputs = inputs;
    return step;
}

static const char *add_edited_file(struct clang_build *build, struct step *edit, const char *path,
                                   const char *destination)
{
    return destination != NULL ? translation_output(build->plan, edit, destination)
                               : step_add_output(edit, path, NULL)->path;
}

/* Few sources need an edit of their IR, or have attributes whose values only that shows. So going
 * straight to PTX is a shortcut, which the edit of the PTX gives up when it meets one. */
static const char *render_ir(struct clang_build *build, const struct unit *unit, const char *arch)
{
    const char *path = path_with_suffix(ptx_path(unit, arch), ".ll");
    struct step *step = add_cuda_pass(build, unit, IN_DEVICE, arch);
    STRVEC_PUSH(&step->argv, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang",
                "-emit-llvm-uselists");
    const char *made = add_output(build, step, "-o", text_format("%s.0", path), NULL);
    step = add_edit(build, unit, "align the arrays in the IR", (struct strvec){0}, STRVEC(made));
    return add_edited_file(build, step, path, NULL);
}

/* Inline PTX may use all that the toolkit has. A later toolkit's version is only a guess, which an
 * architecture that clang knows can do without. */
static const char *least_ptx_version(const struct clang_build *build, bool is_known)
{
    return is_known && strverscmp(build->info.ptx_version, NEWEST_TESTED_PTX) > 0
               ? NEWEST_TESTED_PTX
               : build->info.ptx_version;
}

static void render_ptx(struct clang_build *build, const struct unit *unit, const char *arch)
{
    const char *destination = has_goal(build, "ptx") ? unit->destination : NULL;
    const char *path = ptx_path(unit, arch);
    const char *ir =
        build->plan->shortcuts || is_preview(build) ? NULL : render_ir(build, unit, arch);
    struct step *step = add_cuda_pass(build, unit, IN_DEVICE, arch);
    strvec_push(&step->argv, "-S");
    step->inputs = STRVEC(ir);
    const bool is_known = text_equal(clang_known_arch(build, arch), arch);
    if (is_known && is_preview(build)) {
        build->plan->lacks_edits = true;
        (void)add_output(build, step, "-o", path, destination);
        return;
    }
    const char *made = add_output(build, step, "-o", text_format("%s.0", path), NULL);
    step = add_edit(build, unit,
                    is_known ? "mend the PTX" : text_format("mark the PTX as for sm_%s", arch),
                    STRVEC(arch, least_ptx_version(build, is_known)), STRVEC(made, ir));
    (void)add_edited_file(build, step, path, destination);
}

static const char *render_cubin(struct clang_build *build, const struct unit *unit,
                                const struct target *target)
{
    struct step *step = clang_add_step(build, STEP_DEVICE_ASSEMBLE,
                                       toolkit_program(build->backend->toolkit, "ptxas"));
    step->source = unit->source;
    step->arch = text_format("sm_%s", target->code);
    STRVEC_PUSH(&step->argv, text_format("-arch=%s", step->arch), "-m64");
    clang_spell(build, IN_ASSEMBLER, &step->argv);
    strvec_push(&step->argv, ptx_path(unit, target->arch));
    strvec_push(&step->inputs, ptx_path(unit, target->arch));
    return add_output(
        build, step, "-o",
        text_format("%s.compute_%s.sm_%s.cubin", unit->stem, target->arch, target->code),
        has_goal(build, "cubin") ? unit->destination : NULL);
}

/* Returns the fatbin, or NULL when the goal comes before it. */
static const char *render_device_side(struct clang_build *build, const struct unit *unit)
{
    struct strvec archs = targets_archs(&build->targets);
    for (size_t i = 0; i < archs.count; i++)
        render_ptx(build, unit, archs.items[i]);
    if (has_goal(build, "ptx"))
        return NULL;

    struct strvec files = {0};
    struct strvec images = {0};
    for (size_t i = 0; i < build->targets.count; i++) {
        const struct target *target = &build->targets.items[i];
        bool is_ptx = target->code == NULL;
        strvec_push(&files,
                    is_ptx ? ptx_path(unit, target->arch) : render_cubin(build, unit, target));
        strvec_push(&images, text_format("--image3=kind=%s,sm=%s,file=%s", is_ptx ? "ptx" : "elf",
                                         is_ptx ? target->arch : target->code, files.items[i]));
    }
    if (has_goal(build, "cubin"))
        return NULL;

    struct step *step =
        clang_add_step(build, STEP_FATBIN, toolkit_program(build->backend->toolkit, "fatbinary"));
    step->source = unit->source;
    step->inputs = files;
    strvec_push(&step->argv, "-64");
    clang_spell(build, IN_FATBIN, &step->argv);
    strvec_extend(&step->argv, &images);
    return add_output(build, step, "--create", text_format("%s.fatbin", unit->stem),
                      has_goal(build, "fatbin") ? unit->destination : NULL);
}

static void render_preprocessing(struct clang_build *build, struct step *step)
{
    strvec_push(&step->argv, "-E");
    step->kind = STEP_PREPROCESS;
    /* clang would rename its output over that link. */
    const char *output = intent_value(&build->intent, "output");
    if (output != NULL && !text_equal(output, "/dev/stdout"))
        (void)add_output(build, step, "-o", NULL, output);
}

/* Returns the object, if the goal takes the source that far. */
static const char *render_cuda_source(struct clang_build *build, const struct unit *unit)
{
    struct strvec archs = targets_archs(&build->targets);
    const char *newest = archs.items[archs.count - 1];
    if (has_goal(build, "preprocess")) {
        render_preprocessing(build, add_cuda_pass(build, unit, IN_DEVICE, newest));
        return NULL;
    }
    if (has_goal(build, "dependencies")) {
        for (size_t i = 0; i < archs.count; i++)
            add_cuda_pass(build, unit, IN_DEVICE, archs.items[i])->kind = STEP_PREPROCESS;
        add_cuda_pass(build, unit, IN_HOST, newest)->kind = STEP_PREPROCESS;
        return NULL;
    }

    const char *fatbin = render_device_side(build, unit);
    if (fatbin == NULL || has_goal(build, "fatbin"))
        return NULL;
    struct step *step = add_cuda_pass(build, unit, IN_HOST, newest);
    STRVEC_PUSH(&step->argv, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", fatbin, "-c");
    strvec_push(&step->inputs, fatbin);

    const char *object = text_format("%s.o", unit->stem);
    if (is_preview(build))
        return add_output(build, step, "-o", object, unit->destination);
    const char *made = build->in_place
                           ? add_output(build, step, "-o", object, unit->destination)
                           : add_output(build, step, "-o", text_format("%s.0", object), NULL);
    step = add_edit(build, unit, "mend names in the object",
                    STRVEC(text_format("%s %s", build->plan->call_id, unit->source)), STRVEC(made));
    if (!build->in_place)
        return add_edited_file(build, step, object, unit->destination);
    return step_add_output(step, made, NULL)->path;
}

static const char *render_plain_source(struct clang_build *build, const struct unit *unit,
                                       bool is_c)
{
    bool offloads = intent_find(&build->intent, "openmp-offload") != NULL;
    struct step *step = clang_add_step(build, offloads ? STEP_WHOLE : STEP_HOST_COMPILE,
                                       offloads ? build->backend->path : build->host_compiler);
    if (offloads)
        step->tool = path_base(build->backend->path);
    step->source = unit->source;
    step->reads_source = true;
    step->uncached = build->in_place;
    clang_add_plain_flags(build, is_c, &step->argv);
    clang_add_offload_flags(build, &step->argv);
    add_dependency_flags(build, step);
    strvec_push(&step->argv, unit->source);
    if (has_goal(build, "preprocess"))
        render_preprocessing(build, step);
    if (has_goal(build, "preprocess") || has_goal(build, "dependencies"))
        return NULL;
    strvec_push(&step->argv, "-c");
    return add_output(build, step, "-o", text_format("%s.o", unit->stem), unit->destination);
}

/* Each source's term becomes that of its object. */
static void render_sources(struct clang_build *build, bool are_joined)
{
    struct strset stems = {0};
    for (size_t i = 0; i < build->intent.count; i++) {
        struct term *term = &build->intent.terms[i];
        if (!term_is_source(term))
            continue;
        /* A comma would end the name in fatbinary's arguments. */
        const char *stem =
            path_join(plan_folder(build->plan), text_replace(path_base(term->value), ",", "_"));
        struct unit unit = {.source = term->value, .stem = stem};
        for (unsigned number = 2; !strset_add(&stems, unit.stem); number++)
            unit.stem = text_format("%s.%u", stem, number);
        if (!are_joined)
            unit.destination = intent_output(&build->intent, unit.source);

        const char *object =
            text_equal(term->name, "cuda-source")
                ? render_cuda_source(build, &unit)
                : render_plain_source(build, &unit, text_equal(term->name, "c-source"));
        if (are_joined)
            *term = (struct term){"object", object, term->origin};
    }
}

void clang_render(const struct backend *backend, struct plan *plan)
{
    struct clang_build build = {
        .backend = backend,
        .plan = plan,
        .intent = translation_relocated_intent(backend, plan),
        .info = toolkit_info(backend->toolkit, backend->cache_dir),
        .version = clang_major_version(backend),
        .host_compiler = translation_host_compiler(backend->intent),
    };
    if (build.host_compiler == NULL)
        build.host_compiler = backend->path;
    /* Line tables would take the place of the full debugging information. */
    if (intent_is(&build.intent, "device-debug", "true"))
        intent_remove(&build.intent, "line-info");
    if (intent_find(&build.intent, "cuda-source") != NULL)
        clang_add_host_library(&build, &build.host_library);
    build.targets = targets_resolve(&build.intent, backend->toolkit, &build.info, &plan->preamble);
    struct strvec host_flags = intent_values(&build.intent, "host-flag");
    for (size_t i = 0; i < host_flags.count; i++)
        build.in_place |= host_flag_has_side_files(host_flags.items[i]);

    bool links = has_goal(&build, "link");
    bool device_links = has_goal(&build, "device-link");
    render_sources(&build, links || device_links || has_goal(&build, "archive"));
    if (links)
        clang_render_link(&build);
    else if (device_links)
        (void)clang_render_device_link(&build, intent_output(&build.intent, NULL));
    else if (has_goal(&build, "archive"))
        clang_render_archive(&build);
}
