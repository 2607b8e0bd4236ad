#include "driver/distribute/order.h"

#include "cache/entry.h"
#include "support/wire.h"

#include <fcntl.h>
#include <unistd.h>

/* An order's key. Change it with the format, and other releases' workers refuse the order. */
#define ORDER_FORMAT "cudacc order 1"

static bool read_entry(const char *path, struct digest key, struct buffer *record,
                       const struct strvec *files)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool sound = entry_read(fd, key, record, files);
    close(fd);
    return sound;
}

bool order_write(const char *path, const struct order *order, struct digest *id)
{
    struct buffer record = {0};
    wire_put_text(&record, order->tool);
    wire_put_texts(&record, &order->digests);
    wire_put_texts(&record, &order->args);
    wire_put_texts(&record, &order->env);
    wire_put_text(&record, order->folder);
    wire_put_texts(&record, &order->inputs);
    wire_put_texts(&record, &order->outputs);
    wire_put_number(&record, order->fixed_pid);
    wire_put_number(&record, order->terminal_stderr);
    wire_put_number(&record, order->timeout_milliseconds);
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    const bool written = entry_write(fd, hash_text(ORDER_FORMAT), &record, &order->inputs);
    return close(fd) == 0 && written && hash_file(path, id);
}

bool order_read(const char *path, struct order *order, const struct strvec *inputs,
                struct digest *id)
{
    struct buffer record = {0};
    if (!read_entry(path, hash_text(ORDER_FORMAT), &record, inputs) || !hash_file(path, id))
        return false;
    struct wire_reader reader = wire_read(&record);
    order->tool = wire_get_text(&reader);
    order->digests = wire_get_texts(&reader);
    order->args = wire_get_texts(&reader);
    order->env = wire_get_texts(&reader);
    order->folder = wire_get_text(&reader);
    order->inputs = wire_get_texts(&reader);
    order->outputs = wire_get_texts(&reader);
    order->fixed_pid = wire_get_number(&reader);
    order->terminal_stderr = wire_get_number(&reader) != 0;
    order->timeout_milliseconds = wire_get_number(&reader);
    return !reader.failed;
}

bool reply_write(int fd, struct digest id, const struct reply *reply, const struct strvec *outputs)
{
    struct buffer record = {0};
    wire_put_number(&record, reply->succeeded);
    wire_put_bytes(&record, reply->out.data, reply->out.size);
    wire_put_bytes(&record, reply->err.data, reply->err.size);
    return entry_write(fd, id, &record, reply->succeeded ? outputs : NULL);
}

bool reply_read(const char *path, struct digest id, struct reply *reply,
                const struct strvec *outputs)
{
    struct buffer record = {0};
    if (!read_entry(path, id, &record, NULL))
        return false;
    struct wire_reader reader = wire_read(&record);
    reply->succeeded = wire_get_number(&reader) != 0;
    reply->out = wire_get_bytes(&reader);
    reply->err = wire_get_bytes(&reader);
    return !reader.failed && (!reply->succeeded || read_entry(path, id, &record, outputs));
}
