/* observer.so: loaded into every process of a step, it logs each path that the process reads,
 * writes or fails to find. No compiler reports the last, yet a header that appears earlier on the
 * search path, or the target of a __has_include, changes the result as surely as an edit. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include "driver/observe/log.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN: these must have the C library's names, and types from macro arguments. */

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

static struct observer_log *shared_log;

static struct observer_log *attach(void)
{
    static bool tried;
    if (tried)
        return shared_log;
    tried = true;
    const char *path = getenv(OBSERVER_LOG_VARIABLE);
    const int fd = path == NULL ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (fd >= 0) {
        void *memory = mmap(NULL, OBSERVER_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        shared_log = memory == MAP_FAILED ? NULL : memory;
        close(fd);
    }
    return shared_log;
}

static void append(enum observer_event event, uint64_t inode, const char *folder, const char *path)
{
    const size_t folder_size = *folder == '\0' ? 0 : strlen(folder) + 1;
    const size_t path_size = strlen(path) + 1;
    const uint64_t size = 1 + sizeof inode + folder_size + path_size;
    const uint64_t offset = atomic_fetch_add(&shared_log->used, size);
    if (offset + size >= OBSERVER_LOG_SIZE - sizeof *shared_log)
        return;
    char *record = shared_log->events + offset;
    char *name = record + 1 + sizeof inode;
    memcpy(record + 1, &inode, sizeof inode);
    memcpy(name, folder, folder_size);
    if (folder_size > 0)
        name[folder_size - 1] = '/';
    memcpy(name + folder_size, path, path_size);
    record[0] = (char)event;
}

/* Leaves `folder` empty when a relative path means what it would to cudacc. */
static bool find_folder(int folder_fd, char folder[PATH_MAX])
{
    if (folder_fd == AT_FDCWD) {
        if (getcwd(folder, PATH_MAX) == NULL)
            return false;
        if (strcmp(folder, shared_log->cwd) == 0)
            folder[0] = '\0';
        return true;
    }
    char handle[32];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", folder_fd);
    const ssize_t length = readlink(handle, folder, PATH_MAX - 1);
    folder[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

static void note(enum observer_event event, int folder_fd, const char *path, uint64_t inode)
{
    const int error = errno;
    char folder[PATH_MAX];
    folder[0] = '\0';
    if (path != NULL && path[0] != '\0' && attach() != NULL)
        append(path[0] == '/' || find_folder(folder_fd, folder) ? event : EVENT_LOST, inode, folder,
               path);
    errno = error;
}

static void note_lookup(bool found, enum observer_event event, int folder_fd, const char *path)
{
    if (found)
        note(event, folder_fd, path, 0);
    else if (errno == ENOENT || errno == ENOTDIR)
        note(EVENT_ABSENT, folder_fd, path, 0);
    else if (errno == EACCES || errno == EISDIR)
        note(EVENT_PRESENT, folder_fd, path, 0);
}

static void note_open(int fd, int flags, int folder_fd, const char *path)
{
    struct stat status;
    /* What is only appended to is a log, not a result. */
    if ((flags & O_APPEND) != 0)
        return;
    if ((flags & O_ACCMODE) != O_RDONLY) {
        if (fd >= 0)
            note(EVENT_WROTE, folder_fd, path, 0);
    } else if (fd < 0 || syscall(SYS_fstat, fd, &status) != 0 || S_ISDIR(status.st_mode)) {
        note_lookup(fd >= 0, EVENT_PRESENT, folder_fd, path);
    } else {
        note(EVENT_READ, folder_fd, path, status.st_ino);
    }
}

static void note_stream(FILE *stream, const char *path, const char *mode)
{
    const int access_mode = mode[0] == 'r' && strchr(mode, '+') == NULL ? O_RDONLY : O_RDWR;
    note_open(stream == NULL ? -1 : fileno(stream), mode[0] == 'a' ? O_APPEND : access_mode,
              AT_FDCWD, path);
}

static void note_resolved(const char *real, const char *path)
{
    if (real != NULL && path[0] == '/' && strcmp(real, path) != 0)
        note(EVENT_RESOLVED, AT_FDCWD, path, 0);
}

static void note_start(const char *path, bool searches)
{
    const int error = errno;
    if (searches || syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0)
        note(EVENT_STARTING, AT_FDCWD, path, 0);
    errno = error;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (strchr(library->dlpi_name, '/') != NULL)
        note(EVENT_LOADED, AT_FDCWD, library->dlpi_name, 0);
    return 0;
}

/* Again at the end, for what dlopen brought in. */
__attribute__((destructor)) static void note_libraries(void)
{
    dl_iterate_phdr(note_library, NULL);
}

__attribute__((constructor)) static void note_program(void)
{
    const int error = errno;
    char interpreter[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", interpreter, sizeof interpreter - 1);
    interpreter[length < 0 ? 0 : length] = '\0';
    note(EVENT_EXECUTED, AT_FDCWD, (const char *)getauxval(AT_EXECFN), 0);
    note(EVENT_LOADED, AT_FDCWD, interpreter, 0);
    note_libraries();
    errno = error;
}

/* Defines `name` to call the C library's, and then to run `afterwards` on its `result`. */
#define INTERPOSE(type, name, parameters, arguments, prologue, afterwards)                         \
    type name parameters;                                                                          \
    type name parameters                                                                           \
    {                                                                                              \
        static type(*next) parameters;                                                             \
        if (next == NULL)                                                                          \
            *(void **)&next = dlsym(RTLD_NEXT, #name);                                             \
        prologue;                                                                                  \
        type result = next arguments;                                                              \
        afterwards;                                                                                \
        return result;                                                                             \
    }

#define TAKE_MODE                                                                                  \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    const mode_t mode =                                                                            \
        (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;     \
    va_end(rest)

#define OPEN(name)                                                                                 \
    INTERPOSE(int, name, (const char *path, int flags, ...), (path, flags, mode), TAKE_MODE,       \
              note_open(result, flags, AT_FDCWD, path))
#define OPEN_AT(name)                                                                              \
    INTERPOSE(int, name, (int at, const char *path, int flags, ...), (at, path, flags, mode),      \
              TAKE_MODE, note_open(result, flags, at, path))
#define OPEN_CHECKED(name)                                                                         \
    INTERPOSE(int, name, (const char *path, int flags), (path, flags), ,                           \
              note_open(result, flags, AT_FDCWD, path))
#define STREAM(name, parameters, arguments)                                                        \
    INTERPOSE(FILE *, name, parameters, arguments, , note_stream(result, path, mode))
#define LOOKUP(name, folder_fd, parameters, arguments)                                             \
    INTERPOSE(int, name, parameters, arguments, ,                                                  \
              note_lookup(result == 0, EVENT_PRESENT, folder_fd, path))
#define START(name, searches, parameters, arguments)                                               \
    INTERPOSE(int, name, parameters, arguments, note_start(path, searches), )
#define SPAWN(name, searches)                                                                      \
    START(name, searches,                                                                          \
          (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,               \
           const posix_spawnattr_t *attributes, char *const argv[], char *const env[]),            \
          (pid, path, actions, attributes, argv, env))
#define CLOCK(name, parameters, arguments)                                                         \
    INTERPOSE(struct tm *, name, parameters, arguments, , note(EVENT_CLOCK, AT_FDCWD, "/", 0))

/* clang-format off */
OPEN(open)
OPEN(open64)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_CHECKED(__open_2)
OPEN_CHECKED(__open64_2)
STREAM(fopen, (const char *path, const char *mode), (path, mode))
STREAM(fopen64, (const char *path, const char *mode), (path, mode))
STREAM(freopen, (const char *path, const char *mode, FILE *stream), (path, mode, stream))
STREAM(freopen64, (const char *path, const char *mode, FILE *stream), (path, mode, stream))
LOOKUP(access, AT_FDCWD, (const char *path, int how), (path, how))
LOOKUP(eaccess, AT_FDCWD, (const char *path, int how), (path, how))
LOOKUP(faccessat, at, (int at, const char *path, int how, int flags), (at, path, how, flags))
LOOKUP(stat, AT_FDCWD, (const char *path, struct stat *out), (path, out))
LOOKUP(stat64, AT_FDCWD, (const char *path, struct stat64 *out), (path, out))
LOOKUP(lstat, AT_FDCWD, (const char *path, struct stat *out), (path, out))
LOOKUP(lstat64, AT_FDCWD, (const char *path, struct stat64 *out), (path, out))
LOOKUP(fstatat, at, (int at, const char *path, struct stat *out, int flags), (at, path, out, flags))
LOOKUP(fstatat64, at, (int at, const char *path, struct stat64 *out, int flags),
      (at, path, out, flags))
LOOKUP(statx, at, (int at, const char *path, int flags, unsigned mask, struct statx *out),
      (at, path, flags, mask, out))
INTERPOSE(DIR *, opendir, (const char *path), (path), ,
          note_lookup(result != NULL, EVENT_LISTED, AT_FDCWD, path))
INTERPOSE(int, rename, (const char *from, const char *to), (from, to), ,
          note(EVENT_WROTE, AT_FDCWD, to, 0))
INTERPOSE(char *, realpath, (const char *path, char *out), (path, out), ,
          note_resolved(result, path))
INTERPOSE(char *, __realpath_chk, (const char *path, char *out, size_t size), (path, out, size), ,
          note_resolved(result, path))
START(execve, false, (const char *path, char *const argv[], char *const env[]), (path, argv, env))
START(execv, false, (const char *path, char *const argv[]), (path, argv))
START(execvp, true, (const char *path, char *const argv[]), (path, argv))
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)
CLOCK(localtime, (const time_t *when), (when))
CLOCK(localtime_r, (const time_t *when, struct tm *out), (when, out))
/* clang-format on */

/* Programs built for glibc before 2.33, NVIDIA's among them, call these. dlsym no longer finds
 * them. */
#define OLD_STAT(name, flags)                                                                      \
    int name(int version, const char *path, struct stat *out);                                     \
    int name(int version, const char *path, struct stat *out)                                      \
    {                                                                                              \
        (void)version;                                                                             \
        const int result = (int)syscall(SYS_newfstatat, AT_FDCWD, path, out, flags);               \
        note_lookup(result == 0, EVENT_PRESENT, AT_FDCWD, path);                                   \
        return result;                                                                             \
    }

OLD_STAT(__xstat, 0)
OLD_STAT(__xstat64, 0)
OLD_STAT(__lxstat, AT_SYMLINK_NOFOLLOW)
OLD_STAT(__lxstat64, AT_SYMLINK_NOFOLLOW)

/* cicc and gcc's collector map their heaps themselves, out of reach of the C library's setting.
 * This runs while allocators start up, so it cannot call dlsym. */
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *memory =
        (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd, offset);
    const int error = errno;
    if (memory != MAP_FAILED && size >= HUGE_PAGE_SIZE &&
        (flags & ~MAP_NORESERVE) == (MAP_PRIVATE | MAP_ANONYMOUS) &&
        getenv(OBSERVER_HUGE_PAGES_VARIABLE) != NULL)
        (void)madvise(memory, size, MADV_HUGEPAGE);
    errno = error;
    return memory;
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

/* The id to pretend to, or 0. It is one that no process can have, so that a signal sent to it can
 * reach no other, and it is for the tool alone: a script around it must see its own. */
static pid_t fixed_pid(void)
{
    const char *setting = getenv(OBSERVER_PID_VARIABLE);
    char *program = NULL;
    const long pid = setting == NULL ? 0 : strtol(setting, &program, 10);
    return pid >= STEP_LEAST_FIXED_PID && pid <= INT_MAX && *program == ' ' &&
                   strcmp(program + 1, program_invocation_short_name) == 0
               ? (pid_t)pid
               : 0;
}

pid_t getpid(void)
{
    const pid_t fixed = fixed_pid();
    return fixed != 0 ? fixed : (pid_t)syscall(SYS_getpid);
}

int kill(pid_t pid, int signal_number)
{
    const bool is_self = pid > 0 && pid == fixed_pid();
    return (int)syscall(SYS_kill, is_self ? syscall(SYS_getpid) : pid, signal_number);
}

/* NOLINTEND */
