#include "toolchains/toolkit.h"

#include "support/file.h"
#include "support/hash.h"
#include "support/path.h"
#include "support/process.h"
#include "support/wire.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MEMO_FORMAT 1
#define ANSWER_SECONDS 60

/* A script stays the same when the program that it runs is upgraded. */
static bool is_script(const char *path)
{
    char start[2] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    (void)file_read_up_to(fd, start, sizeof start);
    close(fd);
    return memcmp(start, "#!", sizeof start) == 0;
}

static const char *memo_path(const char *cache_dir, const struct strvec *argv)
{
    struct stat status;
    if (cache_dir == NULL || stat(argv->items[0], &status) != 0 || is_script(argv->items[0]))
        return NULL;
    struct buffer key = {0};
    wire_put_number(&key, MEMO_FORMAT);
    wire_put_number(&key, hash_signature(&status));
    wire_put_texts(&key, argv);
    return text_format("%s/probes/%s", cache_dir, hash_hex(hash_buffer(&key)));
}

/* A memo is the digest of the text, then the text. */
static const char *read_memo(const char *path)
{
    struct buffer memo = {0};
    if (!file_read(path, 1 << 20, &memo))
        return NULL;
    const char *end = strchr(buffer_text(&memo), '\n');
    if (end == NULL || !text_starts(memo.data, hash_hex(hash_text(end + 1))))
        return NULL;
    return end + 1;
}

const char *program_output(const char *cache_dir, const struct strvec *argv)
{
    const char *path = memo_path(cache_dir, argv);
    const char *text = path == NULL ? NULL : read_memo(path);
    if (text != NULL)
        return text;

    struct buffer output = {0};
    struct process_options options = {.env = STRVEC("LC_ALL=C"), .timeout_seconds = ANSWER_SECONDS};
    if (!process_succeeded(process_run(argv, &options, &output, &output)))
        return NULL;
    text = buffer_text(&output);
    /* The store makes the cache folder, with the permissions that it must have. */
    if (path != NULL && file_is_folder(cache_dir) && file_make_folders(path_folder(path), 0777)) {
        const char *memo = text_format("%s\n%s", hash_hex(hash_text(text)), text);
        (void)atomic_file_write(path, memo, strlen(memo), 0666);
    }
    return text;
}
