#include "cache/store.h"

#include "cache/remote.h"
#include "cache/store/eviction.h"
#include "cache/store/plain_entry.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Below this, decompressing takes no time to speak of. */
    LEAST_PLAIN_SIZE = 1 << 17
};

static const char cache_tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n"
                                "# This folder is a cudacc cache, which backups may skip.\n";

const char *store_shard_name(unsigned shard)
{
    return text_format("v%d/%02x", ENTRY_FORMAT_VERSION, shard);
}

/* The umask would shut the group out of a shared cache. */
static mode_t enter_umask(const struct store *store)
{
    return umask(store->group_shared ? 0007 : 0077);
}

static bool make_folder(const struct store *store, const char *path)
{
    const bool is_top = text_equal(path, store->dir);
    if (file_is_folder(path))
        return true;
    if (is_top ? !file_make_folders(path_folder(path), 0777)
               : !make_folder(store, path_folder(path)))
        return false;
    const mode_t before = enter_umask(store);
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

int store_open_file(const struct store *store, const char *name, int flags)
{
    if (store->dir == NULL)
        return -1;
    const char *path = path_join(store->dir, name);
    int fd = open(path, (flags & ~O_CREAT) | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT && store_folder(store, path_folder(name)) != NULL) {
        const mode_t before = enter_umask(store);
        fd = open(path, flags | O_CREAT | O_CLOEXEC, 0666);
        umask(before);
    }
    return fd;
}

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
    const mode_t before = enter_umask(store);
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

void store_remove(const struct store *store, struct digest key)
{
    if (store->dir == NULL)
        return;
    const char *path = store_path(store, key);
    const int64_t size = size_of(path);
    if (unlink(path) == 0)
        eviction_account(store, key.bytes[0], -size);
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
