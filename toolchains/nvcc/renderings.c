/* How nvcc carries out each term. */
#include "support/arena.h"
#include "toolchains/nvcc/nvcc.h"

#include <string.h>

#define AS(pattern, words) SPELL(pattern, IN_ANY, words)
#define MOST "2147483647"
#define STANDARD(spelling, year)                                                                   \
    NEARLY("std=" spelling, IN_ANY, "-std=c++" year, "nvcc takes only the plain standards")

static const struct rendering rows[] = {
    IMPLIED("goal=link"),
    AS("goal=object", "-c"),
    AS("goal=ptx", "-ptx"),
    AS("goal=cubin", "-cubin"),
    NEARLY("goal=preprocess", IN_ANY, "-E", "nvcc shows the device side"),
    SPELL("goal=dependencies", BY_CODE, "nvcc -M or -MM"),
    REFUSE("goal=assembly", "nvcc makes no assembly but PTX, for the device side alone"),
    NEARLY("goal=syntax", IN_ANY, "-c -o /dev/null", "the source is compiled and thrown away"),
    SPELL("goal=version", BY_CODE, "answered by cudacc"),
    SPELL("goal=help", BY_CODE, "answered by cudacc"),
    SPELL("side=device", BY_CODE, "nvcc -ptx with -S, else -cubin"),
    REFUSE("side=host", "nvcc always compiles both sides"),
    IMPLIED("side=both"),
    SPELL("verbose", BY_CODE, "the command is printed"),
    SPELL("dry-run", BY_CODE, "the command is printed"),
    AS("keep", "--keep"),

    AS("cuda-source", "%"),
    AS("cxx-source", "%"),
    AS("c-source", "%"),
    REFUSE("other-source", "only CUDA, C and C++ sources are translated"),
    REFUSE("piped-source", "a source on standard input is not translated"),
    SPELL("object", BY_CODE, "%"),
    AS("output", "-o %"),
    SPELL("deps=all", BY_CODE, "-MD"),
    SPELL("deps=user", BY_CODE, "-MMD"),
    AS("deps-file", "-MF %"),
    AS("deps-target", "-MT %"),
    AS("deps-phony", "-MP"),

    AS("define", "-D%"),
    AS("undefine", "-U%"),
    AS("include", "-I%"),
    AS("system-include", "-isystem=%"),
    AS("pre-include", "-include=%"),
    AS("std=c++*", "-std=%"),
    AS("std=c++1z", "-std=c++17"),
    AS("std=c++2a", "-std=c++20"),
    STANDARD("gnu++11", "11"),
    STANDARD("gnu++14", "14"),
    STANDARD("gnu++17", "17"),
    STANDARD("gnu++20", "20"),
    STANDARD("gnu++23", "23"),
    AS("std", "-Xcompiler=-std=%"),
    AS("template-depth", "-ftemplate-depth=%"),
    AS("template-backtrace", "-ftemplate-backtrace-limit=%"),
    AS("constexpr-depth", "-Xcudafe=--max_depth_constexpr_call=% -Xcompiler=-fconstexpr-depth=%"),
    NEARLY("constexpr-steps", IN_ANY,
           "-Xcudafe=--max_cost_constexpr_call=" MOST " -Xcompiler=-fconstexpr-ops-limit=" MOST
           ",-fconstexpr-loop-limit=" MOST,
           "nvcc and gcc count in other units, so their limits are lifted"),
    AS("extended-lambda", "--extended-lambda"),
    AS("relaxed-constexpr", "--expt-relaxed-constexpr"),
    AS("suppress", "--diag-suppress=%"),

    SPELL("target", BY_CODE, "-gencode=arch=...,code=..."),
    AS("device-lto", "-dlto"),
    SPELL("toolkit", BY_CODE, "that toolkit's nvcc is run"),
    SPELL("toolkit-version", BY_CODE, "the toolkit's version is checked"),
    AS("rdc=true", "-rdc=true"),
    IMPLIED("rdc=false"),
    AS("stream", "--default-stream=%"),
    AS("max-registers", "-maxrregcount=%"),
    AS("resource-usage", "--resource-usage"),
    AS("ptxas-flag", "-Xptxas=%"),
    AS("fatbinary-flag", "-Xfatbin=%"),
    AS("nvlink-flag", "-Xnvlink=%"),
    NEARLY("device-flag=-O*", 0, "", "nvcc always optimises device code"),
    AS("device-flag=-gline-*", "-lineinfo"),
    AS("device-flag=-ffp-contract=off", "--fmad=false"),
    REFUSE("device-flag", "nvcc's device compiler takes none of clang's flags"),
    REFUSE("openmp-offload", "nvcc has no OpenMP offloading"),

    AS("host-opt=s", "-Xcompiler=-Os"),
    AS("host-opt", "-O%"),
    NEARLY("device-opt=0", 0, "", "nvcc optimises device code unless it is for debugging"),
    IMPLIED("device-opt"),
    AS("host-debug=true", "-g"),
    IMPLIED("host-debug=false"),
    AS("device-debug=true", "-G"),
    IMPLIED("device-debug=false"),
    AS("line-info=true", "-lineinfo"),
    IMPLIED("line-info=false"),
    NEARLY("debug-folder", IN_ANY, "-Xcompiler=-fdebug-prefix-map=%",
           "it maps the working folder, so files in it are renamed too, but not in device code"),

    AS("ftz", "--ftz=%"),
    AS("fmad", "--fmad=%"),
    IMPLIED("prec-sqrt=true"),
    NEARLY("prec-sqrt=false", IN_ANY, "--prec-sqrt=false",
           "sqrtf is clang's approximate one, but 1 / sqrtf can differ in the last bits"),
    NEARLY("fast-math=true", IN_ANY, "-Xcompiler=-ffast-math --prec-div=false",
           "device code keeps its tests for NaN and infinity"),
    IMPLIED("fast-math=false"),
    NEARLY("fast-intrinsics=true", BY_CODE, "--use_fast_math",
           "expf, powf and tanf become the fast ones too"),

    AS("warnings=off", "-w"),
    NEARLY("werror=all-warnings", IN_ANY, "-Werror=all-warnings", "nvcc's warnings are its own"),
    SPELL("triple", BY_CODE, TRIPLE_WORDS),
    AS("host-compiler", "-ccbin=%"),
    AS("host-flag", "-Xcompiler=%"),

    AS("shared", "-shared"),
    SPELL("library", BY_CODE, "-l%"),
    AS("library-path", "-L%"),
    AS("linker-flag", "-Xlinker=%"),
    AS("runtime", "--cudart=%"),
    IMPLIED("device-link=true"),
    SPELL("device-link=false", IN_LINK, "--no-device-link"),
};

static const char *with_backslashes(const char *text, const char *special)
{
    struct buffer escaped = {0};
    for (; *text != '\0'; text++)
        buffer_format(&escaped, "%s%c", strchr(special, *text) != NULL ? "\\" : "", *text);
    return buffer_text(&escaped);
}

/* nvcc splits lists at commas, and then pastes each item into a shell command in its own way. */
static const char *escape(const char *word, const char *value)
{
    if (text_starts(word, "-D"))
        value = with_backslashes(value, "\\$`");
    else if (text_starts(word, "-Xlinker"))
        value = with_backslashes(value, "\\\"' \t`;&|<>()*?#~");
    else if (text_starts(word, "-X"))
        value = with_backslashes(value, "\\\"' \t`;&|<>()*?#~$");
    else if (text_starts(word, "-I") || text_starts(word, "-L") || text_starts(word, "-i"))
        return strchr(value, ',') == NULL ? value : text_format("\"%s\"", value);
    else
        return value;
    return with_backslashes(value, "\\,\"");
}

const struct rendering_table nvcc_renderings = {rows, COUNT_OF(rows), escape};
