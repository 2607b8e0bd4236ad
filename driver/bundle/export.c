#include "driver/bundle/export.h"

#include "driver/bundle/least.h"
#include "driver/bundle/redact.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "support/units.h"
#include "toolchains/reproducer.h"

#include <errno.h>
#include <string.h>

#define TOP_FOLDER "compiler-failure"

/* An export's manifest starts empty, so that nothing is in it by oversight. */
static json_t *copy_members(const json_t *from, const char *const *verbatim,
                            const char *const *masked, const struct redaction *redaction)
{
    json_t *to = json_object();
    for (; *verbatim != NULL; verbatim++)
        (void)json_object_set_new(to, *verbatim, json_deep_copy(json_object_get(from, *verbatim)));
    for (; *masked != NULL; masked++)
        json_object_set_new(
            to, *masked,
            bundle_json_word(redaction_mask(redaction, bundle_text(from, NULL, *masked))));
    return to;
}

static json_t *copy_list(const json_t *from, const char *const *verbatim, const char *const *masked,
                         const struct redaction *redaction)
{
    json_t *to = json_array();
    for (size_t i = 0; i < json_array_size(from); i++)
        json_array_append_new(to,
                              copy_members(json_array_get(from, i), verbatim, masked, redaction));
    return to;
}

/* Release 0.1.0 had these only in its report. */
static void complete_failure(json_t *failure, const struct open_bundle *bundle)
{
    const char *name = bundle_text(bundle->metadata, "compiler", "name");
    const struct toolchain *toolchain = name == NULL ? NULL : toolchain_for_program(name);
    const char *tool = bundle_text(failure, NULL, "tool");
    const char *summary = bundle_text(failure, NULL, "summary");
    if (json_object_get(failure, "title") != NULL || toolchain == NULL || tool == NULL)
        return;
    json_object_set_new(failure, "title", bundle_json_word(text_format("%s failed", tool)));
    if (!text_equal(bundle->kind, "source"))
        json_object_set_new(failure, "addressee",
                            bundle_json_word(reproducer_addressee(toolchain, bundle->step, tool,
                                                                  summary == NULL ? "" : summary)));
}

static json_t *describe_failure(const struct open_bundle *bundle, const struct package *package,
                                const struct redaction *redaction,
                                const struct replay_result *proof)
{
    json_t *failure = copy_members(json_object_get(bundle->metadata, "failure"),
                                   TEXTS("kind", "step", "tool", "arch", "title", "addressee"),
                                   TEXTS("backend_command"), redaction);
    const struct strvec lines = strvec_split(
        redaction_mask(redaction, text_replace(proof->output, bundle->scratch, "")), "\r\n");
    json_object_set_new(failure, "summary",
                        bundle_json_word(redaction_mask(redaction, proof->summary)));
    json_object_set_new(failure, "signature", bundle_json_word(package->signature));
    json_object_set_new(failure, "status", json_integer(proof->status));
    json_object_set_new(failure, "output", bundle_json_words(&lines));
    complete_failure(failure, bundle);
    return failure;
}

static json_t *describe(const struct open_bundle *bundle, const struct package *package,
                        const struct redaction *redaction, const struct replay_result *proof)
{
    const json_t *from = bundle->metadata;
    json_t *metadata = copy_members(from, TEXTS("format", "cudacc", "created", "rescued", "limits"),
                                    TEXTS("name", "rescue"), redaction);
    json_object_set_new(metadata, "compiler",
                        copy_members(json_object_get(from, "compiler"), TEXTS("name", "version"),
                                     TEXTS("path", "version_text"), redaction));
    json_object_set_new(metadata, "failure", describe_failure(bundle, package, redaction, proof));
    json_object_set_new(metadata, "attempts",
                        copy_list(json_object_get(from, "attempts"), TEXTS("status"),
                                  TEXTS("step", "change"), redaction));
    json_object_set_new(metadata, "replays",
                        copy_list(json_object_get(from, "replays"), TEXTS("result", "from"),
                                  TEXTS("compiler"), redaction));
    json_object_set_new(metadata, "redacted", json_boolean(redaction->count > 0));
    reproduction_store(&package->reproduction, metadata);
    return metadata;
}

static struct strvec list_holdings(const struct exported *exported)
{
    struct strvec lines = {0};
    for (size_t i = 0; i < exported->package.files.count; i++) {
        const struct package_file *file = &exported->package.files.items[i];
        if (!file->is_folder)
            strvec_push(&lines,
                        text_format("%s (%s)", file->name, units_size(file->contents.size)));
    }
    strvec_extend(&lines, &exported->kept);
    return lines;
}

static bool has_binary_file(const struct package *package)
{
    for (size_t i = 0; i < package->files.count; i++)
        if (strlen(buffer_text(&package->files.items[i].contents)) <
            package->files.items[i].contents.size)
            return true;
    return false;
}

static const char *write_archive(const struct open_bundle *bundle, const struct exported *exported,
                                 const json_t *metadata, const char *output)
{
    const char *folder = path_join(bundle->scratch, "export/" TOP_FOLDER);
    const struct strvec holdings = list_holdings(exported);
    if (!package_write_bundle(&exported->package, metadata, &holdings, folder))
        return text_format("%s: %s", folder, strerror(errno));
    return bundle_pack(folder, output, 0);
}

const char *export_bundle(const struct open_bundle *bundle, const struct export_options *options,
                          struct exported *exported)
{
    struct package least;
    const char *problem = least_package(bundle, options->source, options->seconds, &least);
    if (problem != NULL)
        return problem;
    const struct redaction redaction =
        options->redacts ? redaction_choose(&least, bundle) : (struct redaction){0};
    exported->package = redaction_apply(&redaction, &least);
    const struct replay_result proof = package_replay(&exported->package, bundle, 0);
    if (proof.verdict != REPLAY_SAME_FAILURE)
        return "it does not fail in the same way every time";
    redaction_apply_to_hints(&redaction, &exported->package);
    exported->kept = redaction_kept(&redaction, &exported->package);
    if (options->redacts && has_binary_file(&exported->package))
        strvec_push(&exported->kept, "whatever is compressed within its binary files");

    json_t *metadata = describe(bundle, &exported->package, &redaction, &proof);
    exported->addressee = bundle_text(metadata, "failure", "addressee");
    problem = write_archive(bundle, exported, metadata, options->output);
    json_decref(metadata);
    return problem;
}
