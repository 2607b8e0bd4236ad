#include "driver/snapshot/request.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "support/wire.h"

bool snapshot_request_write(const char *folder, const struct snapshot_request *request)
{
    struct buffer bytes = {0};
    wire_put_text(&bytes, request->pool);
    wire_put_text(&bytes, request->title);
    wire_put_number(&bytes, request->budget);
    wire_put_number(&bytes, request->idle_milliseconds);
    wire_put_text(&bytes, request->resume);
    wire_put_texts(&bytes, &request->stand_ins);
    wire_put_texts(&bytes, &request->names);
    wire_put_text(&bytes, request->announcement);
    wire_put_text(&bytes, request->awaited);
    wire_put_texts(&bytes, &request->suppliers);
    for (size_t i = 0; i < request->stops.count; i++) {
        wire_put_number(&bytes, request->stops.items[i].offset);
        wire_put_text(&bytes, request->stops.items[i].shared_name);
        wire_put_text(&bytes, request->stops.items[i].own_name);
    }
    return file_write(path_join(folder, SNAPSHOT_REQUEST), bytes.data, bytes.size);
}

bool snapshot_request_read(const char *folder, struct snapshot_request *request)
{
    struct buffer bytes = {0};
    if (!file_read(path_join(folder, SNAPSHOT_REQUEST), FILE_READ_LIMIT, &bytes))
        return false;
    struct wire_reader reader = wire_read(&bytes);
    *request = (struct snapshot_request){.pool = wire_get_text(&reader)};
    request->title = wire_get_text(&reader);
    request->budget = wire_get_number(&reader);
    request->idle_milliseconds = wire_get_number(&reader);
    request->resume = wire_get_text(&reader);
    request->stand_ins = wire_get_texts(&reader);
    request->names = wire_get_texts(&reader);
    request->announcement = wire_get_text(&reader);
    request->awaited = wire_get_text(&reader);
    request->suppliers = wire_get_texts(&reader);
    while (reader.left > 0 && !reader.failed) {
        struct snapshot_stop stop = {.offset = wire_get_number(&reader)};
        stop.shared_name = wire_get_text(&reader);
        stop.own_name = wire_get_text(&reader);
        LIST_APPEND(&request->stops, stop);
    }
    return !reader.failed;
}

bool snapshot_report_write(const char *folder, struct snapshot_report report)
{
    return file_write(path_join(folder, SNAPSHOT_REPORT), &report, sizeof report);
}

struct snapshot_report snapshot_report_read(const char *folder)
{
    struct buffer bytes = {0};
    struct snapshot_report report;
    (void)file_read(path_join(folder, SNAPSHOT_REPORT), FILE_READ_LIMIT, &bytes);
    struct wire_reader reader = wire_read(&bytes);
    wire_get_fixed(&reader, &report, sizeof report);
    return report;
}
