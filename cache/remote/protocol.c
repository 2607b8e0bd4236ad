#include "cache/remote/protocol.h"

#include <stdlib.h>
#include <unistd.h>

void serve_message(enum message_kind kind, const void *contents, size_t size)
{
    if (!message_send(STDIN_FILENO, kind, contents, size))
        _exit(EXIT_SUCCESS);
}

void serve_data(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += MESSAGE_MAX_CONTENTS)
        serve_message(MESSAGE_DATA, (const char *)bytes + done,
                      size - done < MESSAGE_MAX_CONTENTS ? size - done : MESSAGE_MAX_CONTENTS);
}

void serve_progress(uint64_t bytes)
{
    serve_message(MESSAGE_PROGRESS, &bytes, sizeof bytes);
}
