#include "support/file.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH_PREFIX "cudacc-scratch."
#define SCRATCH_TEMPLATE SCRATCH_PREFIX "XXXXXX"

#define CREATE_ATTEMPTS 8

/* A descriptor that holds the lock of a folder of ours, or -1. */
static int lock_folder(const char *path)
{
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 &&
        status.st_uid == geteuid() && file_exists(path))
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static void sweep(const char *parent)
{
    struct strvec names = {0};
    (void)file_list_folder(parent, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], SCRATCH_PREFIX) ||
            strlen(names.items[i]) != strlen(SCRATCH_TEMPLATE))
            continue;
        const char *path = path_join(parent, names.items[i]);
        const int lock = lock_folder(path);
        if (lock >= 0) {
            file_remove_tree(path);
            close(lock);
        }
    }
}

const char *scratch_folder_create(void)
{
    const char *chosen = getenv("TMPDIR");
    const char *parent = path_real(chosen == NULL || *chosen == '\0' ? "/tmp" : chosen);
    if (parent == NULL)
        return NULL;
    /* Tools split their arguments at these, or a shell expands them. The user's own spelling,
     * through a link, may have had none. */
    if (strpbrk(parent, ",\"\\$`\n") != NULL && (parent = path_real("/tmp")) == NULL)
        return NULL;
    sweep(parent);
    /* Another process may sweep a new folder before it is locked. */
    for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
        const char *path = mkdtemp(text_format("%s", path_join(parent, SCRATCH_TEMPLATE)));
        if (path == NULL || lock_folder(path) >= 0)
            return path;
        rmdir(path);
    }
    return NULL;
}
