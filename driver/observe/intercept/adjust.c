/* The two things that observer.so changes in a tool: its heap's pages, and its process id. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include "driver/observe/intercept/intercept.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN: these must have the C library's names. */

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

/* cicc and gcc's collector map their heaps themselves, out of reach of the C library's setting.
 * This runs while allocators start up, so it cannot call dlsym. */
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *memory =
        (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd, offset);
    const int error = errno;
    if (memory != MAP_FAILED && size >= HUGE_PAGE_SIZE &&
        (flags & ~MAP_NORESERVE) == (MAP_PRIVATE | MAP_ANONYMOUS) &&
        intercept_variable(OBSERVER_HUGE_PAGES_VARIABLE) != NULL)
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
    const char *setting = intercept_variable(OBSERVER_PID_VARIABLE);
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
