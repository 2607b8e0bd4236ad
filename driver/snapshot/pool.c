#include "driver/snapshot/pool.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/marker.h"
#include "support/path.h"
#include "support/wire.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#define ABOUT ".about"

const char *pool_path(const char *cache_folder)
{
    /* A cache folder may be shared by users, and over a network by machines. */
    struct utsname machine;
    uname(&machine);
    return text_format("%s/snapshots-%u/%s", cache_folder, (unsigned)geteuid(),
                       text_replace(machine.nodename, "/", "_"));
}

bool pool_may_be_joined(const char *pool)
{
    struct stat status;
    if (!file_contains("/proc/self/status", "\nTracerPid:\t0\n"))
        return false;
    (void)mkdir(path_folder(pool), 0700);
    if (lstat(path_folder(pool), &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid() || (status.st_mode & 0077) != 0)
        return false;
    return file_make_folders(pool, 0700);
}

static const char *about_path(const char *pool, const char *name)
{
    return text_format("%s/%s" ABOUT, pool, name);
}

/* By way of a descriptor, since an address holds only 108 bytes. */
static int open_socket(const char *pool, const char *name, bool listens)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct sockaddr *general = (const struct sockaddr *)&address;
    const int folder = open(pool, O_PATH | O_DIRECTORY | O_CLOEXEC);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    const bool is_ready = listens
                              ? bind(fd, general, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0
                              : connect(fd, general, sizeof address) == 0;
    close(folder);
    if (is_ready)
        return fd;
    close(fd);
    return -1;
}

static int if_ours(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (fd < 0 ||
        (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()))
        return fd;
    close(fd);
    return -1;
}

int pool_connect(const char *pool, const char *name)
{
    return if_ours(open_socket(pool, name, false));
}

int pool_accept(const struct pool_seat *seat)
{
    return if_ours(accept4(seat->listener, NULL, NULL, SOCK_CLOEXEC));
}

void pool_sit(const struct pool_seat *seat)
{
    struct buffer pid = {0};
    /* In a front end, getpid may have been told to lie. */
    wire_put_number(&pid, (uint64_t)syscall(SYS_getpid));
    (void)file_write_fd(seat->about, pid.data, pid.size);
}

bool pool_is_dismissed(const struct pool_seat *seat)
{
    struct stat status;
    return fstat(seat->about, &status) != 0 || status.st_nlink == 0;
}

void pool_dismiss(const char *pool, const char *name)
{
    /* It looks when a caller hangs up. */
    const int fd = pool_connect(pool, name);
    (void)unlink(path_join(pool, name));
    (void)unlink(about_path(pool, name));
    close(fd);
}

bool pool_join(const char *pool, const struct pool_member *member, struct pool_seat *seat)
{
    struct buffer about = {0};
    wire_put_text(&about, member->title);
    wire_put_number(&about, member->bytes);
    *seat = (struct pool_seat){
        open(about_path(pool, member->name), O_RDWR | O_CREAT | O_CLOEXEC, 0600), -1};
    if (flock(seat->about, LOCK_EX | LOCK_NB) == 0 && ftruncate(seat->about, 0) == 0 &&
        file_write_fd(seat->about, about.data, about.size)) {
        (void)unlink(path_join(pool, member->name));
        seat->listener = open_socket(pool, member->name, true);
        (void)chmod(path_join(pool, member->name), 0600);
    }
    if (seat->listener < 0)
        close(seat->about);
    return seat->listener >= 0;
}

static int compare_idleness(const void *left, const void *right)
{
    const double first = ((const struct pool_member *)left)->idle_seconds;
    const double second = ((const struct pool_member *)right)->idle_seconds;
    return (first > second) - (first < second);
}

struct pool_members pool_list(const char *pool)
{
    struct pool_members members = {0};
    struct strvec names = {0};
    (void)file_list_folder(pool, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(pool, names.items[i]);
        const int fd = text_ends(path, ABOUT) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (fd < 0)
            continue;
        struct pool_member member = {.name = path_with_suffix(names.items[i], "")};
        struct buffer about = {0};
        (void)file_read_fd(fd, FILE_READ_LIMIT, &about);
        struct wire_reader reader = wire_read(&about);
        member.title = wire_get_text(&reader);
        member.bytes = wire_get_number(&reader);
        member.pid = reader.left > 0 ? wire_get_number(&reader) : 0;
        member.idle_seconds = marker_age(path);
        /* An empty one is just being made. */
        if (about.size > 0 && flock(fd, LOCK_SH | LOCK_NB) == 0)
            pool_dismiss(pool, member.name);
        else if (!reader.failed)
            LIST_APPEND(&members, member);
        close(fd);
    }
    if (members.count > 0)
        qsort(members.items, members.count, sizeof *members.items, compare_idleness);
    return members;
}

void pool_trim(const char *pool, uint64_t keep_bytes)
{
    const struct pool_members members = pool_list(pool);
    uint64_t bytes = 0;
    for (size_t i = 0; i < members.count; i++) {
        bytes += members.items[i].bytes;
        if (bytes > keep_bytes && members.items[i].bytes > 0)
            pool_dismiss(pool, members.items[i].name);
    }
}

size_t pool_empty(const char *pool)
{
    const struct pool_members members = pool_list(pool);
    for (size_t i = 0; i < members.count; i++) {
        const int about = open(about_path(pool, members.items[i].name), O_RDONLY | O_CLOEXEC);
        pool_dismiss(pool, members.items[i].name);
        /* Not for ever, since it may have been stopped. */
        for (int tries = 0; about >= 0 && tries < 500 && flock(about, LOCK_SH | LOCK_NB) != 0;
             tries++)
            usleep(10000);
        close(about);
    }
    return members.count;
}
