/* The C library's calls that take a path. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include "driver/observe/intercept/intercept.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* NOLINTBEGIN: these must have the C library's names, and types from macro arguments. */

struct open_how;

#define NULL_DEVICE makedev(1, 3)

static void note_lookup(bool found, enum observer_event event, int folder_fd, const char *path)
{
    if (found)
        note_path(event, folder_fd, path, 0);
    else if (errno == ENOENT || errno == ENOTDIR)
        note_path(EVENT_ABSENT, folder_fd, path, 0);
    else if (errno == EACCES || errno == EISDIR || errno == EEXIST || errno == ELOOP)
        note_path(EVENT_PRESENT, folder_fd, path, 0);
}

static void note_open(int fd, int flags, int folder_fd, const char *path)
{
    struct stat status;
    /* What a script only appends to is its log, not a result. */
    if ((flags & O_APPEND) != 0 && intercept_is_interpreter)
        return;
    if (fd < 0 || syscall(SYS_fstat, fd, &status) != 0) {
        if ((flags & O_ACCMODE) == O_RDONLY)
            note_lookup(fd >= 0, EVENT_PRESENT, folder_fd, path);
    } else if ((flags & (O_ACCMODE | O_CREAT)) != O_RDONLY) {
        note_path((flags & O_TMPFILE) == O_TMPFILE ? EVENT_PRESENT : EVENT_WROTE, folder_fd, path,
                  0);
    } else if (S_ISDIR(status.st_mode) || (flags & O_PATH) != 0) {
        /* What is opened from here is logged under the folder's real name. */
        note_path(EVENT_PRESENT, folder_fd, path, 0);
        note_path(EVENT_RESOLVED, folder_fd, path, 0);
    } else if (status.st_rdev == NULL_DEVICE && strcmp(path, "/dev/null") != 0) {
        note_text(EVENT_STDIN, 0, 0, path);
    } else {
        note_path(EVENT_READ, folder_fd, path, status.st_ino);
    }
}

static void note_stream(FILE *stream, const char *path, const char *mode)
{
    const int access_mode = mode[0] == 'r' && strchr(mode, '+') == NULL ? O_RDONLY : O_RDWR;
    if (path != NULL)
        note_open(stream == NULL ? -1 : fileno(stream),
                  access_mode | (mode[0] == 'a' ? O_APPEND : 0), AT_FDCWD, path);
}

static void note_resolved(const char *real, const char *path)
{
    if (real == NULL || strcmp(real, path) != 0)
        note_lookup(real != NULL, EVENT_RESOLVED, AT_FDCWD, path);
}

static void note_link(ssize_t length, int folder_fd, const char *path)
{
    note_lookup(length >= 0 || errno == EINVAL, EVENT_READ_LINK, folder_fd, path);
}

static bool is_kept(const char *path)
{
    const char *suffix = intercept_variable(OBSERVER_KEEP_VARIABLE);
    return suffix != NULL && strlen(path) > strlen(suffix) &&
           strcmp(path + strlen(path) - strlen(suffix), suffix) == 0;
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
#define OPEN_AT_CHECKED(name)                                                                      \
    INTERPOSE(int, name, (int at, const char *path, int flags), (at, path, flags), ,               \
              note_open(result, flags, at, path))
#define ON_PATH(event, name, folder_fd, parameters, arguments)                                     \
    INTERPOSE(int, name, parameters, arguments, , note_lookup(result >= 0, event, folder_fd, path))
#define LOOKUP(...) ON_PATH(EVENT_PRESENT, __VA_ARGS__)
#define WRITE(...) ON_PATH(EVENT_WROTE, __VA_ARGS__)
#define RENAME(name, from_fd, to_fd, parameters, arguments)                                        \
    INTERPOSE(int, name, parameters, arguments, ,                                                  \
              note_lookup(result == 0, EVENT_REMOVED, from_fd, from);                              \
              note_lookup(result == 0, EVENT_WROTE, to_fd, path))
#define REMOVE(name, folder_fd, parameters, arguments)                                             \
    INTERPOSE(int, name, parameters, arguments, if (is_kept(path)) return 0,                       \
              note_lookup(result == 0, EVENT_REMOVED, folder_fd, path))
#define READ_LINK(name, folder_fd, parameters, arguments)                                          \
    INTERPOSE(ssize_t, name, parameters, arguments, , note_link(result, folder_fd, path))
#define RESOLVE(name, parameters, arguments)                                                       \
    INTERPOSE(char *, name, parameters, arguments, , note_resolved(result, path))
#define SCAN(name, entry)                                                                          \
    ON_PATH(EVENT_LISTED, name, AT_FDCWD,                                                          \
            (const char *path, entry ***list, int (*keep)(const entry *),                          \
             int (*order)(const entry **, const entry **)),                                        \
            (path, list, keep, order))
/* These walk folders by calls that stay inside the C library. */
#define WALK(type, name)                                                                           \
    INTERPOSE(type, name, (void *a, void *b, void *c, void *d), (a, b, c, d), ,                    \
              note_text(EVENT_LOST, 0, 0, #name))

/* clang-format off */
OPEN(open)
OPEN(open64)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_CHECKED(__open_2)
OPEN_CHECKED(__open64_2)
OPEN_AT_CHECKED(__openat_2)
OPEN_AT_CHECKED(__openat64_2)
/* `how` begins with the flags. */
INTERPOSE(int, openat2, (int at, const char *path, const struct open_how *how, size_t size),
          (at, path, how, size), ,
          note_open(result, result < 0 && errno == EFAULT ? O_RDONLY : (int)*(const uint64_t *)how, at, path))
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
LOOKUP(euidaccess, AT_FDCWD, (const char *path, int how), (path, how))

INTERPOSE(DIR *, opendir, (const char *path), (path), ,
          note_lookup(result != NULL, EVENT_LISTED, AT_FDCWD, path))
INTERPOSE(DIR *, fdopendir, (int fd), (fd), , note_path(EVENT_LISTED, fd, ".", 0))
SCAN(scandir, struct dirent)
SCAN(scandir64, struct dirent64)
WALK(int, glob)
WALK(int, glob64)
WALK(int, ftw)
WALK(int, ftw64)
WALK(int, nftw)
WALK(int, nftw64)
WALK(int, wordexp)
WALK(void *, fts_open)
WALK(void *, fts64_open)

RESOLVE(realpath, (const char *path, char *out), (path, out))
RESOLVE(__realpath_chk, (const char *path, char *out, size_t size), (path, out, size))
RESOLVE(canonicalize_file_name, (const char *path), (path))
READ_LINK(readlinkat, at, (int at, const char *path, char *out, size_t size), (at, path, out, size))
READ_LINK(__readlink_chk, AT_FDCWD, (const char *path, char *out, size_t size, size_t room),
          (path, out, size, room))
READ_LINK(__readlinkat_chk, at, (int at, const char *path, char *out, size_t size, size_t room),
          (at, path, out, size, room))
INTERPOSE(int, chdir, (const char *path), (path),
          (void)access(path, F_OK); note_path(EVENT_RESOLVED, AT_FDCWD, path, 0), )

WRITE(creat, AT_FDCWD, (const char *path, mode_t mode), (path, mode))
WRITE(creat64, AT_FDCWD, (const char *path, mode_t mode), (path, mode))
WRITE(truncate, AT_FDCWD, (const char *path, off_t size), (path, size))
WRITE(truncate64, AT_FDCWD, (const char *path, off64_t size), (path, size))
WRITE(mkdir, AT_FDCWD, (const char *path, mode_t mode), (path, mode))
WRITE(mkdirat, at, (int at, const char *path, mode_t mode), (at, path, mode))
WRITE(chmod, AT_FDCWD, (const char *path, mode_t mode), (path, mode))
WRITE(fchmodat, at, (int at, const char *path, mode_t mode, int flags), (at, path, mode, flags))
WRITE(symlink, AT_FDCWD, (const char *target, const char *path), (target, path))
WRITE(symlinkat, at, (const char *target, int at, const char *path), (target, at, path))
INTERPOSE(int, link, (const char *from, const char *path), (from, path), ,
          note_text(EVENT_LOST, 0, 0, "link"))
INTERPOSE(int, linkat, (int from_at, const char *from, int at, const char *path, int flags),
          (from_at, from, at, path, flags), , note_text(EVENT_LOST, 0, 0, "linkat"))
WRITE(mkstemp, AT_FDCWD, (char *path), (path))
WRITE(mkstemp64, AT_FDCWD, (char *path), (path))
WRITE(mkstemps, AT_FDCWD, (char *path, int length), (path, length))
WRITE(mkstemps64, AT_FDCWD, (char *path, int length), (path, length))
WRITE(mkostemp, AT_FDCWD, (char *path, int flags), (path, flags))
WRITE(mkostemp64, AT_FDCWD, (char *path, int flags), (path, flags))
WRITE(mkostemps, AT_FDCWD, (char *path, int length, int flags), (path, length, flags))
WRITE(mkostemps64, AT_FDCWD, (char *path, int length, int flags), (path, length, flags))
INTERPOSE(char *, mkdtemp, (char *path), (path), , note_path(EVENT_WROTE, AT_FDCWD, result, 0))
RENAME(rename, AT_FDCWD, AT_FDCWD, (const char *from, const char *path), (from, path))
RENAME(renameat, from_at, at, (int from_at, const char *from, int at, const char *path),
       (from_at, from, at, path))
RENAME(renameat2, from_at, at,
       (int from_at, const char *from, int at, const char *path, unsigned flags),
       (from_at, from, at, path, flags))
REMOVE(unlink, AT_FDCWD, (const char *path), (path))
REMOVE(unlinkat, at, (int at, const char *path, int flags), (at, path, flags))
REMOVE(remove, AT_FDCWD, (const char *path), (path))
REMOVE(rmdir, AT_FDCWD, (const char *path), (path))
/* clang-format on */

/* jemalloc calls this while it starts, when dlsym must not allocate. */
ssize_t readlink(const char *path, char *out, size_t size)
{
    const ssize_t length = syscall(SYS_readlinkat, AT_FDCWD, path, out, size);
    note_link(length, AT_FDCWD, path);
    return length;
}

/* Programs built for glibc before 2.33, NVIDIA's among them, call these. dlsym no longer finds
 * them. */
#define OLD_STAT(name, at, flags, ...)                                                             \
    int name(int version, __VA_ARGS__);                                                            \
    int name(int version, __VA_ARGS__)                                                             \
    {                                                                                              \
        (void)version;                                                                             \
        const int result = (int)syscall(SYS_newfstatat, at, path, out, flags);                     \
        note_lookup(result == 0, EVENT_PRESENT, at, path);                                         \
        return result;                                                                             \
    }

OLD_STAT(__xstat, AT_FDCWD, 0, const char *path, struct stat *out)
OLD_STAT(__xstat64, AT_FDCWD, 0, const char *path, struct stat64 *out)
OLD_STAT(__lxstat, AT_FDCWD, AT_SYMLINK_NOFOLLOW, const char *path, struct stat *out)
OLD_STAT(__lxstat64, AT_FDCWD, AT_SYMLINK_NOFOLLOW, const char *path, struct stat64 *out)
OLD_STAT(__fxstatat, at, flags, int at, const char *path, struct stat *out, int flags)
OLD_STAT(__fxstatat64, at, flags, int at, const char *path, struct stat64 *out, int flags)

/* NOLINTEND */
