#include "toolchains/checkup.h"

#include "support/file.h"
#include "support/path.h"
#include "toolchains/find/discovery.h"

#include <stdlib.h>
#include <string.h>

#define TRIAL_SOURCE "cudacc/trial.cu"
#define EXPERIMENT_SECONDS 20

struct strvec checkup_arguments(void)
{
    return STRVEC(path_installed_config(TRIAL_SOURCE), "-o", "kernel");
}

struct strvec checkup_arguments_like(const struct request *request, bool keeps_toolkit,
                                     const char *object)
{
    struct strvec args = STRVEC("-c", path_installed_config(TRIAL_SOURCE), "-o", object);
    for (size_t i = 0; i < request->arguments.count; i++) {
        const struct argument *argument = &request->arguments.items[i];
        const char *means = argument->option == NULL ? NULL : argument->option->means;
        if (text_equal(means, "std=%") || (argument_role(argument) == ROLE_INSTALLATION &&
                                           (keeps_toolkit || !text_equal(means, "toolkit=%"))))
            strvec_extend(&args, &argument->words);
    }
    return args;
}

struct strvec checkup_host_compilers(void)
{
    /* gcc comes first, since the rest of a build most likely uses its library. */
    static const char *const names[] = {"g++",     "g++-[0-9]*",     "*-conda-linux-gnu-g++",
                                        "clang++", "clang++-[0-9]*", NULL};
    struct strvec folders = path_list(getenv("PATH"));
    const struct strvec toolsets = path_glob("/opt/rh", "*toolset-[0-9]*/root/usr/bin");
    strvec_push(&folders, "/usr/bin");
    strvec_extend(&folders, &toolsets);
    struct strvec paths = {0};
    for (const char *const *name = names; *name != NULL; name++) {
        for (size_t i = 0; i < folders.count; i++) {
            const struct strvec found = path_glob(folders.items[i], *name);
            for (size_t j = 0; j < found.count; j++)
                discovery_add(&paths, found.items[j]);
        }
    }
    return paths;
}

struct strvec checkup_host_compiler_flags(const char *path)
{
    return STRVEC("-ccbin", path);
}

const char *checkup_way_to_toolkit(const struct backend_query *query, const struct backend *current,
                                   const struct intent *intent, const struct toolkit *toolkit)
{
    const struct toolchain *toolchain = current->toolchain;
    const struct backend other = {toolchain, .path = toolkit_program(toolkit, toolchain->program)};
    if (toolchain->is_part_of_toolkit && (query->is_launcher || backend_is_named(query)))
        return checkup_way_to_compiler(query, toolchain, &other);
    return intent_find(intent, "toolkit") != NULL
               ? text_format("pass --cuda-path=%s", text_shell_quote(toolkit->root))
               : text_format("set CUDACC_CUDA_PATH=%s", text_shell_quote(toolkit->root));
}

const char *checkup_way_to_compiler(const struct backend_query *query,
                                    const struct toolchain *dialect, const struct backend *other)
{
    const char *path = text_shell_quote(other->path);
    if (!query->is_launcher)
        return text_format("set CUDACC_BACKEND=%s", path);
    /* A compiler on the command line outranks the setting. */
    if (other->toolchain == dialect)
        return text_format("call %s in place of %s", path, query->compiler);
    return text_format("set CUDACC_BACKEND=%s and call cudacc in place of %s", path,
                       query->compiler);
}

static struct process_exit experiment(const struct strvec *argv, struct buffer *output)
{
    const struct process_options options = {.env = STRVEC("LC_ALL=C"),
                                            .timeout_seconds = EXPERIMENT_SECONDS};
    return process_run(argv, &options, output, output);
}

enum ptx_fit checkup_ptx_fit(const struct step *step, const char *arch, const char *folder)
{
    static const char directive[] = "\n.target sm_";
    struct buffer ptx = {0};
    if (step->kind != STEP_DEVICE_ASSEMBLE || step->inputs.count != 1 ||
        !file_read(step->inputs.items[0], FILE_READ_LIMIT, &ptx))
        return PTX_UNKNOWN;
    const char *target = strstr(buffer_text(&ptx), directive);
    if (target == NULL)
        return PTX_UNKNOWN;
    target += strlen(directive);
    const char *copy = path_join(folder, "retargeted.ptx");
    const char *text = text_format("%.*s%s%s", (int)(target - ptx.data), ptx.data, arch,
                                   target + strspn(target, "0123456789af"));
    if (!file_write(copy, text, strlen(text)))
        return PTX_UNKNOWN;

    /* For a virtual architecture it generates no code. */
    const struct strvec argv =
        STRVEC(step->argv.items[0], "--compile-only", text_format("-arch=compute_%s", arch), copy,
               "-o", path_with_suffix(copy, ".out"));
    struct buffer output = {0};
    if (process_succeeded(experiment(&argv, &output)))
        return PTX_FITS;
    return text_contains_any(buffer_text(&output),
                             TEXTS("supported on .target", "requires .target"))
               ? PTX_EXCEEDS
               : PTX_UNKNOWN;
}

uint64_t checkup_device_code_size(const struct intent *intent, const struct toolkit *toolkit)
{
    struct strvec argv = STRVEC("size", "-A", "--");
    struct strvec folders = intent_values(intent, "library-path");
    const struct strvec libraries = intent_values(intent, "library");
    const struct strvec objects = intent_values(intent, "object");
    if (toolkit != NULL)
        strvec_push(&folders, toolkit->lib);
    for (size_t i = 0; i < objects.count; i++)
        if (!text_ends(objects.items[i], ".so"))
            strvec_push(&argv, objects.items[i]);
    for (size_t i = 0; i < libraries.count; i++) {
        for (size_t j = 0; j < folders.count; j++) {
            const char *stem = text_format("%s/lib%s", folders.items[j], libraries.items[i]);
            if (!file_exists(text_format("%s.so", stem)) && file_exists(text_format("%s.a", stem)))
                strvec_push_unique(&argv, text_format("%s.a", stem));
        }
    }

    /* It goes on past a file that is no object. */
    struct buffer output = {0};
    (void)experiment(&argv, &output);
    const struct strvec words = strvec_split(buffer_text(&output), " \n");
    uint64_t total = 0;
    for (size_t i = 0; i + 1 < words.count; i++)
        if (text_matches_any(words.items[i], TEXTS(".nv_fatbin", "__nv_relfatbin")))
            total += strtoull(words.items[i + 1], NULL, 10);
    return total;
}
