#include "cache/remote/health.h"

#include "cache/remote/location.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/marker.h"
#include "support/path.h"
#include "support/url.h"
#include "support/wire.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    CHECK_INTERVAL_SECONDS = 10,
    NOTES_LIMIT = 4 << 20,
};

const char *health_folder(const struct store *store)
{
    if (store->remote == NULL || store->remote->url == NULL || store->dir == NULL)
        return NULL;
    const char *parent = store_folder(store, "remote");
    if (parent == NULL)
        return NULL;
    const char *server = hash_hex(hash_text(url_without_secrets(store->remote->url, URL_BARE)));
    const char *folder = text_format("%s/%u-%.16s", parent, (unsigned)geteuid(), server);
    return file_make_folders(folder, 0700) ? folder : NULL;
}

/* Mending a setting ends an outage. Sixteen bits tell settings apart and give no password away. */
static const char *outage_path(const struct remote *remote, const char *folder)
{
    struct location location;
    struct buffer settings = {0};
    wire_put_text(&settings, location_parse(remote, &location));
    wire_put_text(&settings, text_format("%s %g", remote->url, remote->timeout_seconds));
    const char *const files[] = {remote->ca_file, location.certificate_file, location.key_file};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        wire_put_text(&settings, files[i] == NULL ? NULL : path_real(files[i]));
    const struct strvec names = location_variable_names();
    /* The helper has the files' paths in another spelling. */
    for (size_t i = 0; i < names.count; i++)
        if (!text_matches_any(names.items[i], TEXTS(CERTIFICATE_VARIABLE, KEY_VARIABLE)))
            wire_put_text(&settings, location_variable(&location, names.items[i]));
    return text_format("%s/outage-%.4s", folder, hash_hex(hash_buffer(&settings)));
}

static bool is_current(const char *path)
{
    return marker_age(path) < MARKER_BUILD_GAP_SECONDS;
}

/* An outage file holds the key to try again, and the problem. */
static const char *read_outage(const char *path, struct digest *key)
{
    struct buffer contents = {0};
    (void)file_read(path, NOTES_LIMIT, &contents);
    struct wire_reader reader = wire_read(&contents);
    wire_get_fixed(&reader, key->bytes, sizeof key->bytes);
    return wire_get_text(&reader);
}

const char *health_outage(const struct remote *remote, const char *folder)
{
    const char *path = outage_path(remote, folder);
    struct digest key;
    return is_current(path) ? read_outage(path, &key) : NULL;
}

void health_note_outage(const struct remote *remote, const char *folder, struct transfer transfer,
                        struct digest key)
{
    /* A server that is too slow for an entry may still be quick to say that it has none. */
    const struct digest retried = transfer.status == TRANSFER_TIMED_OUT ? key : (struct digest){0};
    struct buffer contents = {0};
    buffer_append(&contents, retried.bytes, sizeof retried.bytes);
    wire_put_text(&contents, transfer.problem);
    const char *path = outage_path(remote, folder);
    /* On a full disk, an empty file still spares the other calls the wait. */
    if (!atomic_file_write(path, contents.data, contents.size, 0600))
        marker_touch(path);
}

struct transfer health_check(const struct remote *remote, const char *folder)
{
    const char *path = outage_path(remote, folder);
    struct digest key;
    (void)read_outage(path, &key);
    const struct transfer transfer = session_get(remote, key, -1);
    if (transfer.status == TRANSFER_DONE && hash_equal(key, (struct digest){0}))
        return (struct transfer){TRANSFER_FAILED,
                                 "it answers with something other than cache entries"};
    if (transfer_is_answered(transfer))
        unlink(path);
    return transfer;
}

void health_note_delay(const char *folder, const char *problem)
{
    const char *path = path_join(folder, "delayed");
    if (problem == NULL)
        unlink(path);
    else if (!atomic_file_write(path, problem, strlen(problem), 0600))
        marker_touch(path);
}

const char *health_delay(const char *folder)
{
    const char *path = path_join(folder, "delayed");
    struct buffer problem = {0};
    return is_current(path) && file_read(path, NOTES_LIMIT, &problem) ? buffer_text(&problem)
                                                                      : NULL;
}

static struct strvec read_losses(const char *path)
{
    struct buffer contents = {0};
    (void)file_read(path, NOTES_LIMIT, &contents);
    return strvec_split(buffer_text(&contents), "\n");
}

void health_note_loss(const char *folder, const char *problem)
{
    const char *line = text_format("%s\n", problem);
    const int fd = open(path_join(folder, "lost"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    if (lseek(fd, 0, SEEK_END) > NOTES_LIMIT / 2 && ftruncate(fd, 0) != 0)
        line = "";
    (void)file_write_fd(fd, line, strlen(line));
    close(fd);
}

struct strvec health_take_losses(const char *folder)
{
    const char *path = path_join(folder, "lost");
    const struct strvec losses = read_losses(path);
    unlink(path);
    return losses;
}

static void warn_of_losses(const struct remote *remote, const char *folder)
{
    const char *path = path_join(folder, "lost");
    if (remote->read_only || !is_current(path) ||
        !marker_first_in_build(path_join(folder, "lost.told")))
        return;
    const struct strvec losses = read_losses(path);
    if (losses.count > 0)
        text_notify("warning: shared cache %s: an upload was lost: %s",
                    url_without_secrets(remote->url, URL_BARE), losses.items[losses.count - 1]);
}

static void warn_of_delay(const struct remote *remote, const char *folder)
{
    const char *problem = remote->read_only ? NULL : health_delay(folder);
    if (problem != NULL && marker_first_in_build(path_join(folder, "delayed.told")))
        text_notify("warning: shared cache %s: uploads are waiting: %s",
                    url_without_secrets(remote->url, URL_BARE), problem);
}

enum health health_consult(const struct remote *remote, const char *folder)
{
    const char *path = outage_path(remote, folder);
    const double age = marker_age(path);
    if (age >= MARKER_BUILD_GAP_SECONDS) {
        warn_of_losses(remote, folder);
        warn_of_delay(remote, folder);
        return HEALTH_GOOD;
    }
    struct digest key;
    if (marker_first_in_build(text_format("%s.told", path)))
        text_notify("warning: shared cache %s: %s; building without it",
                    url_without_secrets(remote->url, URL_BARE), read_outage(path, &key));
    if (age < CHECK_INTERVAL_SECONDS)
        return HEALTH_OUT;
    marker_touch(path);
    return HEALTH_OUT_CHECK_DUE;
}
