/* Warning flags that were written for gcc. clang has groups of the same names that hold more, so
 * its host pass starts with no warnings and gets those that gcc would have. Its device pass keeps
 * clang's own, in place of those of nvcc's front end. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"
#include "support/path.h"

#include <string.h>

#define UNUSED "unused-function unused-label unused-value unused-but-set-variable"

/* clang's host pass also reads device code, without __CUDA_ARCH__, where these are everyday. So
 * they are errors only by name, and no group has sign-compare, as for `threadIdx.x < count`. */
#define COMMON_IN_DEVICE_CODE "return-type unused-function unused-parameter unused-but-set-variable"

/* In `clang`, !NAME is a part of what comes before it that gcc leaves out. Any name that is not
 * here means the same to both. */
static const struct meaning {
    const char *gcc; /* shell patterns */
    const char *clang;
    bool is_group; /* gcc lets a flag for one of its members win, wherever that stands */
} meanings[] = {
    {"all",
     UNUSED " array-bounds bool-operation char-subscripts comment delete-non-virtual-dtor format "
            "!format-security infinite-recursion int-in-bool-context misleading-indentation "
            "mismatched-new-delete pessimizing-move "
            "pointer-bool-conversion range-loop-construct reorder-ctor "
            "sizeof-array-div sizeof-pointer-div sizeof-pointer-memaccess string-compare switch "
            "trigraphs uninitialized unsequenced",
     true},
    {"extra",
     "deprecated-copy empty-body ignored-qualifiers missing-field-initializers "
     "!missing-designated-field-initializers redundant-move uninitialized",
     true},
    {"unused", UNUSED, true},
    {"conversion",
     "float-conversion implicit-float-conversion implicit-int-conversion shorten-64-to-32", true},
    {"pedantic",
     "vla-extension zero-length-array gnu-anonymous-struct gnu-case-range c++20-designator "
     "gnu-statement-expression",
     true},
    {"format format=1", "format !format-security", true},
    {"format=2", "format format-nonliteral", true},
    {"deprecated", "", true},
    {"address", "pointer-bool-conversion string-compare", false},
    {"attributes", "ignored-attributes", false},
    {"cpp", "#warnings", false},
    {"div-by-zero", "division-by-zero", false},
    {"maybe-uninitialized", "sometimes-uninitialized", false},
    {"missing-declarations", "missing-prototypes", false},
    {"overflow", "constant-conversion integer-overflow", false},
    {"return-local-addr", "return-stack-address", false},
    {"shadow shadow=global", "shadow shadow-field-in-constructor shadow-uncaptured-local", false},
    {"cast-align=strict", "cast-align", false},
    {"implicit-fallthrough=5", "implicit-fallthrough", false},
    /* gcc is silent about these, on x86 or in what nvcc hands it, or takes a comment for the cure.
     */
    {"cast-align implicit-fallthrough* unreachable-code missing-prototypes unknown-pragmas", "",
     false},
    {"parentheses unused-variable unused-const-variable* unused-local-typedefs", "", false},
};

/* gcc has these without any flag. */
static const char defaults[] =
    "#pragma-messages #warnings attribute-warning constant-conversion delete-incomplete "
    "deprecated-declarations division-by-zero enum-compare inaccessible-base integer-overflow "
    "invalid-offsetof macro-redefined multichar null-conversion return-stack-address return-type "
    "shift-count-negative shift-count-overflow sizeof-array-argument unused-result "
    "writable-strings";

static void add_flags(const char *prefix, const char *names, struct strvec *argv)
{
    const struct strvec words = strvec_split(names, " ");
    for (size_t i = 0; i < words.count; i++)
        if (words.items[i][0] != '!')
            strvec_push(argv, text_format("%s%s", prefix, words.items[i]));
        else if (!text_starts(prefix, "-Wno-"))
            strvec_push(argv, text_format("-Wno-%s", words.items[i] + 1));
}

static void translate(const char *flag, struct strvec *groups, struct strvec *members)
{
    const char *const *prefix = TEXTS("-Wno-error=", "-Werror=", "-Wno-", "-W");
    while (!text_starts(flag, *prefix))
        prefix++;
    const struct meaning *row = meanings;
    while (row != END_OF(meanings, COUNT_OF(meanings)) &&
           !text_matches_any(flag + strlen(*prefix), strvec_split(row->gcc, " ").items))
        row++;
    if (row == END_OF(meanings, COUNT_OF(meanings)))
        strvec_push(members, flag);
    else
        add_flags(*prefix, row->clang,
                  row->is_group && !text_starts(*prefix, "-Wno-") ? groups : members);
}

static struct strvec warning_flags(const struct intent *intent)
{
    const struct strvec all = intent_values(intent, "host-flag");
    struct strvec flags = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *flag = all.items[i];
        if (text_starts(flag, "-pedantic"))
            strvec_push(&flags, text_ends(flag, "-errors") ? "-Werror=pedantic" : "-Wpedantic");
        else if (text_starts(flag, "-W") && !text_matches_any(flag, TEXTS("-W[alp],*")))
            strvec_push(&flags, text_equal(flag, "-W") ? "-Wextra" : flag);
    }
    return flags;
}

void clang_add_host_warnings(const struct clang_build *build, unsigned side, struct strvec *argv)
{
    const struct strvec flags = warning_flags(&build->intent);
    bool enables = false;
    for (size_t i = 0; i < flags.count; i++)
        enables |= !text_starts(flags.items[i], "-Wno-");
    if (side != IN_HOST || !enables || strstr(path_base(build->host_compiler), "clang") != NULL) {
        for (size_t i = 0; i < flags.count; i++)
            if (side == IN_HOST || text_starts(flags.items[i], "-Wno-"))
                strvec_push(argv, flags.items[i]);
        return;
    }

    /* With the second, clang would make a call that traps. */
    STRVEC_PUSH(argv, "-Wno-everything", "-Werror=non-pod-varargs");
    add_flags("-W", defaults, argv);
    if (strvec_contains(&flags, "-Wextra") &&
        (strvec_contains(&flags, "-Wall") || strvec_contains(&flags, "-Wunused")))
        add_flags("-W", "unused-parameter unused-but-set-parameter", argv);
    struct strvec members = {0};
    add_flags("-Wno-error=", COMMON_IN_DEVICE_CODE, &members);
    for (size_t i = 0; i < flags.count; i++)
        translate(flags.items[i], argv, &members);
    strvec_extend(argv, &members);
}
