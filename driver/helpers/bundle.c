/* cudacc-bundle FOLDER DESTINATION MAX_SIZE, with the metadata's items on stdin: turns a staged
 * folder into a bundle. When it fails, it prints the cause. */
#include "driver/bundle/package.h"
#include "driver/commands/report.h"
#include "support/file.h"
#include "support/path.h"
#include "support/wire.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *read_value(struct wire_reader *reader, uint64_t item)
{
    if (item == METADATA_TEXT) {
        const char *text = wire_get_text(reader);
        return report_json_text(text[0] == '\0' ? NULL : text);
    }
    if (item == METADATA_WORD)
        return bundle_json_word(wire_get_text(reader));
    if (item == METADATA_TEXTS || item == METADATA_WORDS) {
        const struct strvec texts = wire_get_texts(reader);
        return item == METADATA_WORDS ? bundle_json_words(&texts) : report_json_texts(&texts);
    }
    const uint64_t number = wire_get_number(reader);
    return item == METADATA_TRUTH ? json_boolean(number != 0) : json_integer((json_int_t)number);
}

static json_t *read_metadata(struct wire_reader *reader)
{
    json_t *metadata = json_object();
    json_t *current = metadata;
    while (reader->left > 0 && !reader->failed) {
        const uint64_t item = wire_get_number(reader);
        const char *key = wire_get_text(reader);
        if (item == METADATA_LIST) {
            json_object_set_new(metadata, key, json_array());
        } else if (item == METADATA_SECTION) {
            current = json_object();
            json_object_set_new(metadata, key, current);
        } else if (item == METADATA_ELEMENT) {
            current = json_object();
            reader->failed |= json_array_append_new(json_object_get(metadata, key), current) != 0;
        } else {
            json_object_set_new(current, key, read_value(reader, item));
        }
    }
    return metadata;
}

static bool write_documents(const char *folder, json_t *metadata)
{
    struct package package = {.reproduction = reproduction_read(metadata, folder)};
    locations_find(&package.reproduction, metadata);
    reproduction_store(&package.reproduction, metadata);
    for (size_t i = 0; i < package.reproduction.locations.count; i++) {
        const struct location *location = &package.reproduction.locations.items[i];
        if (text_equal(location->variable, LOCATION_SUPPORT) &&
            !package_add_tree(&package.files, location->path, LOCATION_SUPPORT, true))
            return false;
    }
    return package_write_bundle(&package, metadata, NULL, folder);
}

static const char *complete(const char *folder)
{
    struct buffer items = {0};
    if (!file_read_fd(STDIN_FILENO, BUNDLE_MAX_METADATA_SIZE / 4, &items))
        return text_format("cannot read its manifest: %s", strerror(errno));
    struct wire_reader reader = wire_read(&items);
    json_t *metadata = read_metadata(&reader);
    const bool written = !reader.failed && write_documents(folder, metadata);
    json_decref(metadata);
    return written ? NULL : "cannot write its manifest, script and report";
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        text_notify("cudacc-bundle is run by cudacc; see 'cudacc help bundle'");
        return EXIT_FAILURE;
    }
    const char *folder = argv[1];
    const char *destination = argv[2];
    const uint64_t max_size = strtoull(argv[3], NULL, 10);
    const char *problem = complete(folder);
    if (problem == NULL)
        problem = bundle_pack(folder, destination, max_size);
    if (problem != NULL) {
        (void)fputs(problem, stderr);
        return EXIT_FAILURE;
    }
    bundle_trim(path_folder(destination), max_size, destination);
    return EXIT_SUCCESS;
}
