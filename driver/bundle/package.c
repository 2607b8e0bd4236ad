#include "driver/bundle/package.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>

bool package_add_tree(struct package_files *files, const char *folder, const char *name,
                      bool is_trusted)
{
    const size_t first = files->count;
    LIST_APPEND(files, (struct package_file){.name = name});
    for (size_t i = first; i < files->count; i++) {
        const char *own_name = files->items[i].name;
        const char *path = text_format("%s%s", folder, own_name + strlen(name));
        struct strvec children = {0};
        errno = ELOOP;
        if (!is_trusted && !file_is_plain(path))
            return false;
        files->items[i].is_folder = file_is_folder(path);
        if (files->items[i].is_folder
                ? !file_list_folder(path, &children)
                : !file_read(path, FILE_READ_LIMIT, &files->items[i].contents))
            return false;
        for (size_t j = 0; j < children.count; j++)
            LIST_APPEND(files,
                        (struct package_file){.name = path_join(own_name, children.items[j])});
    }
    return true;
}

static bool write_files(const struct package_files *files, const char *folder)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct package_file *file = &files->items[i];
        const char *path = path_join(folder, file->name);
        if (!file_make_folders(file->is_folder ? path : path_folder(path), 0700) ||
            (!file->is_folder && !file_write(path, file->contents.data, file->contents.size)))
            return false;
    }
    return true;
}

uint64_t package_size(const struct package *package)
{
    uint64_t size = 0;
    for (size_t i = 0; i < package->files.count; i++)
        size += package->files.items[i].contents.size;
    return size;
}

bool package_write(const struct package *package, const char *folder)
{
    const char *script = script_for(&package->reproduction);
    return file_make_folders(folder, 0700) && write_files(&package->files, folder) &&
           atomic_file_write(path_join(folder, BUNDLE_SCRIPT), script, strlen(script), 0700);
}

bool package_write_bundle(const struct package *package, const json_t *metadata,
                          const struct strvec *holdings, const char *folder)
{
    const char *report = report_for(metadata, &package->reproduction, holdings);
    return package_write(package, folder) &&
           file_write(path_join(folder, BUNDLE_REPORT), report, strlen(report)) &&
           bundle_write_metadata(folder, metadata);
}

struct replay_result package_replay(const struct package *package, const struct open_bundle *origin,
                                    double timeout_seconds)
{
    struct open_bundle trial = *origin;
    struct replay_result first = {.verdict = REPLAY_IMPOSSIBLE, .output = ""};
    trial.folder = path_join(origin->scratch, "trial");
    trial.reproduction = package->reproduction;
    trial.signature = package->signature;
    file_remove_tree(trial.folder);
    if (!package_write(package, trial.folder)) {
        first.summary = text_format("%s: %s", trial.folder, strerror(errno));
        return first;
    }
    for (size_t i = 0; i < package->reproduction.recipes.count; i++) {
        const struct replay_options options = {.from = package->reproduction.recipes.items[i].from,
                                               .timeout_seconds = timeout_seconds};
        const struct replay_result result = replay_run(&trial, &options);
        if (result.verdict != REPLAY_SAME_FAILURE)
            return result;
        if (i == 0)
            first = result;
    }
    return first;
}
