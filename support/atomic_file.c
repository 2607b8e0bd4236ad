#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *temporary_beside(const char *destination)
{
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, GRND_NONBLOCK) < 0)
        unique = (uint64_t)getpid();
    return path_join(path_folder(destination), text_format(".cudacc-%016" PRIx64, unique));
}

bool atomic_file_open(struct atomic_file *file, const char *destination, mode_t mode)
{
    struct stat status;
    *file = (struct atomic_file){.destination = destination};
    if (stat(destination, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->is_stream = true;
        file->fd = open(destination, O_WRONLY | O_TRUNC | O_CLOEXEC);
        return file->fd >= 0;
    }
    /* A file with no name leaves nothing behind a kill. NFS has none. */
    file->fd = open(path_folder(file->destination), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (file->fd < 0) {
        file->temporary = temporary_beside(file->destination);
        file->fd = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    }
    return file->fd >= 0;
}

static bool give_name(const struct atomic_file *file, const char *name)
{
    const char *handle = text_format("/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* ext4 starts writing a file out when it is renamed over another, which can double the time of a
 * hit. An exchange is as atomic, and no compiler promises more. NFS has none. */
static bool replace(const char *temporary, const char *destination)
{
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, destination, RENAME_EXCHANGE) != 0)
        return rename(temporary, destination) == 0;
    (void)unlink(temporary);
    return true;
}

bool atomic_file_commit(struct atomic_file *file)
{
    if (file->is_stream || (file->temporary == NULL && give_name(file, file->destination)))
        return close(file->fd) == 0;
    if (file->temporary == NULL) {
        file->temporary = temporary_beside(file->destination);
        (void)give_name(file, file->temporary);
    }
    const bool closed = close(file->fd) == 0;
    file->fd = -1;
    if (closed && replace(file->temporary, file->destination))
        return true;
    atomic_file_abandon(file);
    return false;
}

void atomic_file_abandon(struct atomic_file *file)
{
    const int error = errno;
    if (file->fd >= 0)
        close(file->fd);
    if (file->temporary != NULL)
        unlink(file->temporary);
    errno = error;
}

bool atomic_files_end(struct atomic_file *files, size_t count, bool written)
{
    for (size_t i = 0; i < count; i++) {
        if (written)
            written = atomic_file_commit(&files[i]);
        else
            atomic_file_abandon(&files[i]);
    }
    return written;
}

bool atomic_file_write(const char *destination, const void *bytes, size_t size, mode_t mode)
{
    struct atomic_file file;
    return atomic_file_open(&file, destination, mode) &&
           atomic_files_end(&file, 1, file_write_fd(file.fd, bytes, size));
}

bool atomic_file_copy(const char *source, const char *destination)
{
    const int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    struct stat status;
    struct atomic_file file;
    const bool copied =
        fstat(from, &status) == 0 &&
        atomic_file_open(&file, destination, (status.st_mode & S_IXUSR) != 0 ? 0777 : 0666) &&
        atomic_files_end(&file, 1, file_copy_fd(from, file.fd));
    close(from);
    return copied;
}
