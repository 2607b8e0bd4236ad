/* Writing to the log. */
#include "driver/observe/intercept/intercept.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_VIEW_SIZE ((uint64_t)256 << 10)

/* Each view is twice as large as the last, which stays mapped for any thread still writing to it.
 */
static struct observer_log *_Atomic views[12];
static bool tried; /* to open the log */

const char *intercept_variable(const char *name)
{
    const size_t length = strlen(name);
    for (char **setting = environ; setting != NULL && *setting != NULL; setting++)
        if (strncmp(*setting, name, length) == 0 && (*setting)[length] == '=')
            return *setting + length + 1;
    return NULL;
}

static struct observer_log *map_log(uint64_t size)
{
    const char *path = intercept_variable(OBSERVER_LOG_VARIABLE);
    const long fd = path == NULL ? -1 : syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);
    close((int)fd);
    return memory == MAP_FAILED ? NULL : memory;
}

bool intercept_is_logging(void)
{
    if (!tried) {
        views[0] = map_log(FIRST_VIEW_SIZE);
        tried = environ != NULL;
    }
    return views[0] != NULL;
}

void observer_set_logging(bool is_on)
{
    tried = !is_on;
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        if (views[i] != NULL)
            munmap(views[i], FIRST_VIEW_SIZE << i);
        views[i] = NULL;
    }
}

/* Where this many bytes of the log are mapped, or NULL. */
static struct observer_log *view_of(uint64_t size)
{
    size_t index = 0;
    while (FIRST_VIEW_SIZE << index < size && size <= OBSERVER_LOG_SIZE)
        index++;
    if (views[index] == NULL) {
        /* From a size of 0, this maps the same file again, and needs no descriptor. qemu cannot. */
        void *memory = mremap(views[0], 0, FIRST_VIEW_SIZE << index, MREMAP_MAYMOVE);
        views[index] = memory == MAP_FAILED ? map_log(FIRST_VIEW_SIZE << index) : memory;
    }
    return size <= OBSERVER_LOG_SIZE ? views[index] : NULL;
}

static void append(struct event_header header, const char *folder, const char *text)
{
    const size_t folder_size = *folder == '\0' ? 0 : strlen(folder) + 1;
    const size_t text_size = strlen(text) + 1;
    const uint64_t size = sizeof header + folder_size + text_size;
    const uint64_t offset = atomic_fetch_add(&views[0]->used, size);
    struct observer_log *log = view_of(sizeof *log + offset + size);
    if (log == NULL) {
        atomic_fetch_add(&views[0]->used, OBSERVER_LOG_SIZE);
        return;
    }
    header.pid = header.pid != 0 ? header.pid : (uint32_t)syscall(SYS_getpid);
    char *name = mempcpy(log->events + offset, &header, sizeof header);
    memcpy(mempcpy(name, folder, folder_size), text, text_size);
    if (folder_size > 0)
        name[folder_size - 1] = '/';
}

void note_text(enum observer_event event, int pid, uint64_t number, const char *text)
{
    const int error = errno;
    if (intercept_is_logging())
        append((struct event_header){number, (uint32_t)pid, event}, "", text);
    errno = error;
}

/* Leaves `folder` empty when a relative path means what it would to cudacc. */
static bool find_folder(int folder_fd, char folder[PATH_MAX])
{
    if (folder_fd == AT_FDCWD) {
        if (getcwd(folder, PATH_MAX) == NULL)
            return false;
        if (strcmp(folder, views[0]->cwd) == 0)
            folder[0] = '\0';
        return true;
    }
    char handle[32];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", folder_fd);
    const ssize_t length = syscall(SYS_readlinkat, AT_FDCWD, handle, folder, PATH_MAX - 1);
    folder[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

void note_path(enum observer_event event, int folder_fd, const char *path, uint64_t inode)
{
    const int error = errno;
    char folder[PATH_MAX];
    folder[0] = '\0';
    if (path != NULL && path[0] != '\0' && intercept_is_logging()) {
        const bool is_known = path[0] == '/' || find_folder(folder_fd, folder);
        append((struct event_header){inode, 0, is_known ? event : EVENT_LOST}, folder, path);
    }
    errno = error;
}
