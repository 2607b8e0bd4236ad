/* URLs, credentials, and what may be sent to a worker. */
#include "cache/remote/action_result.h"
#include "cache/remote/location.h"
#include "cache/remote/redirect.h"
#include "cache/remote/sha256.h"
#include "cache/remote/signature.h"
#include "support/arena.h"
#include "support/url.h"
#include "toolchains/sendable.h"
#include "unit.h"

#include <stdlib.h>

static void public_urls_hold_no_secret(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"redis://cache:6379/2", "redis://cache:6379/2"},
        {"redis://:secret@cache", "redis://cache"},
        {"https://me:se/c@ret@cache/a/", "https://cache/a"},
        {"https://cache/a?signature=secret", "https://cache/a"},
        {"https://me:sec?ret@cache", "https://..."},
        {"https://cache?token=sec@ret", "https://..."},
        {"me:secret@cache", "(not a URL)"},
        {"file:///mnt/a@b?c", "file:///mnt/a@b?c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(url_without_secrets(cases[i][0], URL_BARE), cases[i][1]);
}

static const char *parse_with_file(const char *url, const char *contents, struct location *location)
{
    const struct remote remote = {.url = url, .credentials_file = "secrets"};
    write_text(remote.credentials_file, contents);
    return location_parse(&remote, location);
}

static void the_url_outranks_the_file_and_the_file_the_environment(void **state)
{
    (void)state;
    struct location location;
    setenv("CUDACC_REMOTE_PASSWORD", "variable", 1);
    assert_null(parse_with_file("redis://host", "", &location));
    assert_string_equal(location.password, "variable");
    assert_null(parse_with_file("redis://host", "CUDACC_REMOTE_PASSWORD=file", &location));
    assert_string_equal(location.password, "file");
    assert_null(parse_with_file("redis://m%65:u%40rl@host", "CUDACC_REMOTE_PASSWORD=f", &location));
    assert_string_equal(location.user, "me");
    assert_string_equal(location.password, "u@rl");
    unsetenv("CUDACC_REMOTE_PASSWORD");
}

static void credentials_files_may_come_from_any_editor(void **state)
{
    (void)state;
    static const char *const files[] = {
        "CUDACC_REMOTE_TOKEN=a=b #c",
        "\357\273\277CUDACC_REMOTE_TOKEN=a=b #c\n",
        "# note\r\n\r\n  CUDACC_REMOTE_TOKEN=a=b #c\r\n",
        "CUDACC_REMOTE_TOKEN = a=b #c \t\n",
        "export CUDACC_REMOTE_TOKEN='a=b #c'\n",
        "CUDACC_REMOTE_TOKEN=\"a=b #c\"\n",
    };
    struct location location;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_null(parse_with_file("https://host", files[i], &location));
        assert_string_equal(location.token, "a=b #c");
    }
}

static void a_bad_credentials_line_is_named_but_not_quoted(void **state)
{
    (void)state;
    struct location location;
    const char *problem = parse_with_file("https://host", "# note\r\n\r\nhunter2\r\n", &location);
    assert_non_null(strstr(problem, "secrets:3: expected NAME=VALUE"));
    assert_null(strstr(problem, "hunter2"));
}

static void credentials_follow_a_redirect_only_to_the_same_server(void **state)
{
    (void)state;
    static const struct {
        const char *from;
        const char *to;
        enum redirect expected;
    } cases[] = {
        {"http://cache/a", "HTTP://Cache:80?b", REDIRECT_SAME_SERVER},
        {"https://cache:443/a", "https://cache/b", REDIRECT_SAME_SERVER},
        {"http://cache/a", "https://cache/a", REDIRECT_SAME_SERVER},
        {"http://cache/a", "http://cache:8080/a", REDIRECT_ELSEWHERE},
        {"https://cache/a", "https://cache.example/a", REDIRECT_ELSEWHERE},
        {"https://cache/a", "https://cache@other/a", REDIRECT_ELSEWHERE},
        {"https://cache/a", "http://cache/a", REDIRECT_REFUSED},
        {"http://cache/a", "file:///a", REDIRECT_REFUSED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(redirect_judge(cases[i].from, cases[i].to), cases[i].expected);
}

static void an_entry_is_found_in_a_whole_action_result_only(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 127, 128, 16383, 16384};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const struct buffer prefix = action_result_prefix(sizes[i]);
        struct buffer message = {0};
        buffer_append_text(&message, "\x20\x01\x4a\x02\x2a\x01");
        buffer_append(&message, prefix.data, prefix.size);
        buffer_format(&message, "%*s", (int)sizes[i], "e");
        size_t size = 0;
        assert_ptr_equal(action_result_entry(&message, &size), message.data + 6 + prefix.size);
        assert_int_equal(size, sizes[i]);
        while (message.size-- > 0)
            assert_null(action_result_entry(&message, &size));
    }
    assert_string_equal(action_result_prefix(300).data, "\x2a\xac\x02");
}

/* The values are those of Python's hashlib and hmac. */
static void sha256_is_right_at_every_edge_of_a_block(void **state)
{
    (void)state;
    struct buffer text = {0};
    struct buffer digests = {0};
    for (int i = 0; i < 200; i++) {
        buffer_append_text(&text, i % 2 == 0 ? "\xe9" : "a");
        buffer_append_text(&digests, sha256_hex(sha256_hmac(text, text.data)));
    }
    assert_string_equal(sha256_hex(sha256(digests.data, digests.size)),
                        "8c4e730fd38d73c4a1b513c5871893c174736e9292b65df3ff21a5933dd6d824");
}

/* The value is botocore's. */
static void requests_are_signed_as_aws_signs_them(void **state)
{
    (void)state;
    const struct signer signer = {"id", "s3cret", "to/ken=", "eu-west-1"};
    const struct strvec headers =
        signature_headers(&signer, "PUT", "cache:9000", "/team/a%2Bb/k.v1", 1700000000);
    assert_string_equal(
        headers.items[headers.count - 1],
        "Authorization: AWS4-HMAC-SHA256 Credential=id/20231114/eu-west-1/s3/aws4_request, "
        "SignedHeaders=host;x-amz-content-sha256;x-amz-date;x-amz-security-token, "
        "Signature=8560ddebdd1026dfdc779be157c67d95623d9ebd8b896c1da804735c193f229d");
}

static const char *moved(const char *tool, const char *line)
{
    const struct strvec args = strvec_split(line, " ");
    struct strvec result = {0};
    const char *refused = sendable_move_arguments(tool, &args, "/plan", "/own", &result);
    return refused != NULL ? text_format("refused %s", refused) : strvec_join(&result, " ");
}

static void files_move_into_the_workers_folder(void **state)
{
    (void)state;
    assert_string_equal(moved("ptxas", "-arch=sm_80 -m64 -O3 -maxrregcount 32 /plan/k.ptx "
                                       "--output-file=/plan/out0/k.cubin"),
                        "-arch=sm_80 -m64 -O3 -maxrregcount 32 /own/k.ptx "
                        "--output-file=/own/out0/k.cubin");
    assert_string_equal(moved("cicc", "--c++17 --orig_src_path_name /src/k.cu --diag_suppress 1,2 "
                                      "/plan/k.ii -o /plan/k.ptx"),
                        "--c++17 --orig_src_path_name /src/k.cu --diag_suppress 1,2 "
                        "/own/k.ii -o /own/k.ptx");
}

static void arguments_that_reach_outside_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"ptxas", "/other/k.ptx", "/other/k.ptx"},
        {"ptxas", "k.ptx", "k.ptx"},
        {"ptxas", "/planet/k.ptx", "/planet/k.ptx"},
        {"ptxas", "-o /plan/../k", "/plan/../k"},
        {"ptxas", "-o /plan//other/k", "/plan//other/k"},
        {"ptxas", "-o /plan/", "/plan/"},
        {"ptxas", "-o=/other/k", "-o=/other/k"},
        {"ptxas", "-o/other/k", "-o/other/k"},
        {"ptxas", "-o", "-o"},
        {"ptxas", "-optf /plan/options", "-optf"},
        {"ptxas", "-v=/other/k", "-v=/other/k"},
        {"ptxas", "-arch /other/k", "/other/k"},
        {"ptxas", "-e -optf", "-optf"},
        {"ptxas", "-O3,/other", "-O3,/other"},
        {"cicc", "@options", "@options"},
        {"cicc", "--orig_src_file_name @options", "@options"},
        {"cicc", "--stub_file_name k.stub.c", "k.stub.c"},
        {"cicc", "-show-src", "-show-src"},
        {"cicc", "-g", "-g"},
        {"cicc", "-olto /plan/k.ltoir", "-olto"},
        {"cicc", "--error_output /plan/log", "--error_output"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(moved(cases[i][0], cases[i][1]),
                            text_format("refused %s", cases[i][2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_urls_hold_no_secret),
        IN_EMPTY_FOLDER(the_url_outranks_the_file_and_the_file_the_environment),
        IN_EMPTY_FOLDER(credentials_files_may_come_from_any_editor),
        IN_EMPTY_FOLDER(a_bad_credentials_line_is_named_but_not_quoted),
        cmocka_unit_test(credentials_follow_a_redirect_only_to_the_same_server),
        cmocka_unit_test(an_entry_is_found_in_a_whole_action_result_only),
        cmocka_unit_test(sha256_is_right_at_every_edge_of_a_block),
        cmocka_unit_test(requests_are_signed_as_aws_signs_them),
        cmocka_unit_test(files_move_into_the_workers_folder),
        cmocka_unit_test(arguments_that_reach_outside_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
