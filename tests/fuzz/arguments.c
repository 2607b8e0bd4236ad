/* Any lines as the arguments of each dialect. */
#include "fuzz.h"
#include "toolchains/toolchain.h"

/* Whether `whole` has every word of `part`, in that order. */
static bool has_in_order(const struct strvec *whole, const struct strvec *part)
{
    size_t found = 0;
    for (size_t i = 0; i < whole->count && found < part->count; i++)
        found += text_equal(whole->items[i], part->items[found]);
    return found == part->count;
}

static bool are_same(const struct strvec *left, const struct strvec *right)
{
    return left->count == right->count && has_in_order(left, right);
}

static const struct toolchain *dialect_with(const struct strvec *args, size_t at, const char *word)
{
    struct strvec longer = strvec_copy(args);
    strvec_insert(&longer, at, word);
    return toolchain_for_arguments(&longer);
}

static void check_detection(const struct strvec *args)
{
    static const struct {
        const char *word;
        const struct toolchain *dialect;
    } signs[] = {{"-arch=sm_80", &nvcc_toolchain},
                 {"--offload-arch=sm_80", &clang_toolchain},
                 {"-gpu=cc80", &nvhpc_toolchain}};
    const struct toolchain *dialect = toolchain_for_arguments(args);

    /* The first sign decides, so one at the end counts only if the line has none of its own. */
    size_t obeyed = 0;
    size_t ignored = 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        require(dialect_with(args, 0, signs[i].word) == signs[i].dialect);
        const struct toolchain *found = dialect_with(args, args->count, signs[i].word);
        obeyed += found == signs[i].dialect;
        ignored += found == dialect;
    }
    const bool is_cuda_compile = strvec_contains(args, "-cuda") && strvec_contains(args, "-c");
    if (obeyed == COUNT_OF(signs))
        require(dialect == (is_cuda_compile ? &nvhpc_toolchain : &nvcc_toolchain));
    else
        require(ignored == COUNT_OF(signs));

    /* A macro, a folder or a file is no sign, whatever it is called. */
    static const char *const neutral[] = {"-D", "-I", "./"};
    const char *name = args->count == 0 ? "k" : args->items[args->count - 1];
    for (size_t i = 0; i < COUNT_OF(neutral); i++)
        require(dialect_with(args, 0, text_format("%s%s", neutral[i], name)) == dialect);
}

static struct request parsed(const struct toolchain *dialect, const struct strvec *args)
{
    struct request request = {.dialect = dialect, .args = strvec_copy(args)};
    dialect->parse(&request);
    /* They are what the plain compiler gets. */
    require(are_same(&request.args, args));
    return request;
}

static void check_words(const struct request *request)
{
    struct strvec words = {0};
    struct strvec keyed = {0};
    struct strvec inputs = {0};
    for (size_t i = 0; i < request->arguments.count; i++) {
        const struct argument *argument = &request->arguments.items[i];
        require(argument->words.count == 1 ||
                (argument->words.count == 2 && argument->option != NULL));
        const char *first = argument->words.items[0];
        require(argument->is_input == (first[0] != '-' || first[1] == '\0'));
        strvec_extend(&words, &argument->words);
        if (argument->option == NULL || (argument->option->traits & OPTION_UNKEYED) == 0)
            strvec_extend(&keyed, &argument->words);
        if (argument->is_input) {
            require(argument->option == NULL && are_same(&argument->values, &argument->words));
            strvec_push(&inputs, first);
        }
    }
    require(are_same(&words, &request->args));
    /* Else two different calls could share a result. */
    require(has_in_order(&request->key_words, &keyed));
    require(has_in_order(&inputs, &request->sources));
    /* Only the compiler may read stdin, or say what becomes of a call without inputs. */
    if (inputs.count == 0 || strvec_contains(&inputs, "-"))
        require(request->route == ROUTE_EXEC);
}

static void check_parsing(const struct toolchain *dialect, const struct strvec *args)
{
    const struct request request = parsed(dialect, args);
    require((request.route == ROUTE_WHOLE_CALL) == (request.route_reason == NULL));
    check_words(&request);
    /* A hit writes the outputs and nothing else. */
    for (size_t i = 0; i < request.dependency_files.count; i++)
        require(strvec_contains(&request.outputs, request.dependency_files.items[i]));

    const struct request again = parsed(dialect, args);
    require(again.route == request.route && text_equal(again.route_reason, request.route_reason));
    require(text_equal(again.error, request.error) && again.threads == request.threads);
    require(are_same(&again.key_words, &request.key_words));
    require(are_same(&again.sources, &request.sources));
    require(are_same(&again.outputs, &request.outputs));
    require(are_same(&again.dependency_files, &request.dependency_files));
}

static void fuzz_bytes(const struct buffer *input)
{
    /* So that the input has all the words: an options file can only be a name in this folder, which
     * holds nothing but folders. */
    require(chdir("/proc/self/task") == 0);
    require(unsetenv("NVCC_PREPEND_FLAGS") == 0 && unsetenv("NVCC_APPEND_FLAGS") == 0);
    const struct strvec args = strvec_split(text_replace(input->data, "/", "|"), "\n");
    check_detection(&args);
    for (size_t i = 0; toolchains[i] != NULL; i++)
        check_parsing(toolchains[i], &args);
}
