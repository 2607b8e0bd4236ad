/* Linked into the release. Its libzstd can use threads, which cudacc never asks for. These two
 * would make every hit load glibc 2.28's libpthread. */
#include <errno.h>
#include <pthread.h>

/* NOLINTBEGIN: these must be as the C library declares them. */

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    (void)thread, (void)attributes, (void)run, (void)argument;
    return EAGAIN;
}

int pthread_join(pthread_t thread, void **result)
{
    (void)thread, (void)result;
    return ESRCH;
}

/* NOLINTEND */
