/* The cache folder: its layout, permissions and locks. */
#include "cache/store/folder.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static const char cache_tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n"
                                "# This folder is a cudacc cache, which backups may skip.\n";

const char *store_shard_name(unsigned shard)
{
    return text_format("v%d/%02x", ENTRY_FORMAT_VERSION, shard);
}

mode_t store_set_umask(const struct store *store)
{
    return umask(store->group_shared ? 0007 : 0077);
}

static bool make_folder(const struct store *store, const char *path)
{
    const bool is_top = text_equal(path, store->dir);
    if (file_is_folder(path))
        return true;
    if (store->adds_only_entries)
        return false;
    if (is_top ? !file_make_folders(path_folder(path), 0777)
               : !make_folder(store, path_folder(path)))
        return false;
    const mode_t before = store_set_umask(store);
    const bool made = mkdir(path, 0777) == 0;
    const bool exists = made || errno == EEXIST;
    if (made && store->group_shared)
        (void)chmod(path, S_ISGID | 0770);
    if (made && text_equal(path_folder(path), store->dir))
        (void)file_write(path_join(path, "CACHEDIR.TAG"), cache_tag, strlen(cache_tag));
    umask(before);
    return exists;
}

const char *store_folder(const struct store *store, const char *name)
{
    if (store->dir == NULL)
        return NULL;
    const char *path = text_equal(name, ".") ? store->dir : path_join(store->dir, name);
    return make_folder(store, path) ? path : NULL;
}

struct store store_for_background(const struct store *store)
{
    struct store prepared = *store;
    for (unsigned shard = 0; shard < STORE_SHARD_COUNT; shard++)
        (void)store_folder(store, store_shard_name(shard));
    prepared.adds_only_entries = true;
    return prepared;
}

int store_open_file(const struct store *store, const char *name, int flags)
{
    if (store->dir == NULL)
        return -1;
    const char *path = path_join(store->dir, name);
    int fd = open(path, (flags & ~O_CREAT) | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT && !store->adds_only_entries &&
        store_folder(store, path_folder(name)) != NULL) {
        const mode_t before = store_set_umask(store);
        fd = open(path, flags | O_CREAT | O_CLOEXEC, 0666);
        umask(before);
    }
    return fd;
}

int store_lock(const struct store *store, struct digest key)
{
    /* One byte of an empty file a key. The kernel frees it when its holder dies. */
    struct flock range = {.l_type = F_WRLCK, .l_start = (off_t)(hash_number(key) >> 2), .l_len = 1};
    const int fd = store_open_file(store, "locks", O_RDWR);
    if (fd >= 0)
        (void)fcntl(fd, F_OFD_SETLKW, &range);
    return fd;
}
