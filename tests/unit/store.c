#include "cache/store.h"

#include "cache/results.h"
#include "cache/store/plain_entry.h"
#include "support/arena.h"
#include "support/path.h"
#include "support/process.h"
#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>

static struct buffer bytes_of(const char *text)
{
    struct buffer bytes = {0};
    buffer_append_text(&bytes, text);
    return bytes;
}

/* Digests, which do not compress. */
static struct buffer noise(size_t size, size_t seed)
{
    struct buffer bytes = {0};
    while (bytes.size < size) {
        const size_t state[] = {seed, bytes.size};
        const struct digest digest = hash_bytes(state, sizeof state);
        buffer_append(&bytes, &digest, sizeof digest);
    }
    return bytes;
}

static struct digest key_number(size_t number)
{
    return hash_bytes(&number, sizeof number);
}

static struct store store_in(void **state, uint64_t max_size)
{
    return (struct store){.dir = path_join(*state, "cache"), .max_size = max_size};
}

static void files_come_back_whole_with_their_modes(void **state)
{
    static const struct {
        uint64_t compress_above;
        const char *magic;
    } forms[] = {{0, "cudaccP"}, {600006, "cudaccP"}, {600005, "cudaccE"}};
    struct store store = store_in(state, 0);
    const struct buffer large = noise(300000, 1);
    const struct strvec files = STRVEC("large", "short", "large", "empty");
    assert_true(file_write("large", large.data, large.size));
    write_text("short", "a word");
    write_text("empty", "");
    assert_int_equal(chmod("large", 0700), 0);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct strvec copies = STRVEC("copy0", "copy1", "copy2", "copy3");
        struct buffer record = bytes_of("record");
        for (size_t j = 0; j < copies.count; j++)
            write_text(copies.items[j], "before");
        store.compress_above = forms[i].compress_above;
        assert_true(store_put_outputs(&store, key_number(1), &record, &files));
        assert_true(text_starts(read_text(store_path(&store, key_number(1))), forms[i].magic));

        record = (struct buffer){0};
        assert_true(store_get(&store, key_number(1), &record, &copies));
        assert_string_equal(record.data, "record");
        assert_memory_equal(read_text(copies.items[0]), large.data, large.size);
        assert_string_equal(read_text(copies.items[1]), "a word");
        assert_memory_equal(read_text(copies.items[2]), large.data, large.size);
        assert_string_equal(read_text(copies.items[3]), "");
        assert_true(file_is_executable(copies.items[0]));
        assert_false(file_is_executable(copies.items[1]));
    }
}

static bool opens_plain(const struct buffer *entry, size_t size, size_t key)
{
    const struct strvec files = STRVEC("output");
    struct buffer record = {0};
    write_text("output", "before");
    assert_true(file_write("entry", entry->data, size));
    const int fd = open("entry", O_RDONLY);
    const bool opened = plain_entry_read(fd, key_number(key), &record, &files);
    close(fd);
    assert_string_equal(read_text("output"), opened ? "stored" : "before");
    assert_true(!opened || text_equal(record.data, "record"));
    return opened;
}

/* The sample is one file, "stored", with the record "record". */
static void the_plain_sample_of_format_1_opens_unless_damaged(void **state)
{
    enum {
        TABLE_END = 102,
        FILE_START = 4096
    };
    (void)state;
    struct buffer entry = {0};
    assert_true(file_read(path_join(getenv("CUDACC_TEST_CASES"), "plain-entry-format-1"),
                          FILE_READ_LIMIT, &entry));
    assert_true(opens_plain(&entry, entry.size, 1));
    assert_false(opens_plain(&entry, entry.size, 2));
    for (size_t i = 0; i < entry.size; i = i + 1 == TABLE_END ? FILE_START : i + 1) {
        assert_false(opens_plain(&entry, i, 1));
        entry.data[i] ^= 1;
        assert_false(opens_plain(&entry, entry.size, 1));
        entry.data[i] ^= 1;
    }
}

static void no_damage_gets_past_or_touches_an_output(void **state)
{
    const struct store store = store_in(state, 0);
    const struct strvec files = STRVEC("output");
    const char *path = store_path(&store, key_number(1));
    struct buffer record = bytes_of("record");
    struct buffer entry = {0};
    write_text("output", "stored");
    assert_true(store_put(&store, key_number(1), &record, &files));
    assert_true(file_read(path, FILE_READ_LIMIT, &entry));
    write_text("output", "before");

    for (size_t i = 0; i < entry.size; i++) {
        assert_true(file_write(path, entry.data, i));
        assert_false(store_get(&store, key_number(1), &record, &files));
        for (unsigned bit = 0; bit < 8; bit++) {
            ((unsigned char *)entry.data)[i] ^= (unsigned char)(1U << bit);
            assert_true(file_write(path, entry.data, entry.size));
            assert_false(store_get(&store, key_number(1), &record, &files));
            ((unsigned char *)entry.data)[i] ^= (unsigned char)(1U << bit);
        }
    }
    assert_true(file_write(path, entry.data, entry.size));
    const int fd = open(path, O_RDONLY);
    assert_false(entry_read(fd, key_number(2), &record, &files));
    close(fd);
    assert_false(store_get(&store, key_number(1), &record, &(struct strvec){0}));
    assert_string_equal(read_text("output"), "before");
}

/* More entries than one sample holds, so that eviction sees only part of the store. */
static void a_large_store_keeps_its_limit_and_what_is_used(void **state)
{
    enum {
        ENTRY_SIZE = 500,
        ROOM_FOR = 2000,
        STORED = 6000
    };
    const struct store store = store_in(state, (uint64_t)ENTRY_SIZE * ROOM_FOR);
    for (size_t i = 0; i < STORED; i++) {
        struct arena_block *const mark = arena_mark();
        struct buffer record = noise(ENTRY_SIZE - 64, i);
        assert_true(store_put(&store, key_number(i), &record, NULL));
        assert_true(store_get(&store, key_number(0), &record, NULL));
        if (i == STORED / 2)
            write_text("cache/v1/ledger", "damaged");
        arena_release(mark);
    }
    const struct store_usage usage = store_measure(&store);
    assert_in_range(usage.bytes, store.max_size / 2, store.max_size);
    assert_false(file_exists(store_path(&store, key_number(1))));
    assert_int_equal(store_trim(&store, 0).entries, usage.entries);
}

static const char *no_fact(const struct observation_context *context, const char *name)
{
    (void)context, (void)name;
    return NULL;
}

static void put_result(const struct observation_context *context, const char *output)
{
    const struct strvec files = STRVEC("output");
    struct result result = {.err = bytes_of("warning")};
    write_text("output", output);
    assert_true(observations_take(&result.observations, context, OBSERVED_CONTENTS, "header"));
    const struct strvec absent = STRVEC("missing/sub/header", "missing/other");
    assert_true(observations_take_absences(&result.observations, &absent));
    assert_true(observations_sort_unique(&result.observations));
    assert_true(results_put(context->store, key_number(1), &files, &result));
}

/* The output, or else why there is none. */
static const char *get_result(const struct observation_context *context)
{
    const struct strvec files = STRVEC("restored");
    struct result result;
    if (!results_get(context, key_number(1), &files, &result))
        return result.change;
    assert_string_equal(result.err.data, "warning");
    return read_text("restored");
}

static void a_result_is_used_only_while_its_observations_hold(void **state)
{
    const struct store store = store_in(state, 0);
    const struct observation_context context = {.store = &store, .fact = no_fact};
    write_text("header", "1");
    put_result(&context, "from 1");
    /* Within one tick, and of the same size. */
    write_text("header", "2");
    assert_string_equal(get_result(&context), "header changed");
    put_result(&context, "from 2");
    assert_string_equal(get_result(&context), "from 2");
    write_text("header", "1");
    assert_string_equal(get_result(&context), "from 1");
    assert_true(file_make_folders("missing", 0700));
    assert_string_equal(get_result(&context), "missing appeared");
}

/* The sample is what put_result stored, for a header of "1", in the first release of this format.
 */
static void the_sample_of_format_1_opens(void **state)
{
    const struct store store = store_in(state, 0);
    const struct observation_context context = {.store = &store, .fact = no_fact};
    const struct strvec copy =
        STRVEC("cp", "-R", path_join(getenv("CUDACC_TEST_CASES"), "cache-format-1"), store.dir);
    assert_true(process_succeeded(process_run(&copy, NULL, NULL, NULL)));
    write_text("header", "1");
    assert_string_equal(get_result(&context), "from 1");
    write_text("header", "2");
    assert_string_equal(get_result(&context), "header changed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(files_come_back_whole_with_their_modes),
        IN_EMPTY_FOLDER(no_damage_gets_past_or_touches_an_output),
        IN_EMPTY_FOLDER(a_large_store_keeps_its_limit_and_what_is_used),
        IN_EMPTY_FOLDER(a_result_is_used_only_while_its_observations_hold),
        IN_EMPTY_FOLDER(the_plain_sample_of_format_1_opens_unless_damaged),
        IN_EMPTY_FOLDER(the_sample_of_format_1_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
