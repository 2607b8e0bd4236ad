/* Telling dialects apart, and the rules that the translation tables must keep. */
#include "unit.h"

#include "support/arena.h"
#include "toolchains/args/gnu_style.h"
#include "toolchains/translation.h"

static const char *name_of(const struct toolchain *toolchain)
{
    return toolchain == NULL ? "none" : toolchain->name;
}

static void programs_are_known_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/opt/cuda/bin/nvcc", "nvcc"},
        {"nvcc_wrapper", "nvcc"},
        {"clang++-19", "clang"},
        {"clang", "clang"},
        {"x86_64-conda-linux-gnu-clang++", "clang"},
        {"nvc++", "nvc++"},
        {"pgc++", "nvc++"},
        {"clang-format", "none"},
        {"nvcc_test.cu", "none"},
        {"clang.o", "none"},
        {"cudacc", "none"},
        {"-I/opt/clang", "none"},
        {"", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(name_of(toolchain_for_program(cases[i][0])), cases[i][1]);
}

static void dialects_are_known_by_their_options(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-c k.cu", "nvcc"},
        {"-x cu -c k.cpp", "nvcc"},
        {"-cuda k.cu", "nvcc"},
        {"-Xcompiler -Xclang -c k.cu", "nvcc"},
        {"-arch=sm_80 -Xclang", "nvcc"},
        {"--cuda-api-version 12.0", "nvcc"},
        {"-x cuda -c k.cpp", "clang"},
        {"-O2 --cuda-gpu-arch=sm_80", "clang"},
        {"--cuda-path=/cuda a.o", "clang"},
        {"-fopenmp -fopenmp-targets=nvptx64", "clang"},
        {"@flags", "clang"},
        {"-cuda -c k.cpp", "nvc++"},
        {"-stdpar k.cpp", "nvc++"},
        {"-O2 -gpu=cc80", "nvc++"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct strvec args = strvec_split(cases[i][0], " ");
        assert_string_equal(name_of(toolchain_for_arguments(&args)), cases[i][1]);
    }
}

static void every_option_is_mapped_ignored_or_refused(void **state)
{
    (void)state;
    for (size_t i = 0; toolchains[i] != NULL; i++) {
        const struct option_table *table = toolchains[i]->options;
        for (const struct option *row = table->rows; row < table->rows + table->count; row++)
            assert_true((row->means != NULL && row->means[0] != '\0') != (row->why != NULL));
    }
    assert_null(strstr(translation_reference(), TRANSLATION_MISSING_ROW));
}

static void rows_of_one_pattern_are_together(void **state)
{
    (void)state;
    for (size_t i = 0; toolchains[i] != NULL; i++) {
        const struct rendering_table *table = toolchains[i]->renderings;
        struct strset seen = {0};
        for (const struct rendering *row = table->rows; row < table->rows + table->count; row++)
            assert_true(strset_add(&seen, row->pattern) ||
                        text_equal(row[-1].pattern, row->pattern));
    }
}

static void phrases_replace_add_and_yield(void **state)
{
    (void)state;
    struct intent intent = {0};
    intent_state(&intent, "a=1 b=1", NULL, NULL);
    intent_state(&intent, "a=% c+=%", "x = y", "-x");
    intent_state(&intent, "a?=3 b?=3 c+=3", NULL, "-y");
    struct strvec all = intent_values(&intent, "c");
    assert_string_equal(intent_value(&intent, "a"), "x = y");
    assert_string_equal(intent_value(&intent, "b"), "3");
    assert_string_equal(strvec_join(&all, "|"), "x = y|3");
}

static void response_files_are_split_as_by_gcc(void **state)
{
    (void)state;
    struct strvec words = gnu_split_words("\xef\xbb\xbf-a\r\n'b c'\t\"d\\\"\" e\\ f 'open");
    assert_string_equal(strvec_join(&words, "|"), "-a|b c|d\"|e f|open");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_known_by_name),
        cmocka_unit_test(dialects_are_known_by_their_options),
        cmocka_unit_test(every_option_is_mapped_ignored_or_refused),
        cmocka_unit_test(rows_of_one_pattern_are_together),
        cmocka_unit_test(phrases_replace_add_and_yield),
        cmocka_unit_test(response_files_are_split_as_by_gcc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
