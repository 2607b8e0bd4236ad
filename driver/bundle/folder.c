/* The folder that bundles are kept in. It may hold a user's own files, which are left alone. */
#include "driver/bundle/bundle.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_bundle_name(const char *name)
{
    const char *key = strrchr(name, '-');
    return key != NULL && strspn(key + 1, "0123456789abcdef") == BUNDLE_KEY_DIGITS &&
           text_equal(key + 1 + BUNDLE_KEY_DIGITS, BUNDLE_SUFFIX);
}

static int newest_first(const void *left, const void *right)
{
    const struct bundle_file *first = left;
    const struct bundle_file *second = right;
    return (first->modified < second->modified) - (first->modified > second->modified);
}

struct bundle_listing bundle_list(const char *folder)
{
    struct bundle_listing listing = {0};
    struct strvec names = {0};
    (void)file_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(folder, names.items[i]);
        struct stat status;
        if (!is_bundle_name(names.items[i]) || lstat(path, &status) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        ARENA_APPEND(listing.files, listing.count, listing.capacity,
                     (struct bundle_file){path, (uint64_t)status.st_size,
                                          (double)status.st_mtim.tv_sec +
                                              (double)status.st_mtim.tv_nsec / 1e9});
    }
    if (listing.count > 0)
        qsort(listing.files, listing.count, sizeof *listing.files, newest_first);
    return listing;
}

void bundle_trim(const char *folder, uint64_t max_size, const char *spared)
{
    const struct bundle_listing listing = bundle_list(folder);
    uint64_t total = 0;
    for (size_t i = 0; i < listing.count; i++)
        total += listing.files[i].size;
    for (size_t i = listing.count; i-- > 0 && max_size > 0 && total > max_size;) {
        const struct bundle_file *file = &listing.files[i];
        /* Another build may have removed it first, and then it is just as gone. */
        if (!text_equal(file->path, spared) &&
            (unlink(file->path) == 0 || !file_exists(file->path)))
            total -= file->size;
    }
}
