/* What the unit tests share: cmocka, and a folder to work in. */
#ifndef CUDACC_TESTS_UNIT_H
#define CUDACC_TESTS_UNIT_H

#include "support/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

/* The test's state is the folder's path. */
#define IN_EMPTY_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

static inline int enter_folder(void **state)
{
    const char *folder = scratch_folder_create();
    if (folder == NULL)
        return -1;
    *state = text_format("%s", folder);
    return chdir(folder);
}

static inline int leave_folder(void **state)
{
    file_remove_tree(*state);
    return chdir("/");
}

/* Keys hold the compilers' variables, and the scheduler reads make's. */
static inline void keep_only_test_variables(void)
{
    const struct strvec settings = strvec_from((const char *const *)environ);
    for (size_t i = 0; i < settings.count; i++)
        if (!text_starts(settings.items[i], "CMOCKA_") &&
            !text_starts(settings.items[i], "TMPDIR="))
            unsetenv(text_slice(settings.items[i], strcspn(settings.items[i], "=")));
    setenv("PATH", "/usr/bin:/bin", 1);
}

static inline void write_text(const char *path, const char *text)
{
    assert_true(file_write(path, text, strlen(text)));
}

static inline const char *read_text(const char *path)
{
    struct buffer text = {0};
    assert_true(file_read(path, FILE_READ_LIMIT, &text));
    return text.data;
}

#endif
