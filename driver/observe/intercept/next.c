/* Finding the function that a wrapper calls, in whichever glibc the program runs on. */
#include "driver/observe/intercept/intercept.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_openat2
#define SYS_openat2 437 /* on every processor */
#endif

static int own_fstatat(int at, const char *path, void *out, int flags)
{
    return (int)syscall(SYS_newfstatat, at, path, out, flags);
}

static int own_stat(const char *path, void *out)
{
    return own_fstatat(AT_FDCWD, path, out, 0);
}

static int own_lstat(const char *path, void *out)
{
    return own_fstatat(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
}

static int own_openat2(int at, const char *path, const void *how, size_t size)
{
    return (int)syscall(SYS_openat2, at, path, how, size);
}

static int own_execveat(int at, const char *path, char *const argv[], char *const env[], int flags)
{
    return (int)syscall(SYS_execveat, at, path, argv, env, flags);
}

static int cannot_spawn(void)
{
    return ENOSYS;
}

typedef void (*any_function)(void);

/* glibc 2.28 lacks these. A program that asks whether they exist finds our wrappers, and so may
 * call them all the same. */
static const struct {
    const char *name;
    any_function function;
} substitutes[] = {
    {"stat", (any_function)own_stat},
    {"stat64", (any_function)own_stat},
    {"lstat", (any_function)own_lstat},
    {"lstat64", (any_function)own_lstat},
    {"fstatat", (any_function)own_fstatat},
    {"fstatat64", (any_function)own_fstatat},
    {"openat2", (any_function)own_openat2},
    {"execveat", (any_function)own_execveat},
    {"pidfd_spawn", (any_function)cannot_spawn},
    {"pidfd_spawnp", (any_function)cannot_spawn},
};

void *intercept_next(const char *name)
{
    /* A newer port of glibc has only the one version, under another number. */
    static const char *const versions[][2] = {
        {"realpath", "GLIBC_2.3"}, {"posix_spawn", "GLIBC_2.15"}, {"posix_spawnp", "GLIBC_2.15"},
        {"glob", "GLIBC_2.27"},    {"glob64", "GLIBC_2.27"},      {"nftw", "GLIBC_2.3.3"},
        {"nftw64", "GLIBC_2.3.3"},
    };
    void *found = NULL;
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        if (strcmp(versions[i][0], name) == 0)
            found = dlvsym(RTLD_NEXT, name, versions[i][1]);
    if (found == NULL)
        found = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; found == NULL && i < sizeof substitutes / sizeof *substitutes; i++)
        if (strcmp(substitutes[i].name, name) == 0)
            memcpy(&found, &substitutes[i].function, sizeof found);
    return found;
}
