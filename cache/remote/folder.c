/* A shared folder. Others write to it too, so no link under it is followed. */
#include "cache/remote/protocol.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define NOT_LOCAL "expected an absolute path, as in file:///mnt/cache"

static bool is_local(const struct location *location)
{
    return (*location->authority == '\0' || text_equal(location->authority, "localhost")) &&
           *location->path == '/';
}

static const char *subfolder_of(const struct location *location, const char *name)
{
    return text_format("%s/%.2s", location_decode(location->path), name);
}

static int open_subfolder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static struct transfer send_entry(int fd)
{
    char chunk[MESSAGE_MAX_CONTENTS];
    ssize_t count = 0;
    while ((count = file_read_up_to(fd, chunk, sizeof chunk)) > 0)
        serve_data(chunk, (size_t)count);
    return count == 0 ? (struct transfer){TRANSFER_DONE, NULL}
                      : (struct transfer){TRANSFER_FAILED, strerror(errno)};
}

static struct transfer folder_get(const struct location *location, const char *name)
{
    if (!is_local(location))
        return (struct transfer){TRANSFER_FAILED, NOT_LOCAL};
    const int folder = open_subfolder(subfolder_of(location, name));
    if (folder < 0)
        return errno == ENOENT ? (struct transfer){TRANSFER_MISSING, NULL}
                               : (struct transfer){TRANSFER_FAILED, strerror(errno)};
    const int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    struct stat status;
    struct transfer transfer = {TRANSFER_MISSING, NULL};
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        transfer = send_entry(fd);
    if (fd >= 0)
        close(fd);
    return transfer;
}

static bool copy_entry(int from, int to)
{
    char chunk[MESSAGE_MAX_CONTENTS];
    ssize_t count = 0;
    uint64_t moved = 0;
    while ((count = file_read_up_to(from, chunk, sizeof chunk)) > 0) {
        if (!file_write_fd(to, chunk, (size_t)count))
            return false;
        serve_progress(moved += (uint64_t)count);
    }
    return count == 0;
}

/* Returns 0 or an errno. */
static int replace_entry(int folder, const char *name, int from, mode_t mode)
{
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return errno;
    const char *temporary = text_format(".cudacc-%016" PRIx64, unique);
    const int to = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (to < 0)
        return errno;
    int error = copy_entry(from, to) ? 0 : errno;
    if (close(to) != 0 && error == 0)
        error = errno;
    if (error == 0 && renameat(folder, temporary, folder, name) != 0)
        error = errno;
    if (error != 0)
        unlinkat(folder, temporary, 0);
    return error;
}

static struct transfer folder_put(const struct location *location, const char *name, int fd,
                                  size_t size)
{
    (void)size;
    if (!is_local(location))
        return (struct transfer){TRANSFER_FAILED, NOT_LOCAL};
    const char *top = location_decode(location->path);
    struct stat status;
    if (!file_make_folders(top, 0777) || stat(top, &status) != 0)
        return (struct transfer){TRANSFER_FAILED, strerror(errno)};
    /* The top folder's permissions say who shares the cache, whatever each user's umask is. */
    const mode_t own_mask = umask(0);
    const char *subfolder = subfolder_of(location, name);
    const int folder =
        file_make_folders(subfolder, status.st_mode & 0777) ? open_subfolder(subfolder) : -1;
    const int error = folder < 0 ? errno : replace_entry(folder, name, fd, status.st_mode & 0644);
    umask(own_mask);
    if (folder >= 0)
        close(folder);
    return error == 0 ? (struct transfer){TRANSFER_DONE, NULL}
                      : (struct transfer){TRANSFER_REFUSED, strerror(error)};
}

const struct protocol folder_protocol = {folder_get, folder_put};
