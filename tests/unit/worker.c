/* The worker, given orders that cudacc itself would not write. Its "ptxas" copies a file. */
#include "driver/distribute/distribute.h"
#include "driver/distribute/order.h"
#include "support/path.h"
#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char tool_script[] = "#!/bin/sh\n: >\"$0.ran\"\n/bin/cat \"$1\" >\"$3\" && "
                                  "echo \"$1\" >>\"$3\" && echo \"read $1 $LANG$HOME\" >&2\n";
static const char *top;
static struct order order;

static const char *at(const char *name)
{
    return path_join(top, name);
}

static int set_up(void **state)
{
    if (enter_folder(state) != 0)
        return -1;
    top = *state;
    const bool made = file_make_folders(at("toolkit/bin"), 0700) &&
                      file_make_folders(at("plan"), 0700) && file_make_folders(at("tmp"), 0700) &&
                      file_write(at("toolkit/bin/ptxas"), tool_script, strlen(tool_script)) &&
                      chmod(at("toolkit/bin/ptxas"), 0700) == 0 &&
                      file_write(at("plan/k.ptx"), "code\n", 5);
    order = (struct order){
        .tool = "ptxas",
        .digests = STRVEC(hash_hex(hash_text(tool_script))),
        .args = STRVEC(at("plan/k.ptx"), "-o", at("plan/k.cubin")),
        .env = STRVEC("LANG=C"),
        .folder = at("plan"),
        .inputs = STRVEC(at("plan/k.ptx")),
        .outputs = STRVEC(at("plan/k.cubin")),
    };
    return made ? 0 : -1;
}

/* Returns the worker's problem. The reply is left in "reply". */
static const char *serve_written(void)
{
    /* The worker empties its environment, where cmocka finds its own settings. */
    const struct strvec saved = strvec_from((const char *const *)environ);
    setenv("TMPDIR", at("tmp"), 1);
    setenv("HOME", at("home"), 1);
    setenv(WORKER_TOOLKITS_VARIABLE, at("toolkit"), 1);
    const int from = open(at("order"), O_RDONLY);
    const int to = open(at("reply"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const char *problem = distribute_serve(from, to);
    close(from);
    close(to);
    clearenv();
    for (size_t i = 0; i < saved.count; i++)
        putenv(text_format("%s", saved.items[i]));
    struct strvec left = {0};
    assert_true(file_list_folder(at("tmp"), &left));
    assert_int_equal(left.count, 0);
    return problem;
}

static struct reply assert_answered(void)
{
    struct digest id;
    struct reply reply;
    assert_true(order_write(at("order"), &order, &id));
    assert_null(serve_written());
    assert_false(reply_read(at("reply"), hash_text("another order"), &reply, &order.outputs));
    assert_true(reply_read(at("reply"), id, &reply, &order.outputs));
    return reply;
}

static void assert_refused(const char *words)
{
    struct digest id;
    assert_true(order_write(at("order"), &order, &id));
    const char *problem = serve_written();
    assert_non_null(problem);
    assert_non_null(strstr(problem, words));
    assert_false(file_exists(at("toolkit/bin/ptxas.ran")));
}

static void outputs_name_the_senders_folder(void **state)
{
    (void)state;
    const struct reply reply = assert_answered();
    assert_true(reply.succeeded);
    assert_string_equal(read_text("plan/k.cubin"), text_format("code\n%s\n", at("plan/k.ptx")));
    assert_string_equal(reply.err.data, text_format("read %s C\n", at("plan/k.ptx")));
}

static void a_binary_output_that_names_the_workers_folder_is_withheld(void **state)
{
    (void)state;
    assert_true(file_write(at("plan/k.ptx"), "\0", 1));
    assert_false(assert_answered().succeeded);
    assert_false(file_exists(at("plan/k.cubin")));
}

static void a_failing_tool_is_a_reply_without_outputs(void **state)
{
    (void)state;
    order.inputs = (struct strvec){0};
    assert_false(assert_answered().succeeded);
    assert_false(file_exists(at("plan/k.cubin")));
}

static void another_digest_is_refused(void **state)
{
    (void)state;
    order.digests = STRVEC(hash_hex(hash_text("another release")));
    assert_refused("no ptxas equal to the sender's");
    order.digests = (struct strvec){0};
    assert_refused("no ptxas equal to the sender's");
}

static void another_tool_is_refused(void **state)
{
    (void)state;
    assert_int_equal(link(at("toolkit/bin/ptxas"), at("toolkit/bin/nvlink")), 0);
    order.tool = "nvlink";
    assert_refused("no nvlink");
    order.tool = "../bin/ptxas";
    assert_refused("no ../bin/ptxas");
}

static void files_outside_the_folder_are_refused(void **state)
{
    (void)state;
    const struct order good = order;
    order.args = STRVEC(at("plan/k.ptx"), "-o", at("outside"));
    assert_refused("refused the argument");
    order = good;
    order.inputs = STRVEC(at("plan/../plan/k.ptx"));
    assert_refused("refused the file");
    order = good;
    order.outputs = STRVEC(at("toolkit/bin/ptxas"));
    assert_refused("refused the file");
    assert_false(file_exists(at("outside")));
}

static void other_variables_are_refused(void **state)
{
    (void)state;
    order.env = STRVEC("LD_PRELOAD=k.ptx");
    assert_refused("refused the variable 'LD_PRELOAD'");
}

static void a_cut_order_is_refused(void **state)
{
    (void)state;
    struct digest id;
    assert_true(order_write(at("order"), &order, &id));
    assert_int_equal(truncate(at("order"), 60), 0);
    assert_non_null(strstr(serve_written(), "damaged"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(outputs_name_the_senders_folder),
        TEST(a_binary_output_that_names_the_workers_folder_is_withheld),
        TEST(a_failing_tool_is_a_reply_without_outputs),
        TEST(another_digest_is_refused),
        TEST(another_tool_is_refused),
        TEST(files_outside_the_folder_are_refused),
        TEST(other_variables_are_refused),
        TEST(a_cut_order_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
