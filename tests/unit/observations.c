#include "cache/digests.h"
#include "cache/observation.h"
#include "support/path.h"
#include "unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Long enough for what was just written to be trusted by its signature. */
static void let_settle(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
}

static void assert_digest(const struct store *store, const struct buffer *contents)
{
    struct digest digest;
    assert_true(digests_of_path(store, "tool", &digest));
    assert_true(hash_equal(digest, hash_buffer(contents)));
}

static void a_remembered_digest_follows_its_file_and_survives_damage(void **state)
{
    const struct store store = {.dir = path_join(*state, "cache")};
    const struct timespec fixed[2] = {{1, 0}, {1, 0}};
    for (size_t version = 0; version < 2; version++) {
        struct buffer contents = {0};
        buffer_format(&contents, "%8192zu", version);
        struct buffer table = {0};
        assert_true(file_write("tool", contents.data, contents.size));
        assert_int_equal(utimensat(AT_FDCWD, "tool", fixed, 0), 0);
        let_settle();
        assert_digest(&store, &contents);
        assert_digest(&store, &contents);

        const struct digest digest = hash_buffer(&contents);
        assert_true(file_read("cache/digests", FILE_READ_LIMIT, &table));
        char *noted = memmem(table.data, table.size, &digest, sizeof digest);
        assert_non_null(noted);
        *noted ^= 1;
        assert_true(file_write("cache/digests", table.data, table.size));
        assert_digest(&store, &contents);
    }
}

static bool still_holds(struct observations *list, const struct observation_context *context)
{
    uint64_t cost = 0;
    return observations_check(list, context, &cost) == NULL;
}

static struct observations observed(const struct observation_context *context,
                                    enum observation_kind kind, const char *name)
{
    struct observations list = {0};
    let_settle();
    const struct strvec names = STRVEC(name);
    assert_true(kind == OBSERVED_REAL_PATH ? real_paths_take(&list, context, &names)
                                           : observations_take(&list, context, kind, name));
    assert_true(still_holds(&list, context));
    return list;
}

static void relink(const char *target, const char *name)
{
    assert_int_equal(symlink(target, "new"), 0);
    assert_int_equal(rename("new", name), 0);
}

static void a_real_path_changes_with_any_link_on_the_way(void **state)
{
    (void)state;
    const struct observation_context context = {0};
    assert_true(file_make_folders("one", 0700) && file_make_folders("two", 0700));
    write_text("one/header", "");
    write_text("two/header", "");
    relink("one", "folder");
    relink("one/header", "middle");

    struct observations list = observed(&context, OBSERVED_REAL_PATH, "folder/header");
    relink("two", "folder");
    assert_false(still_holds(&list, &context));

    list = observed(&context, OBSERVED_REAL_PATH, "folder/header");
    relink("../middle", "two/header");
    assert_false(still_holds(&list, &context));

    /* This leaves the header's own folder as it was. */
    write_text("third", "");
    list = observed(&context, OBSERVED_REAL_PATH, "folder/header");
    relink("third", "middle");
    assert_false(still_holds(&list, &context));

    /* And so does moving a folder above it. */
    assert_true(file_make_folders("top/inner", 0700));
    write_text("top/inner/header", "");
    list = observed(&context, OBSERVED_REAL_PATH, "top/inner/header");
    assert_int_equal(rename("top", "moved"), 0);
    relink("moved", "top");
    assert_false(still_holds(&list, &context));
}

static void any_two_of_several_twins_may_part(void **state)
{
    (void)state;
    const struct observation_context context = {0};
    const struct timespec early[2] = {{1, 0}, {1, 0}};
    write_text("a", "");
    write_text("b", "");
    assert_int_equal(utimensat(AT_FDCWD, "b", early, 0), 0);
    assert_int_equal(link("b", "c"), 0);
    struct observations list = observed(&context, OBSERVED_DUPLICATES, "a\nb\nc");
    assert_int_equal(unlink("c"), 0);
    write_text("c", "");
    assert_int_equal(utimensat(AT_FDCWD, "c", early, 0), 0);
    assert_false(still_holds(&list, &context));

    list = observed(&context, OBSERVED_DUPLICATES, "a\nb\nc");
    assert_int_equal(utimensat(AT_FDCWD, "c", (struct timespec[]){{2, 0}, {2, 0}}, 0), 0);
    assert_false(still_holds(&list, &context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(a_remembered_digest_follows_its_file_and_survives_damage),
        IN_EMPTY_FOLDER(a_real_path_changes_with_any_link_on_the_way),
        IN_EMPTY_FOLDER(any_two_of_several_twins_may_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
