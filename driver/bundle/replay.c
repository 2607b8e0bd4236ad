#include "driver/bundle/replay.h"

#include "support/file.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STATUS_TIMED_OUT = 124,
    STATUS_NOT_FOUND = 127,
};

static enum step_kind recorded_step(const json_t *metadata)
{
    int kind = 0;
    while (kind < STEP_WHOLE && !text_equal(step_kind_name((enum step_kind)kind),
                                            bundle_text(metadata, "failure", "step")))
        kind++;
    return (enum step_kind)kind;
}

/* cudacc, under the name of the call's dialect, makes the call's flags suit the compiler. */
static const char *through_cudacc(const struct open_bundle *bundle, const char *compiler,
                                  struct strvec *env)
{
    const char *dialect = bundle_text(bundle->metadata, "call", "dialect");
    const char *link = path_join(bundle->scratch, path_base(dialect == NULL ? "cudacc" : dialect));
    strvec_push(env, text_format("CUDACC_BACKEND=%s", compiler));
    return symlink(path_installed("bin/cudacc"), link) == 0 ? link : path_installed("bin/cudacc");
}

static const char *without_notices(const struct buffer *output)
{
    const struct strvec lines = strvec_split(buffer_text(output), "\n");
    struct buffer kept = {0};
    for (size_t i = 0; i < lines.count; i++)
        if (!text_starts(lines.items[i], "cudacc: bundle") &&
            !text_starts(lines.items[i], "cudacc: not retried"))
            buffer_format(&kept, "%s\n", lines.items[i]);
    return buffer_text(&kept);
}

static void judge(const struct open_bundle *bundle, const char *compiler, struct process_exit exit,
                  struct replay_result *result)
{
    const char *kind = bundle_text(bundle->metadata, "failure", "kind");
    const char *signature = bundle_text(bundle->metadata, "failure", "signature");
    if (exit.how == PROCESS_EXITED && exit.code == STATUS_TIMED_OUT)
        exit.how = PROCESS_TIMED_OUT;
    /* A message that no rule knows is a fault only as that of the recorded step. */
    const enum step_kind steps[] = {recorded_step(bundle->metadata), STEP_WHOLE};
    result->verdict = REPLAY_OTHER_FAILURE;
    for (size_t i = 0; i < 2 && result->verdict != REPLAY_SAME_FAILURE; i++) {
        const struct fault fault =
            fault_classify(&bundle->rules, compiler, steps[i], exit, result->output);
        result->summary = fault.summary;
        if (text_equal(fault.signature, signature) && text_equal(fault_kind_name(fault.kind), kind))
            result->verdict = REPLAY_SAME_FAILURE;
    }
}

/* Another compiler must use its own headers, so it starts from the raw sources. */
static const char *choose_start(const json_t *metadata, const struct replay_options *options)
{
    if (options->source != NULL)
        return BUNDLE_FROM_PREPROCESSED;
    if (options->from != NULL)
        return options->from;
    if (options->compiler == NULL)
        return bundle_text(metadata, "replay", "default");
    return toolchain_for_program(options->compiler) != NULL ? BUNDLE_FROM_CALL
                                                            : BUNDLE_FROM_SOURCES;
}

/* Returns NULL, or why there is no such command. */
static const char *build_command(const struct open_bundle *bundle,
                                 const struct replay_options *options, const char *from,
                                 const char **kind, struct strvec *argv, struct strvec *env)
{
    const struct strvec starts = bundle_texts(bundle->metadata, "replay", "from");
    if (from == NULL || *kind == NULL)
        return "its manifest does not say how to replay it";
    if (!strvec_contains(&starts, from))
        return text_format("it cannot start from '%s', only from: %s", from,
                           strvec_join(&starts, ", "));
    *argv = STRVEC("/bin/sh", path_join(bundle->folder, BUNDLE_SCRIPT), "--from", from);
    if (!file_exists(argv->items[1]))
        return "it has no " BUNDLE_SCRIPT;
    if (options->source != NULL)
        STRVEC_PUSH(argv, "--source", path_join(path_cwd(), options->source));
    const bool as_given = text_equal(from, BUNDLE_FROM_CALL);
    const char *name = options->compiler;
    if (name == NULL && as_given)
        name = bundle_text(bundle->metadata, "compiler", "path");
    if (name == NULL)
        return NULL;
    if (text_equal(from, BUNDLE_FROM_STEP))
        return "a step is tied to the recorded compiler; start from somewhere else";
    const char *compiler = file_find_program(name, getenv("PATH"));
    if (compiler == NULL)
        return text_format("there is no program '%s'", name);
    compiler = path_join(path_cwd(), compiler);
    if (toolchain_for_program(name) != NULL)
        *kind = toolchain_for_program(name)->name;
    strvec_push(argv, as_given ? through_cudacc(bundle, compiler, env) : compiler);
    return NULL;
}

struct replay_result replay_run(const struct open_bundle *bundle,
                                const struct replay_options *options)
{
    struct replay_result result = {REPLAY_IMPOSSIBLE, choose_start(bundle->metadata, options), 0,
                                   "", NULL};
    const char *kind = bundle_text(bundle->metadata, "compiler", "name");
    struct strvec argv = {0};
    /* The compiler may be cudacc, or a link to it, which must neither rescue nor remember. */
    struct process_options how = {
        .env = STRVEC(text_format("TMPDIR=%s", bundle->scratch), "CUDACC_FALLBACK=off",
                      "CUDACC_DISABLE=1", text_format("CUDACC_BUNDLE_DIR=%s", bundle->scratch)),
        .timeout_seconds = options->timeout_seconds,
    };
    result.summary = build_command(bundle, options, result.from, &kind, &argv, &how.env);
    if (result.summary != NULL)
        return result;

    struct buffer output = {0};
    const struct process_exit exit = process_run(&argv, &how, &output, &output);
    result.status = process_shell_status(exit);
    result.output = without_notices(&output);
    if (process_succeeded(exit))
        result.verdict = REPLAY_COMPILES;
    else if (exit.how != PROCESS_EXITED)
        result.summary = "it was stopped";
    else if (exit.code > STATUS_TIMED_OUT && exit.code <= STATUS_NOT_FOUND &&
             exit.code != json_integer_value(json_object_get(
                              json_object_get(bundle->metadata, "failure"), "status")))
        result.summary = "the compiler could not be started; name one with --with";
    else if (text_starts(result.output, "cudacc: ") && strchr(result.output, '\n')[1] == '\0')
        result.summary = "that compiler cannot take the call";
    else
        judge(bundle, kind, exit, &result);
    return result;
}
