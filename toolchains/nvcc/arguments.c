/* nvcc's command-line syntax: option forms, lists, options files and flags from the environment. */
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/nvcc/nvcc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct reader {
    struct request *request;
    struct strvec open_files; /* by real path, outermost first */
    size_t bytes_left;
};

static void read_words(struct reader *reader, const struct strvec *words);

/* Quotes group and are removed; a backslash protects the next character. */
static bool split(const char *text, const char *separators, bool escapes, struct strvec *pieces)
{
    struct buffer piece = {0};
    bool quoted = false;
    for (;; text++) {
        if (*text == '\0' || (!quoted && strchr(separators, *text) != NULL)) {
            if (piece.size > 0)
                strvec_push(pieces, piece.data);
            piece = (struct buffer){0};
            if (*text == '\0')
                return !quoted;
        } else if (*text == '"') {
            quoted = !quoted;
        } else {
            text += escapes && *text == '\\' && text[1] != '\0';
            buffer_append(&piece, text, 1);
        }
    }
}

/* Sets `value` when the word holds one. A whole name wins over a joined value: -lineinfo, -lib. */
static const struct option *find_option(const char *word, const char **value)
{
    const size_t length = strcspn(word, "=");
    const struct option *joined = NULL;
    for (const struct option *row = nvcc_options.rows; row < nvcc_options.rows + nvcc_options.count;
         row++) {
        const char *name = word[1] == '-' ? row->long_name : row->short_name;
        if (name == NULL || name[1] != word[1])
            continue;
        if (strncmp(name, word, length) == 0 && name[length] == '\0' &&
            (word[length] == '\0' || row->form != OPTION_FLAG)) {
            *value = word[length] == '\0' ? NULL : word + length + 1;
            return row;
        }
        if ((row->traits & OPTION_JOINS) != 0 && word[1] != '-')
            joined = row;
    }
    *value = joined == NULL ? NULL : word + strlen(joined->short_name);
    /* -march=native and -traditional are a host compiler's, not a -m or a -t with its number. */
    if (joined != NULL && joined->form == OPTION_VALUE && (**value < '0' || **value > '9'))
        return NULL;
    return joined;
}

static void read_text(struct reader *reader, const char *text)
{
    struct strvec words = {0};
    if (split(text, " \t\r\n", true, &words))
        read_words(reader, &words);
    else
        request_limit_route(reader->request, ROUTE_EXEC, REASON_BAD_ARGUMENTS);
}

static const char *options_file_fault(struct reader *reader, const char *path, struct buffer *text)
{
    if (strvec_contains(&reader->open_files, path_real(path)))
        return "it includes itself";
    if (reader->open_files.count >= NVCC_OPTIONS_FILE_MAX_DEPTH)
        return text_format("options files nest more than %d deep", NVCC_OPTIONS_FILE_MAX_DEPTH);
    if (!file_read(path, reader->bytes_left, text)) {
        if (errno == EFBIG)
            return text_format("options files hold more than %zu MiB",
                               NVCC_OPTIONS_FILES_MAX_SIZE >> 20);
        request_limit_route(reader->request, ROUTE_EXEC, REASON_BAD_ARGUMENTS);
    }
    if (text_starts(buffer_text(text), "\xef\xbb\xbf"))
        return "line 1 starts with a byte order mark, which nvcc cannot read; save it without one";
    /* Each file costs something, so that many small ones end too. */
    const size_t cost = text->size + 4096;
    reader->bytes_left -= cost < reader->bytes_left ? cost : reader->bytes_left;
    return NULL;
}

static void read_options_file(struct reader *reader, const char *path)
{
    struct request *request = reader->request;
    struct stat status;
    struct buffer text = {0};
    if (request->error != NULL)
        return;
    /* Reading a pipe would leave nothing for nvcc. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        request_limit_route(request, ROUTE_EXEC, REASON_BAD_ARGUMENTS);
        return;
    }
    const char *fault = options_file_fault(reader, path, &text);
    if (fault != NULL) {
        request->error = text_format("options file %s: %s", path, fault);
        return;
    }
    /* nvcc removes backslashes in more than one pass, which the words here do not follow. */
    if (strchr(buffer_text(&text), '\\') == NULL)
        strvec_push(&request->expanded_files, path);
    strvec_push(&reader->open_files, path_real(path));
    read_text(reader, buffer_text(&text));
    strvec_remove(&reader->open_files, reader->open_files.count - 1);
}

static void read_value(struct reader *reader, struct argument *argument, const char *value)
{
    const struct option *option = argument->option;
    if (option->form == OPTION_VALUE) {
        strvec_push(&argument->values, value);
        return;
    }
    (void)split(value, ",", (option->traits & OPTION_PATH) == 0, &argument->values);
    if (!text_equal(option->long_name, "--options-file"))
        return;
    /* Reading adds arguments, which moves this one. */
    const struct strvec paths = argument->values;
    for (size_t i = 0; i < paths.count; i++)
        read_options_file(reader, paths.items[i]);
}

static void read_words(struct reader *reader, const struct strvec *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *value = NULL;
        if (word[0] == '\0')
            continue;
        struct argument *argument = arguments_add(&reader->request->arguments);
        strvec_push(&argument->words, word);
        argument->is_input = word[0] != '-' || word[1] == '\0';
        if (argument->is_input)
            strvec_push(&argument->values, word);
        else
            argument->option = find_option(word, &value);
        if (argument->option == NULL || argument->option->form == OPTION_FLAG)
            continue;
        if (value == NULL && i + 1 < words->count) {
            value = words->items[++i];
            strvec_push(&argument->words, value);
        }
        if (value == NULL)
            request_limit_route(reader->request, ROUTE_EXEC, REASON_BAD_ARGUMENTS);
        else
            read_value(reader, argument, value);
    }
}

static void read_variable(struct reader *reader, const char *name)
{
    const char *text = getenv(name);
    if (text == NULL)
        return;
    read_text(reader, text);
    if (strpbrk(text, "\\\"") != NULL)
        strvec_push(&reader->request->key_words, text);
}

void nvcc_read_arguments(struct request *request)
{
    struct reader reader = {.request = request, .bytes_left = NVCC_OPTIONS_FILES_MAX_SIZE};
    read_variable(&reader, "NVCC_PREPEND_FLAGS");
    read_words(&reader, &request->args);
    read_variable(&reader, "NVCC_APPEND_FLAGS");
}
