#include "driver/config/config.h"

#include "driver/config/file.h"
#include "support/arena.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/units.h"
#include "support/url.h"
#include "unit.h"

#include <ctype.h>
#include <stdlib.h>

static int start_afresh(void **state)
{
    for (size_t i = 0; environ[i] != NULL;) {
        const char *name = text_slice(environ[i], strcspn(environ[i], "="));
        if (text_starts(name, "CUDACC_") || text_starts(name, "XDG_") || text_equal(name, "HOME"))
            unsetenv(name);
        else
            i++;
    }
    return enter_folder(state);
}

static struct config load_text(const char *text)
{
    write_text("a.conf", text);
    setenv("CUDACC_CONFIG", "a.conf", 1);
    struct config config;
    config_load(&config);
    return config;
}

static void assert_problem(const struct config *config, const char *expected)
{
    const char *problems = strvec_join(&config->problems, "\n");
    if (config->problems.count != 1 || !text_starts(problems, expected))
        fail_msg("expected '%s', got '%s'", expected, problems);
}

static void sizes_are_read_in_every_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {
        {"10G", 10000000000},    {"10 GB", 10000000000},
        {"10GiB", 10737418240},  {"10gi", 10737418240},
        {"1.5M", 1500000},       {"64k", 64000},
        {"2 TB", 2000000000000}, {"5368709120", 5368709120},
        {"512B", 512},           {"0", 0},
    };
    static const char *const refused[] = {"",     "10",     "G",      "-1G", "1e9",         "0x10G",
                                          "1,5G", "1.2.3G", "10 GBs", "nan", "99999999999T"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_true(units_parse_size(sizes[i].text, &bytes));
        assert_int_equal(bytes, sizes[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(units_parse_size(refused[i], &bytes));
}

static void quantities_are_shown_briefly(void **state)
{
    (void)state;
    assert_string_equal(units_size(999), "999 B");
    assert_string_equal(units_size(999999), "1.0 MB");
    assert_string_equal(units_seconds(0.0123), "12 ms");
    assert_string_equal(units_seconds(59.99), "1 min 0 s");
    assert_string_equal(units_seconds(7500), "2 h 5 min");
}

static void files_are_read_as_people_save_them(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "max_size = \"5G\";\ndir = \"/caché dir\";\n",
        "\xef\xbb\xbfmax_size = \"5G\";\r\ndir = \"/caché dir/\";\r\n",
        "# old Mac\rmax_size\u00a0=\u00a0\"5G\";\rdir = \"/caché dir\";\r",
        "max_size=\"5 GB\"\ndir:\"/caché dir\"\n# no last newline",
        "/* \" @include\n*/ max_size = \"5G\"; // \"\n\tdir = \"/caché \" \"dir\"",
        "max_size = \"5G\"; verify = false dir = \"/./caché dir\";",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const struct config config = load_text(texts[i]);
        assert_string_equal(strvec_join(&config.problems, "\n"), "");
        assert_int_equal(config.max_size, 5000000000);
        assert_string_equal(config.dir, "/caché dir");
    }
}

static void mistakes_name_file_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nmax_sise = \"1G\";", "a.conf:2: unknown key 'max_sise'; did you mean 'max_size'?"},
        {"cache_dir = \"/x\";", "a.conf:1: unknown key 'cache_dir'; did you mean 'dir'?"},
        {"/*\n\n*/ max_size = 10G;\n\nverify = true;", "a.conf:3: this value needs double quotes"},
        {"max_size = 10 GB\n\n", "a.conf:1: this value needs double quotes"},
        {"dir = /tmp/x", "a.conf:1: this value needs double quotes"},
        {"dir = '/tmp/x'", "a.conf:1: this value needs double quotes"},
        {"max_size = 5368709120;", "a.conf:1: a number this large needs double quotes"},
        {"max_size = 5000;", "a.conf:1: max_size takes a size such as \"10G\""},
        {"max_size = \"lots\";", "a.conf:1: max_size: 'lots' is not a size"},
        {"dir = \"/x;\nverify = true;", "a.conf:1: the closing double quote is missing"},
        {"dir = ;", "a.conf:1: the value is missing"},
        {"dir =\nverify = true;", "a.conf:1: the value is missing"},
        {"dir =\n", "a.conf:1: the value is missing"},
        {"dir = [\"a\", \"b\",];", "a.conf:1: dir takes one value"},
        {"dir = [\"a\"\n\"b\"];", "a.conf:2: a comma is missing"},
        {"verify = true;\nverify = false;", "a.conf:2: duplicate setting name"},
        {"verify = 2;", "a.conf:1: verify: '2' is neither true nor false"},
        {"fallback = \"all\";", "a.conf:1: fallback: 'all' is not one of off, flags, compilers"},
        {"step_timeout = -1;", "a.conf:1: step_timeout: '-1' is not a time"},
        {"base_dir = \"/no/such\";", "a.conf:1: base_dir: /no/such is not a folder"},
        {"dir = \"$NO_SUCH/x\";", "a.conf:1: dir: the variable NO_SUCH is not set"},
        {"dir = \"~/x\";", "a.conf:1: dir: the variable HOME is not set"},
        {"dir = \"$(PATH)/x\";", "a.conf:1: dir: a variable in a path is written"},
        {"dir = \"${PATH:-/x}\";", "a.conf:1: dir: a variable in a path is written"},
        {"dir = \"~me/x\";", "a.conf:1: dir: ~ is understood only"},
        {"dir = \"%TEMP%/x\";", "a.conf:1: dir: expected a path, not one for Windows"},
        {"dir = \"C:\\cache\";", "a.conf:1: dir: expected a path, not one for Windows"},
        {"dir = \"/a\\tb\";", "a.conf:1: dir: the value holds a control character"},
        {"dir = \"redis://host\";", "a.conf:1: dir: expected a path, not a URL"},
        {"dir = \"'/x'\";", "a.conf:1: dir: the value itself starts with a quote"},
        {"cuda_path = \"Auto\";", "a.conf:1: cuda_path: expected a path; an empty value"},
        {"\n/* open", "a.conf:2: this comment has no end"},
        {"@include \"a.conf\"", "a.conf:1: ./a.conf: this file includes itself"},
        {"@include \".\"", "a.conf:1: ./.: Is a directory"},
        {"@include \"absent\"", "a.conf:1: ./absent: No such file"},
        {"@include \"/dev/zero\"", "a.conf:1: /dev/zero: over the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct config config = load_text(cases[i][0]);
        assert_problem(&config, cases[i][1]);
        assert_int_equal(config.max_size, 10000000000);
    }
}

static void values_are_read_as_people_type_them(void **state)
{
    assert_true(file_make_folders("a$b", 0700));
    setenv("HOME", "/home/me", 1);
    setenv("TEAM", "gpu", 1);
    const char *const cases[][3] = {
        {"backend", "NVCC", "nvcc"},
        {"backend", " Auto\r", "auto"},
        {"backend", "Clang++-99", "clang++-99"},
        {"backend", "$HOME/bin/NVCC", "/home/me/bin/NVCC"},
        {"fallback", "Off", "off"},
        {"distribute", "SLURM\u00a0", "slurm"},
        {"dir", "$HOME/x", "/home/me/x"},
        {"dir", " /srv/${TEAM}_$TEAM/voilà\r\n", "/srv/gpu_gpu/voilà"},
        {"dir", "~", "/home/me"},
        {"dir", "/mnt/c$/x", "/mnt/c$/x"},
        {"dir", path_join(*state, "a$b/new"), path_join(*state, "a$b/new")},
        {"cuda_path", "/opt/kit/bin/", "/opt/kit"},
        {"cuda_path", "/opt/kit/bin/nvcc", "/opt/kit"},
        {"remote", "file://$HOME/x", "file:///home/me/x"},
        {"remote", "https://host/$TEAM", "https://host/$TEAM"},
        {"max_size", " 5G ", "5.0 GB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *variable = text_format("CUDACC_%s", text_with_case(cases[i][0], toupper));
        setenv(variable, cases[i][1], 1);
        const struct config config = load_text("");
        assert_string_equal(strvec_join(&config.problems, "\n"), "");
        struct config_setting setting = {0};
        for (size_t j = 0; !text_equal(setting.key, cases[i][0]); j++)
            assert_true(config_describe(&config, j, &setting));
        assert_string_equal(setting.value, cases[i][2]);
    }
}

static void a_bad_value_spoils_no_other(void **state)
{
    (void)state;
    setenv("CUDACC_MAX_SIZE", "big", 1);
    const struct config config = load_text("max_size = \"2G\"; verify = true;");
    assert_problem(&config, "CUDACC_MAX_SIZE: 'big' is not a size");
    assert_int_equal(config.max_size, 2000000000);
    assert_true(config.verify);
}

static void utf16_is_named(void **state)
{
    (void)state;
    assert_true(file_write("wide.conf", "\xff\xfe#\0\n\0", 6));
    struct config_file file;
    assert_non_null(strstr(config_file_read(&file, "wide.conf"), "save it as UTF-8"));
}

static void includes_and_paths_start_at_their_file(void **state)
{
    (void)state;
    assert_true(file_make_folders("sub", 0700));
    write_text("sub/b.conf", "\n@include \"c.conf\"");
    write_text("sub/c.conf", "\n\ndir = \"cache\";");
    const struct config config = load_text("@include \"sub/b.conf\"\nverfy = true;");
    assert_problem(&config, "a.conf:2: unknown key 'verfy'; did you mean 'verify'?");
    assert_string_equal(config.dir, path_join(path_cwd(), "sub/cache"));
    assert_string_equal(config.bundle_dir, path_join(path_cwd(), "sub/cache/bundles"));
}

static void patterns_keep_their_backslashes(void **state)
{
    (void)state;
    write_text("a.conf", "pattern = \"\\bx\\.y\\\\z\\\"\";");
    struct config_file file;
    assert_null(config_file_read(&file, "a.conf"));
    assert_string_equal(config_setting_get_string(config_lookup(&file.tree, "pattern")),
                        "\\bx\\.y\\z\"");
    config_destroy(&file.tree);
}

static void later_sources_win(void **state)
{
    (void)state;
    setenv("HOME", path_cwd(), 1);
    assert_true(file_make_folders(".config/cudacc", 0700));
    write_text(".config/cudacc/cudacc.conf", "max_size = \"1G\"; step_timeout = \"2m\";\n"
                                             "backend = \"a\"; remote = \"redis://host\";");
    setenv("CUDACC_BACKEND", "c", 1);
    setenv("CUDACC_REMOTE", "", 1);
    const struct config config = load_text("max_size = \"2G\"; backend = \"b\";");
    assert_int_equal(config.step_timeout, 120);
    assert_int_equal(config.max_size, 2000000000);
    assert_string_equal(config.backend, "c");
    assert_null(config.remote);
    assert_string_equal(config.dir, path_join(path_cwd(), ".cache/cudacc"));
}

static void fallback_is_to_flags_unless_set(void **state)
{
    (void)state;
    assert_int_equal(load_text("").fallback, FALLBACK_FLAGS);
    assert_int_equal(load_text("fallback = \"compilers\";").fallback, FALLBACK_COMPILERS);
    assert_int_equal(load_text("backend = \"x\"; fallback = \"off\";").fallback, FALLBACK_OFF);
}

static void base_dir_is_resolved(void **state)
{
    (void)state;
    assert_true(file_make_folders("real", 0700));
    assert_int_equal(symlink("real", "link"), 0);
    assert_string_equal(load_text("base_dir = \"link/\";").base_dir, path_real("real"));
}

static void no_home_means_no_cache(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_null(load_text("").dir);
}

static void only_near_variables_are_mistakes(void **state)
{
    (void)state;
    setenv("CUDACC_REMOTE_TOKEN", "x", 1);
    setenv("CUDACC_REMOTE_USER", "x", 1);
    setenv("CUDACC_BASEDIR", "x", 1);
    const struct config config = load_text("");
    assert_problem(&config, "CUDACC_BASEDIR: unknown variable; did you mean CUDACC_BASE_DIR?");
    const struct strvec words = STRVEC("stats", "trace");
    assert_string_equal(suggest_clause("zzzzzz", &words), "");
}

static void credentials_are_masked(void **state)
{
    (void)state;
    static const char *const urls[][2] = {
        {"redis://host:6379/1", "redis://host:6379/1"},
        {"redis://me:secret@host/1", "redis://***@host/1"},
        {"https://secret@host", "https://***@host"},
        {"s3://key:se/cr@et@bucket/path", "s3://***@bucket/path"},
        {"https://host/path?token=secret", "https://host/path?***"},
        {"https://me:se?cret@host", "https://***"},
        {"https://host?token=se@cret", "https://***"},
        {"me:secret@host/://", "***@host/://"},
    };
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        assert_string_equal(url_without_secrets(urls[i][0], URL_STARRED), urls[i][1]);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start_afresh, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sizes_are_read_in_every_spelling),
        TEST(quantities_are_shown_briefly),
        TEST(files_are_read_as_people_save_them),
        TEST(mistakes_name_file_line_and_cause),
        TEST(values_are_read_as_people_type_them),
        TEST(a_bad_value_spoils_no_other),
        TEST(utf16_is_named),
        TEST(includes_and_paths_start_at_their_file),
        TEST(patterns_keep_their_backslashes),
        TEST(later_sources_win),
        TEST(fallback_is_to_flags_unless_set),
        TEST(base_dir_is_resolved),
        TEST(no_home_means_no_cache),
        TEST(only_near_variables_are_mistakes),
        TEST(credentials_are_masked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
