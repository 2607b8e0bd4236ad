/* What a program starts with, the programs that it starts, and its variables and clock. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include "driver/observe/intercept/intercept.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN: these must have the C library's names, and types from macro arguments. */

bool intercept_is_interpreter;

static uint64_t inode_of(int fd, const char *path)
{
    struct stat status;
    const int error = errno;
    const long failed = syscall(SYS_newfstatat, fd, path, &status, AT_EMPTY_PATH);
    errno = error;
    return failed != 0 ? 0 : status.st_ino;
}

static bool is_one_of(const char *word, size_t length, const char *const *words)
{
    while (*words != NULL && (strncmp(word, *words, length) != 0 || (*words)[length] != '\0'))
        words++;
    return *words != NULL;
}

/* FNV-1a. */
static uint64_t digest(const void *bytes, size_t size)
{
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return sum;
}

/* Of all that a wrapper can hand on through exec, less what any shell changes: the order of the
 * variables, some of its own, and those with odd names, such as bash's functions. */
static uint64_t digest_inheritance(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    uint64_t state[RLIM_NLIMITS + 6] = {mask, inode_of(AT_FDCWD, "."), inode_of(STDOUT_FILENO, ""),
                                        inode_of(STDERR_FILENO, ""),
                                        (uint64_t)getpriority(PRIO_PROCESS, 0)};
    for (char **setting = environ; setting != NULL && *setting != NULL; setting++) {
        const size_t length =
            strspn(*setting, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
        if ((*setting)[length] == '=' &&
            !is_one_of(*setting, length, TEXTS("_", "PWD", "OLDPWD", "SHLVL", "PS1", "PS2")))
            state[5] += digest(*setting, strlen(*setting));
    }
    struct rlimit limit;
    for (unsigned i = 0; i < RLIM_NLIMITS; i++)
        state[6 + i] = getrlimit(i, &limit) == 0 ? limit.rlim_cur : 0;
    return digest(state, sizeof state);
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (strchr(library->dlpi_name, '/') != NULL)
        note_path(EVENT_LOADED, AT_FDCWD, library->dlpi_name, 0);
    return 0;
}

/* Again at the end, for what dlopen brought in. */
__attribute__((destructor)) static void note_libraries(void)
{
    dl_iterate_phdr(note_library, NULL);
}

__attribute__((constructor)) static void note_program(int argc, char **argv)
{
    const int error = errno;
    const char *program = (const char *)getauxval(AT_EXECFN);
    const uint64_t inode = inode_of(AT_FDCWD, program);
    char image[PATH_MAX];
    const ssize_t length =
        syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", image, sizeof image - 1);
    image[length < 0 ? 0 : length] = '\0';
    note_path(EVENT_EXECUTED, AT_FDCWD, program, inode);
    intercept_is_interpreter =
        inode != inode_of(AT_FDCWD, image) ||
        is_one_of(basename(image), strlen(basename(image)),
                  TEXTS("sh", "dash", "bash", "ksh", "mksh", "zsh", "csh", "tcsh")) ||
        strncmp(basename(image), "python", strlen("python")) == 0 ||
        strncmp(basename(image), "perl", strlen("perl")) == 0;
    if (intercept_is_interpreter)
        note_text(EVENT_INTERPRETER, 0, 0, "");
    note_text(EVENT_INHERITED, 0, digest_inheritance(), "");
    for (int i = 1; i < argc; i++)
        note_text(EVENT_ARGUMENT, 0, 0, argv[i]);
    note_path(EVENT_LOADED, AT_FDCWD, image, 0);
    note_libraries();
    errno = error;
}

/* Of the file that the C library's search of PATH finds. */
static uint64_t program_inode(const char *path, bool searches)
{
    if (!searches || strchr(path, '/') != NULL)
        return inode_of(AT_FDCWD, path);
    const int error = errno;
    const char *list = intercept_variable("PATH");
    uint64_t inode = 0;
    for (list = list == NULL ? "/bin:/usr/bin" : list; inode == 0 && list != NULL;) {
        char candidate[PATH_MAX];
        const int length = (int)strcspn(list, ":");
        snprintf(candidate, sizeof candidate, "%.*s%s%s", length, list, length == 0 ? "" : "/",
                 path);
        if (syscall(SYS_faccessat, AT_FDCWD, candidate, X_OK) == 0)
            inode = inode_of(AT_FDCWD, candidate);
        list = list[length] == '\0' ? NULL : list + length + 1;
    }
    errno = error;
    return inode;
}

/* A shell's search of PATH is a run of these. */
static void note_not_started(const char *path)
{
    const int error = errno;
    note_text(EVENT_NOT_STARTED, 0, 0, "");
    if (strchr(path, '/') != NULL)
        (void)access(path, X_OK);
    errno = error;
}

/* The shell that `system` starts is in a process whose id we do not learn. */
static void check_inheritance(void)
{
    const char *libraries = intercept_variable("LD_PRELOAD");
    if (intercept_variable(OBSERVER_LOG_VARIABLE) == NULL || libraries == NULL ||
        strstr(libraries, "/proc/") == NULL)
        note_text(EVENT_LOST, 0, 0, "system");
}

#define START(name, inode, parameters, arguments)                                                  \
    INTERPOSE(int, name, parameters, arguments, note_text(EVENT_STARTING, 0, inode, ""),           \
              note_not_started(path))
#define SPAWN(name, searches)                                                                      \
    INTERPOSE(int, name,                                                                           \
              (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,           \
               const posix_spawnattr_t *attributes, char *const argv[], char *const env[]),        \
              (pid, path, actions, attributes, argv, env), pid_t own;                              \
              pid = pid == NULL ? &own : pid,                                                      \
              if (result == 0) note_text(EVENT_SPAWNED, *pid, program_inode(path, searches), ""))
/* These do not tell the child's id. */
#define SPAWN_BY_DESCRIPTOR(name)                                                                  \
    INTERPOSE(int, name,                                                                           \
              (int *fd, const char *path, const posix_spawn_file_actions_t *actions,               \
               const posix_spawnattr_t *attributes, char *const argv[], char *const env[]),        \
              (fd, path, actions, attributes, argv, env), ,                                        \
              if (result == 0) note_text(EVENT_LOST, 0, 0, #name))
/* The C library's would not come back through the functions above. */
#define START_FROM_LIST(name, call)                                                                \
    int name(const char *path, const char *first, ...)                                             \
    {                                                                                              \
        va_list rest;                                                                              \
        size_t count = 1;                                                                          \
        va_start(rest, first);                                                                     \
        for (const char *word = first; word != NULL; word = va_arg(rest, char *))                  \
            count++;                                                                               \
        va_end(rest);                                                                              \
        char *argv[count];                                                                         \
        va_start(rest, first);                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            argv[i] = i == 0 ? (char *)first : va_arg(rest, char *);                               \
        const int result = call;                                                                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
#define CLOCK(name, parameters, arguments)                                                         \
    INTERPOSE(struct tm *, name, parameters, arguments, , note_text(EVENT_CLOCK, 0, 0, ""))

/* clang-format off */
START(execve, program_inode(path, false),
      (const char *path, char *const argv[], char *const env[]), (path, argv, env))
START(execv, program_inode(path, false), (const char *path, char *const argv[]), (path, argv))
START(execvp, program_inode(path, true), (const char *path, char *const argv[]), (path, argv))
START(execvpe, program_inode(path, true),
      (const char *path, char *const argv[], char *const env[]), (path, argv, env))
START(execveat, inode_of(at, path),
      (int at, const char *path, char *const argv[], char *const env[], int flags),
      (at, path, argv, env, flags))
INTERPOSE(int, fexecve, (int fd, char *const argv[], char *const env[]), (fd, argv, env),
          note_text(EVENT_LOST, 0, 0, "fexecve"), )
START_FROM_LIST(execl, execv(path, argv))
START_FROM_LIST(execlp, execvp(path, argv))
START_FROM_LIST(execle, execve(path, argv, va_arg(rest, char **)))
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)
SPAWN_BY_DESCRIPTOR(pidfd_spawn)
SPAWN_BY_DESCRIPTOR(pidfd_spawnp)
INTERPOSE(int, system, (const char *command), (command), check_inheritance(), )
INTERPOSE(FILE *, popen, (const char *command, const char *mode), (command, mode),
          check_inheritance(), )
CLOCK(localtime, (const time_t *when), (when))
CLOCK(localtime_r, (const time_t *when, struct tm *out), (when, out))
/* clang-format on */

char *getenv(const char *name)
{
    note_text(EVENT_VARIABLE, 0, 0, name);
    return (char *)intercept_variable(name);
}

char *secure_getenv(const char *name) __attribute__((alias("getenv")));

/* NOLINTEND */
