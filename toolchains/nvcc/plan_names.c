/* nvcc names an intermediate file tmpxft_PID_00000000-N_NAME, and the name reaches the object. Here
 * it is just NAME, as under --keep, with the architecture always in it, so that a build for one
 * architecture has the same steps as a build for many. */
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

#include <stdlib.h>
#include <string.h>

#define TEMPORARY_MARK "tmpxft_"
#define TILE_CUBIN ".tile.cubin"

static const char *const per_architecture_suffixes[] = {
    ".cpp1.ii", ".cudafe1.stub.c", ".cudafe1.c", ".cudafe1.gpu", ".ptx", ".ltoir", ".tilebc", NULL};

struct renaming {
    const char *old_folder; /* with its slash */
    const char *prefix;     /* up to N */
    struct strvec old_names;
    struct strvec new_names;
    struct strset taken;
    bool adds_architectures;
};

static const char *without_prefix(const struct renaming *renaming, const char *name)
{
    name += strlen(renaming->prefix);
    name += strspn(name, "0123456789");
    return name + (*name == '_');
}

static const char *renamed(const struct renaming *renaming, const char *folder, const char *word)
{
    const char *name = strstr(word, renaming->prefix);
    if (name == NULL)
        return word;
    const char *tail = without_prefix(renaming, name);
    size_t longest = 0;
    for (size_t i = 0; i < renaming->old_names.count; i++) {
        const char *old = renaming->old_names.items[i];
        if (strlen(old) > longest && text_starts(name, old)) {
            longest = strlen(old);
            tail = text_format("%s%s", renaming->new_names.items[i], name + longest);
        }
    }
    const char *head = text_slice(word, (size_t)(name - word));
    return text_format("%s%s", text_replace(head, renaming->old_folder, text_format("%s/", folder)),
                       tail);
}

static const char *with_architecture(const char *name, const char *arch)
{
    for (const char *const *suffix = per_architecture_suffixes; *suffix != NULL; suffix++) {
        const char *full_suffix = text_format(".%s%s", arch, *suffix);
        if (text_ends(name, *suffix) && !text_ends(name, full_suffix))
            return text_format("%.*s%s", (int)(strlen(name) - strlen(*suffix)), name, full_suffix);
    }
    return name;
}

static const char *stable_name(const struct renaming *renaming, const struct step *step,
                               const char *old_name)
{
    const char *name = without_prefix(renaming, old_name);
    if (!renaming->adds_architectures || step->arch == NULL || step->kind == STEP_DEVICE_LINK)
        return name;
    if (step->kind != STEP_DEVICE_ASSEMBLE)
        return with_architecture(name, step->arch);
    if (step->inputs.count != 1)
        return name;
    const char *suffix = text_ends(name, TILE_CUBIN) && text_ends(step->inputs.items[0], ".tilebc")
                             ? TILE_CUBIN
                             : path_suffix(name);
    return path_with_suffix(path_base(renamed(renaming, "", step->inputs.items[0])),
                            text_format(".%s%s", step->arch, suffix));
}

static void choose_name(struct renaming *renaming, const struct plan *plan, const struct step *step,
                        const char *path)
{
    const struct step *last = &plan->steps[plan->count - 1];
    const char *old_name = path_base(path);
    const char *name = stable_name(renaming, step, old_name);
    /* A member of a library replaces any of the same name, so it keeps its unique one. */
    if (last->kind == STEP_LINK && last->output_count == 0 && strvec_contains(&last->inputs, path))
        name = old_name;
    const char *unique = name;
    for (unsigned copy = 2; !strset_add(&renaming->taken, unique); copy++)
        unique = text_format("%u_%s", copy, name);
    strvec_push(&renaming->old_names, old_name);
    strvec_push(&renaming->new_names, unique);
}

static bool is_temporary(const struct request *request, const char *path)
{
    return text_starts(path_base(path), TEMPORARY_MARK) && strchr(path_base(path), '-') != NULL &&
           !strvec_contains(&request->outputs, path);
}

static void rename_words(const struct renaming *renaming, const char *folder, struct strvec *words)
{
    for (size_t i = 0; i < words->count; i++)
        words->items[i] = renamed(renaming, folder, words->items[i]);
}

static void rename_step(const struct renaming *renaming, const char *folder, struct step *step)
{
    const char *temporaries = getenv("TMPDIR");
    rename_words(renaming, folder, &step->argv);
    rename_words(renaming, folder, &step->inputs);
    for (size_t i = 0; i < step->output_count; i++) {
        struct step_output *output = &step->outputs[i];
        const char *path = renamed(renaming, folder, output->path);
        if (path != output->path)
            output->alias =
                path_join(temporaries == NULL ? "/tmp" : temporaries, path_base(output->path));
        output->path = path;
    }
}

static void rename_temporaries(const struct request *request, struct plan *plan)
{
    /* Under -G the names are in the cubin, which is to be the one that --keep gives. */
    struct renaming renaming = {.adds_architectures =
                                    arguments_last(&request->arguments, "--device-debug") == NULL};
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
        for (size_t i = 0; i < step->output_count; i++) {
            const char *path = step->outputs[i].path;
            if (!is_temporary(request, path) ||
                strvec_contains(&renaming.old_names, path_base(path)))
                continue;
            renaming.old_folder = text_format("%s/", path_folder(path));
            renaming.prefix = text_slice(path_base(path), strcspn(path_base(path), "-") + 1);
            choose_name(&renaming, plan, step, path);
        }
    }
    for (size_t i = 0; renaming.prefix != NULL && i < plan->count; i++)
        rename_step(&renaming, plan_folder(plan), &plan->steps[i]);
}

/* In the last word that names it. */
static bool redirect(struct strvec *words, const char *destination, const char *path)
{
    for (size_t i = words->count; i-- > 0;) {
        const char *word = words->items[i];
        if (text_equal(word, destination) ||
            text_equal(text_after(word, "--create="), destination)) {
            words->items[i] =
                text_format("%.*s%s", (int)(strlen(word) - strlen(destination)), word, path);
            return true;
        }
    }
    return false;
}

static bool stage(struct plan *plan, size_t index, size_t output_index)
{
    struct step *step = &plan->steps[index];
    const char *destination = step->outputs[output_index].path;
    if (plan_producer(plan, plan->count, destination) != index)
        return false;
    const char *path = plan_stage_output(plan, step, destination);
    step->outputs[output_index] = step->outputs[--step->output_count];
    /* ptxas may check the PTX that was asked for. */
    for (struct step *later = step + 1; later < plan->steps + plan->count; later++)
        if (redirect(&later->inputs, destination, path) &&
            !redirect(&later->argv, destination, path))
            return false;
    return step->kind == STEP_BUILTIN || redirect(&step->argv, destination, path);
}

static bool writes_its_own_name(const struct step *step)
{
    static const char *const side_files[] = {"*-Map*", "*-print-map*", "*dependency-file*", NULL};
    return step->kind == STEP_LINK && step_has_argument(step, side_files);
}

bool nvcc_plan_name_files(const struct request *request, struct plan *plan)
{
    const bool keeps = arguments_last(&request->arguments, "--keep") != NULL ||
                       arguments_last(&request->arguments, "--save-temps") != NULL;
    rename_temporaries(request, plan);
    for (size_t i = 0; i < plan->count; i++) {
        for (size_t j = 0; j < plan->steps[i].output_count; j++) {
            struct step_output *output = &plan->steps[i].outputs[j];
            if (path_is_within(output->path, plan_folder(plan)))
                continue;
            /* Kept files name one another, so they are written in place. */
            if (keeps)
                output->discarded = output->names_folder = false;
            else if (!writes_its_own_name(&plan->steps[i]) && !stage(plan, i, j))
                return false;
        }
    }
    return true;
}
