#include "cache/store.h"

#include "cache/store/folder.h"
#include "cache/store/plain_entry.h"
#include "support/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    /* Below this, decompressing takes no time to speak of. */
    LEAST_PLAIN_SIZE = 1 << 17
};

const char *store_path(const struct store *store, struct digest key)
{
    return text_format("%s/%s/%s", store->dir, store_shard_name(key.bytes[0]), hash_hex(key));
}

bool store_get(const struct store *store, struct digest key, struct buffer *record,
               const struct strvec *files)
{
    if (store->dir == NULL)
        return false;
    const int fd = open(store_path(store, key), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool found =
        plain_entry_read(fd, key, record, files) || entry_read(fd, key, record, files);
    if (found)
        (void)futimens(fd, NULL);
    close(fd);
    return found;
}

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static bool put(const struct store *store, struct digest key, const struct buffer *record,
                const struct strvec *files, bool is_plain)
{
    if (store_folder(store, store_shard_name(key.bytes[0])) == NULL)
        return false;
    const char *path = store_path(store, key);
    struct atomic_file file;
    const mode_t before = store_set_umask(store);
    const bool opened = atomic_file_open(&file, path, 0666);
    umask(before);
    if (!opened)
        return false;
    if (!(is_plain ? plain_entry_write : entry_write)(file.fd, key, record, files)) {
        atomic_file_abandon(&file);
        return false;
    }
    const int64_t growth = lseek(file.fd, 0, SEEK_CUR) - size_of(path);
    if (!atomic_file_commit(&file))
        return false;
    eviction_account(store, key.bytes[0], growth);
    return true;
}

bool store_put(const struct store *store, struct digest key, const struct buffer *record,
               const struct strvec *files)
{
    return put(store, key, record, files, false);
}

bool store_put_outputs(const struct store *store, struct digest key, const struct buffer *record,
                       const struct strvec *files)
{
    uint64_t size = 0;
    for (size_t i = 0; i < files->count; i++)
        size += (uint64_t)size_of(files->items[i]);
    /* An upload is the stored file as it is. */
    const bool is_uploaded = store->remote != NULL && !store->remote->read_only;
    return put(store, key, record, files,
               !is_uploaded && size >= LEAST_PLAIN_SIZE &&
                   (store->compress_above == 0 || size <= store->compress_above));
}

bool store_adopt(const struct store *store, struct digest key, const char *file)
{
    const char *path = store_path(store, key);
    const int64_t growth = size_of(file) - size_of(path);
    if (store_folder(store, store_shard_name(key.bytes[0])) == NULL ||
        chmod(file, store->group_shared ? 0660 : 0600) != 0 || rename(file, path) != 0)
        return false;
    eviction_account(store, key.bytes[0], growth);
    return true;
}

void store_remove(const struct store *store, struct digest key)
{
    if (store->dir == NULL)
        return;
    const char *path = store_path(store, key);
    const int64_t size = size_of(path);
    if (unlink(path) == 0)
        eviction_account(store, key.bytes[0], -size);
}
