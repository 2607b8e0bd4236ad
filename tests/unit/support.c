#include "support/arena.h"
#include "support/path.h"
#include "support/process.h"
#include "unit.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static void relative_paths_lead_to_the_same_place(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"/a/b/k.cu", "/a/b", "k.cu"}, {"/a/src/k.cu", "/a/build/x", "../../src/k.cu"},
        {"/a/b", "/a/b", "."},         {"/a/bc/k.cu", "/a/b", "../bc/k.cu"},
        {"/k.cu", "/a", "../k.cu"},    {"/a/b/../c", "/a/d", "../b/../c"},
        {"/a/b", "/", "a/b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_relative(cases[i][0], cases[i][1]), cases[i][2]);
    assert_false(path_is_within("/home/username", "/home/user"));
}

static void quoted_words_come_back_from_the_shell_as_they_were(void **state)
{
    (void)state;
    const struct strvec words = STRVEC("printf", "[%s]", "", "a b", "it's", "$(x) `y` *", "\n\\");
    const struct strvec argv = STRVEC("sh", "-c", strvec_shell_quote(&words));
    struct buffer out = {0};
    assert_true(process_succeeded(process_run(&argv, NULL, &out, NULL)));
    assert_string_equal(out.data, "[][a b][it's][$(x) `y` *][\n\\]");
}

static void formatted_text_is_whole_at_every_length(void **state)
{
    (void)state;
    for (int width = 1; width < 600; width++) {
        const char *text = text_format("%*s", width, "x");
        assert_int_equal(strlen(text), width);
        assert_int_equal(text[width - 1], 'x');
    }
    assert_string_equal(text_format("%s", ""), "");
}

static void a_pattern_may_start_with_a_wildcard(void **state)
{
    (void)state;
    const char *const *patterns = TEXTS("NV*", "*C", "?VCC", "[MN]VCC", "\\NVCC");
    for (; *patterns != NULL; patterns++) {
        assert_true(text_matches_any("NVCC", TEXTS("VCC", *patterns)));
        assert_false(text_matches_any("", TEXTS(*patterns)));
    }
}

static struct process_exit run_script(const char *script, double timeout)
{
    const struct strvec argv = STRVEC("sh", "-c", script);
    const struct process_options options = {.timeout_seconds = timeout};
    return process_run(&argv, &options, &(struct buffer){0}, &(struct buffer){0});
}

static void the_ways_that_a_process_ends_are_told_apart(void **state)
{
    (void)state;
    const struct strvec missing = STRVEC("/nowhere/program");
    assert_int_equal(run_script("exit 137", 0).how, PROCESS_EXITED);
    assert_int_equal(run_script("kill -9 $$", 0).how, PROCESS_SIGNALLED);
    assert_int_equal(run_script("kill -9 $$", 0).code, SIGKILL);
    assert_int_equal(run_script("sleep 60; :", 0.05).how, PROCESS_TIMED_OUT);
    assert_int_equal(process_run(&missing, NULL, NULL, NULL).how, PROCESS_NOT_STARTED);
    assert_int_equal(process_run(&missing, NULL, NULL, NULL).code, ENOENT);
}

static void a_search_finds_text_across_its_chunks(void **state)
{
    (void)state;
    enum {
        CHUNK = 1 << 16
    };
    for (size_t offset = CHUNK - 8; offset < CHUNK + 2; offset++) {
        char *text = memset(arena_alloc(offset + 1), 'x', offset);
        write_text("file", text_format("%sneedle", text));
        assert_true(file_contains("file", "needle"));
        assert_false(file_contains("file", "needles"));
    }
}

static void an_abandoned_file_leaves_nothing(void **state)
{
    (void)state;
    struct atomic_file file;
    struct strvec names = {0};
    assert_true(atomic_file_write("output", "old", 3, 0666));
    assert_true(atomic_file_open(&file, "output", 0666));
    assert_true(file_write_fd(file.fd, "half", 4));
    atomic_file_abandon(&file);
    assert_string_equal(read_text("output"), "old");
    assert_true(atomic_file_write("output", "new", 3, 0666));
    assert_string_equal(read_text("output"), "new");
    assert_true(file_list_folder(".", &names));
    assert_int_equal(names.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relative_paths_lead_to_the_same_place),
        cmocka_unit_test(quoted_words_come_back_from_the_shell_as_they_were),
        cmocka_unit_test(formatted_text_is_whole_at_every_length),
        cmocka_unit_test(a_pattern_may_start_with_a_wildcard),
        cmocka_unit_test(the_ways_that_a_process_ends_are_told_apart),
        IN_EMPTY_FOLDER(a_search_finds_text_across_its_chunks),
        IN_EMPTY_FOLDER(an_abandoned_file_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
