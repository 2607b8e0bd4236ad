#include "support/marker.h"

#include "support/process.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

double marker_age(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return INFINITY;
    /* A time far ahead, from a clock that was set back, must not stay recent for ever. */
    const double age =
        process_clock() - (double)status.st_mtim.tv_sec - (double)status.st_mtim.tv_nsec / 1e9;
    return age < 0 ? -age : age;
}

void marker_touch(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) {
        futimens(fd, NULL);
        close(fd);
    }
}

bool marker_first_in_build(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return true;
    flock(fd, LOCK_EX);
    /* Its size tells a marker that was claimed from one that was only just created. */
    const bool first = lseek(fd, 0, SEEK_END) == 0 || marker_age(path) >= MARKER_BUILD_GAP_SECONDS;
    if (ftruncate(fd, 1) == 0)
        futimens(fd, NULL);
    close(fd);
    return first;
}
