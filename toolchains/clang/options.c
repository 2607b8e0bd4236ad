/* clang's options. Those that are not here are passed on to clang and hashed; for another backend,
 * the rows for -f, -m and -W decide. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"

#define FLAG OPTION_FLAG
#define VALUE OPTION_VALUE
#define LIST OPTION_LIST
#define ATTACHED OPTION_ATTACHED
#define SEPARATE OPTION_SEPARATE

#define INTERNALS NOT_PORTABLE("it speaks to clang's internals")
#define OWN_FILES NOT_PORTABLE("it writes a file that only clang makes")
#define OWN_LOOKS HARMLESS("it changes only how clang reports")
#define OWN_CHECKS HARMLESS("it changes only clang's checks of the toolkit")
#define OWN_STEPS HARMLESS("it changes only how clang arranges its steps")
#define TUNING HARMLESS("it tunes clang's optimiser and cannot change results")
#define ABOUT_CLANG NOT_PORTABLE("it asks about clang's installation")
#define THEIR_DEFAULT HARMLESS("the others do so anyway")
#define DEBUG_DETAIL HARMLESS("it changes only details of clang's debug information")
#define OWN_INSTALLATION HARMLESS("it changes only how clang finds its own parts")
#define WARNING(name)                                                                              \
    {                                                                                              \
        name, NULL, FLAG, 0, MEANS("host-flag+=" name)                                             \
    }

static const struct option rows[] = {
    /* What to make. */
    {"-c", NULL, FLAG, 0, MEANS("goal?=object"), ROLE(PHASE)},
    {"-S", NULL, FLAG, 0, MEANS("goal=assembly"), ROLE(PHASE)},
    {"-E", NULL, FLAG, OPTION_QUERY, MEANS("stop?=preprocess")},
    {"-M", NULL, FLAG, OPTION_QUERY, MEANS("stop=dependencies deps=all")},
    {"-MM", NULL, FLAG, OPTION_QUERY, MEANS("stop=dependencies deps=user")},
    {"-fsyntax-only", NULL, FLAG, OPTION_QUERY, MEANS("stop=syntax"), ROLE(PHASE)},
    {"--version", NULL, FLAG, OPTION_QUERY, MEANS("stop=version")},
    {"--help", "-help", FLAG, OPTION_QUERY, MEANS("stop=help")},
    {"--cuda-device-only", "--offload-device-only", FLAG, 0, MEANS("side=device"), ROLE(PHASE)},
    {"--cuda-host-only", "--offload-host-only", FLAG, 0, MEANS("side=host"), ROLE(PHASE)},
    {"--cuda-compile-host-device", "--offload-host-device", FLAG, 0, MEANS("side=both")},
    {"-emit-llvm", NULL, FLAG, 0, NOT_PORTABLE("only clang makes LLVM IR")},
    {"-emit-ast", "--precompile", FLAG, OPTION_UNPLANNED, OWN_FILES},
    {"--analyze", NULL, FLAG, OPTION_UNPLANNED, OWN_FILES},
    {"-shared", NULL, FLAG, 0, MEANS("shared=true")},
    {"-o", NULL, VALUE, OPTION_PATH | OPTION_UNKEYED, MEANS("output=%"), ROLE(DROPPED)},
    {"--output", "--output=", VALUE, OPTION_UNPLANNED, NOT_PORTABLE("write it as -o"),
     ROLE(DROPPED)},
    {"-x", NULL, VALUE, 0, MEANS("language=%"), ROLE(PREPROCESSOR)},

    /* Dependency files. */
    {"-MD", NULL, FLAG, 0, MEANS("deps=all"), ROLE(DROPPED)},
    {"-MMD", NULL, FLAG, 0, MEANS("deps=user"), ROLE(DROPPED)},
    {"-MF", NULL, VALUE, OPTION_UNKEYED, MEANS("deps-file=%"), ROLE(DROPPED)},
    {"-MT", "-MQ", VALUE, OPTION_PATH, MEANS("deps-target=%"), ROLE(DROPPED)},
    {"-MP", NULL, FLAG, 0, MEANS("deps-phony=true"), ROLE(DROPPED)},
    {"-MJ", NULL, VALUE, OPTION_UNPLANNED, OWN_FILES, ROLE(DROPPED)},

    /* The preprocessor and the language. */
    {"-D", NULL, VALUE, 0, MEANS("define+=%"), ROLE(PREPROCESSOR)},
    {"-U", NULL, VALUE, 0, MEANS("undefine+=%"), ROLE(PREPROCESSOR)},
    {"-I", NULL, VALUE, OPTION_PATH, MEANS("include+=%"), ROLE(INCLUDE_FOLDER)},
    {"-isystem", NULL, VALUE, OPTION_PATH, MEANS("system-include+=%"), ROLE(INCLUDE_FOLDER)},
    {"-include", NULL, VALUE, OPTION_PATH, MEANS("pre-include+=%"), ROLE(FORCED_INCLUDE)},
    {"-include-pch", NULL, SEPARATE, OPTION_PATH, INTERNALS, ROLE(FORCED_INCLUDE)},
    {"-iquote", NULL, VALUE, OPTION_PATH, MEANS("host-flag+=-iquote%"), ROLE(INCLUDE_FOLDER)},
    {"-idirafter", NULL, VALUE, OPTION_PATH, MEANS("host-flag+=-idirafter%"), ROLE(INCLUDE_FOLDER)},
    {"-imacros", NULL, VALUE, OPTION_PATH, MEANS("host-flag+=-imacros%"), ROLE(FORCED_INCLUDE)},
    {"-isysroot", NULL, VALUE, 0, MEANS("host-flag+=--sysroot=%")},
    {"--sysroot=", NULL, ATTACHED, 0, MEANS("host-flag+=--sysroot=%"), ROLE(INSTALLATION)},
    {"--sysroot", NULL, SEPARATE, 0, MEANS("host-flag+=--sysroot=%")},
    {"-Wp,", NULL, ATTACHED, 0, MEANS("host-flag+=-Wp,%")},
    {"-Wp,-M", NULL, ATTACHED, OPTION_UNPLANNED, NOT_PORTABLE("write it as -MD and -MF")},
    {"-std=", "--std=", ATTACHED, 0, MEANS("std=%")},
    {"-stdlib=libstdc++", NULL, FLAG, 0, HARMLESS("it is the only library of the others")},
    {"-stdlib=", NULL, ATTACHED, 0, NOT_PORTABLE("the others use libstdc++")},
    {"-ftemplate-depth=", NULL, ATTACHED, 0, MEANS("template-depth=%")},
    {"-ftemplate-backtrace-limit=", NULL, ATTACHED, 0, MEANS("template-backtrace=%")},
    {"-fconstexpr-depth=", NULL, ATTACHED, 0, MEANS("constexpr-depth=%")},
    {"-fconstexpr-steps=", NULL, ATTACHED, 0, MEANS("constexpr-steps=%")},
    {"-fbracket-depth=", "-foperator-arrow-depth=", ATTACHED, 0,
     HARMLESS("the others have no such limit")},

    /* Device code. */
    {"--offload-arch=", "--cuda-gpu-arch=", LIST, 0, MEANS("arch+=%"), ROLE(TARGET)},
    {"--no-offload-arch=", "--no-cuda-gpu-arch=", LIST, 0, MEANS("no-arch+=%")},
    {"--cuda-include-ptx=", NULL, ATTACHED, 0, MEANS("with-ptx+=%")},
    {"--no-cuda-include-ptx=", NULL, ATTACHED, 0, MEANS("no-ptx+=%")},
    {"--cuda-path=", NULL, ATTACHED, 0, MEANS("toolkit=%"), ROLE(INSTALLATION)},
    {"-fgpu-rdc", "-fcuda-rdc", FLAG, 0, MEANS("rdc=true device-link=true")},
    {"-fno-gpu-rdc", "-fno-cuda-rdc", FLAG, 0, MEANS("rdc=false")},
    {"--offload-link", NULL, FLAG, 0, MEANS("device-link=true")},
    {"-foffload-lto", NULL, ATTACHED, 0, TUNING},
    {"-fgpu-default-stream=", NULL, ATTACHED, 0, MEANS("stream=%")},
    {"-Xcuda-ptxas", NULL, SEPARATE, 0, MEANS("ptxas-flag+=%")},
    {"-Xcuda-fatbinary", NULL, SEPARATE, 0, MEANS("fatbinary-flag+=%")},
    {"-Xoffload-linker", NULL, SEPARATE, 0, MEANS("nvlink-flag+=%")},
    {"-Xarch_host", NULL, SEPARATE, 0, MEANS("host-flag+=%")},
    {"-Xarch_device", NULL, SEPARATE, 0, MEANS("device-flag+=%")},
    {"-fopenmp-targets=", "--offload-targets=", LIST, 0, MEANS("openmp-offload=%")},
    {"-Xopenmp-target", "-Xopenmp-target=nvptx64-nvidia-cuda", SEPARATE, 0, INTERNALS},
    {"--ptxas-path=", NULL, ATTACHED, 0, NOT_PORTABLE("the others run their toolkit's ptxas"),
     ROLE(INSTALLATION)},
    {"-nocudainc", "-nogpuinc", FLAG, 0, INTERNALS},
    {"-nocudalib", "-nogpulib", FLAG, 0, INTERNALS},
    {"--offload-new-driver", "--no-offload-new-driver", FLAG, 0, OWN_STEPS},
    {"--offload-compress", "--no-offload-compress", FLAG, 0, OWN_STEPS},
    {"--no-cuda-version-check", "--cuda-path-ignore-env", FLAG, 0, OWN_CHECKS},
    {"--cuda-feature=", NULL, ATTACHED, 0, HARMLESS("the others use their toolkit's newest PTX")},
    {"-cuid=", "-fuse-cuid=", ATTACHED, 0, OWN_STEPS},
    {"-fcuda-short-ptr", NULL, FLAG, 0, TUNING},
    {"-fgpu-inline-threshold=", NULL, ATTACHED, 0, TUNING},
    {"-fgpu-defer-diag", NULL, FLAG, 0, OWN_LOOKS},
    {"-fgpu-", "-fcuda-", ATTACHED, 0, INTERNALS},
    {"-foffload-", "-fopenmp-", ATTACHED, 0, INTERNALS},

    /* Optimisation, debugging and floating point. */
    {"-O", NULL, FLAG, 0, MEANS("host-opt=1 device-opt=1")},
    {"-O0", NULL, FLAG, 0, MEANS("host-opt=0 device-opt=0")},
    {"-O1", "-Og", FLAG, 0, MEANS("host-opt=1 device-opt=1")},
    {"-O2", NULL, FLAG, 0, MEANS("host-opt=2 device-opt=2")},
    {"-O3", "-O4", FLAG, 0, MEANS("host-opt=3 device-opt=3")},
    {"-Os", "-Oz", FLAG, 0, MEANS("host-opt=s device-opt=2")},
    {"-Ofast", NULL, FLAG, 0, MEANS("host-opt=3 device-opt=3 fast-math=true")},
    {"-g", "-ggdb", FLAG, 0, MEANS("host-debug=true line-info=true")},
    {"-g2", "-g3", FLAG, 0, MEANS("host-debug=true line-info=true")},
    {"-g0", NULL, FLAG, 0, MEANS("host-debug=false line-info=false")},
    {"-gline-tables-only", "-g1", FLAG, 0, MEANS("host-flag+=-g1 line-info=true")},
    {"-gline-directives-only", "-gmlt", FLAG, 0, MEANS("line-info=true")},
    {"-gdwarf", NULL, ATTACHED, 0, MEANS("host-flag+=-gdwarf% line-info=true")},
    {"-gsplit-dwarf", NULL, FLAG, OPTION_UNPLANNED, MEANS("host-flag+=-gsplit-dwarf")},
    {"-gz", NULL, ATTACHED, 0, MEANS("host-flag+=-gz%")},
    {"-gcolumn-info", "-gno-column-info", FLAG, 0, DEBUG_DETAIL},
    {"-fdebug-default-version=", "-fdebug-info-for-profiling", ATTACHED, 0, DEBUG_DETAIL},
    {"-fdebug-compilation-dir=", "-ffile-compilation-dir=", ATTACHED, 0, MEANS("debug-folder=%")},
    {"-fdebug-compilation-dir", NULL, SEPARATE, 0, MEANS("debug-folder=%")},
    {"--cuda-noopt-device-debug", NULL, FLAG, 0, MEANS("device-debug=true")},
    {"--no-cuda-noopt-device-debug", NULL, FLAG, 0, MEANS("device-debug=false")},
    {"-fstandalone-debug", "-fno-limit-debug-info", FLAG, 0, THEIR_DEFAULT},
    {"-ffast-math", "-ffp-model=fast", FLAG, 0, MEANS("fast-math=true")},
    {"-fno-fast-math", NULL, FLAG, 0, MEANS("fast-math=false")},
    {"-ffp-model=", NULL, ATTACHED, 0, NOT_PORTABLE("write it as -ffp-contract= or -ffast-math")},
    {"-ffp-contract=off", NULL, FLAG, 0, MEANS("fmad=false host-flag+=-ffp-contract=off")},
    {"-ffp-contract=", NULL, ATTACHED, 0, MEANS("fmad=true")},
    {"-fgpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero", FLAG, 0, MEANS("ftz=true")},
    {"-fno-gpu-flush-denormals-to-zero", "-fno-cuda-flush-denormals-to-zero", FLAG, 0,
     MEANS("ftz=false")},
    {"-fgpu-approx-transcendentals", "-fcuda-approx-transcendentals", FLAG, 0,
     MEANS("fast-intrinsics=true")},
    {"-fdenormal-fp-math", NULL, ATTACHED, 0, INTERNALS},
    {"-fvectorize", "-fno-vectorize", FLAG, 0, TUNING},
    {"-fslp-vectorize", "-fno-slp-vectorize", FLAG, 0, TUNING},
    {"-flto=thin", "-flto=full", FLAG, 0, TUNING},

    /* Diagnostics. gcc rejects the warnings that it does not know, unless they are turned off. */
    {"-w", NULL, FLAG, 0, MEANS("warnings=off")},
    {"-Werror", NULL, FLAG, 0, MEANS("werror+=all-warnings")},
    WARNING("-Wall"),
    WARNING("-Wextra"),
    WARNING("-Wshadow"),
    WARNING("-Wconversion"),
    WARNING("-Wreorder"),
    {"-Wno-", NULL, ATTACHED, 0, MEANS("host-flag+=-Wno-%")},
    {"-Wno-unknown-cuda-version", NULL, FLAG, 0, OWN_CHECKS},
    {"-Wno-error=", NULL, ATTACHED, 0, HARMLESS("the others have warnings of their own")},
    {"-W", "-pedantic", ATTACHED, 0, HARMLESS("the others have warnings of their own")},
    {"-R", NULL, ATTACHED, 0, OWN_LOOKS},
    {"-fcolor-diagnostics", "-fno-color-diagnostics", FLAG, 0, OWN_LOOKS},
    {"-fdiagnostics-", "-ferror-limit=", ATTACHED, 0, OWN_LOOKS},
    {"-fcaret-diagnostics", "-fno-caret-diagnostics", ATTACHED, 0, OWN_LOOKS},
    {"-fansi-escape-codes", "-fno-spell-checking", FLAG, 0, OWN_LOOKS},
    {"-fconstexpr-backtrace-limit=", "-fmacro-backtrace-limit=", ATTACHED, 0, OWN_LOOKS},
    {"-fcrash-diagnostics", "-fno-crash-diagnostics", ATTACHED, 0, OWN_LOOKS},
    {"-fcrash-diagnostics-dir", NULL, ATTACHED, 0, OWN_LOOKS, ROLE(DROPPED)},
    {"-Qunused-arguments", NULL, FLAG, 0, OWN_LOOKS},
    {"--serialize-diagnostics", NULL, SEPARATE, OPTION_UNPLANNED, OWN_FILES, ROLE(DROPPED)},

    /* Linking. */
    {"-l", NULL, VALUE, 0, MEANS("library+=%"), ROLE(LIBRARY)},
    {"-L", NULL, VALUE, 0, MEANS("library-path+=%"), ROLE(LIBRARY_FOLDER)},
    {"-Wl,", NULL, LIST, 0, MEANS("linker-flag+=%")},
    {"-Xlinker", NULL, SEPARATE, 0, MEANS("linker-flag+=%")},
    {"-rpath", NULL, SEPARATE, 0, MEANS("linker-flag+=-rpath linker-flag+=%")},
    {"-z", NULL, SEPARATE, 0, MEANS("linker-flag+=-z linker-flag+=%")},
    {"-s", NULL, FLAG, 0, MEANS("linker-flag+=-s")},
    {"-static", NULL, ATTACHED, 0, MEANS("host-flag+=-static%")},
    {"-rdynamic", NULL, FLAG, 0, MEANS("host-flag+=-rdynamic")},
    {"-pie", NULL, FLAG, 0, MEANS("host-flag+=-pie")},
    {"-no-pie", NULL, FLAG, 0, MEANS("host-flag+=-no-pie")},

    /* The host side. */
    {"-pthread", NULL, FLAG, 0, MEANS("host-flag+=-pthread")},
    {"-pg", NULL, FLAG, 0, MEANS("host-flag+=-pg")},
    {"--coverage", NULL, FLAG, OPTION_UNPLANNED, MEANS("host-flag+=--coverage")},
    {"-fopenmp", "-fopenmp=libomp", FLAG, 0, MEANS("host-flag+=-fopenmp")},
    {"-Wa,", NULL, ATTACHED, 0, MEANS("host-flag+=-Wa,%")},
    {"-f", NULL, ATTACHED, 0, MEANS("host-flag+=-f%")},
    {"-m", NULL, ATTACHED, 0, MEANS("host-flag+=-m%")},
    {"--gcc-toolchain=", "--gcc-install-dir=", ATTACHED, 0,
     NOT_PORTABLE("the others run a gcc, not only its library: put that one first on PATH"),
     ROLE(INSTALLATION)},
    {"--target=", NULL, ATTACHED, 0, MEANS("triple=%")},
    {"-target", NULL, SEPARATE, 0, MEANS("triple=%")},
    {"-rtlib=libgcc", "--rtlib=libgcc", FLAG, 0, THEIR_DEFAULT},
    {"-unwindlib=libgcc", "--unwindlib=libgcc", FLAG, 0, THEIR_DEFAULT},
    {"-fclang-abi-compat=", NULL, ATTACHED, 0, HARMLESS("the others follow gcc's ABI")},
    {"-faddrsig", "-fno-addrsig", FLAG, 0, HARMLESS("it only helps a linker to merge functions")},
    {"-funique-section-names", "-fno-unique-section-names", FLAG, 0, TUNING},
    {"-fstrict-vtable-pointers", "-fforce-emit-vtables", FLAG, 0, TUNING},

    /* clang's driver. */
    {"-v", NULL, FLAG, OPTION_UNPLANNED, MEANS("verbose=true"), ROLE(DROPPED)},
    {"-###", NULL, FLAG, OPTION_QUERY, MEANS("dry-run=true")},
    {"-save-temps", "--save-temps", ATTACHED, OPTION_UNPLANNED, MEANS("keep=true"), ROLE(DROPPED)},
    {"-pipe", NULL, FLAG, 0, OWN_STEPS},
    {"-no-canonical-prefixes", "-canonical-prefixes", FLAG, 0, OWN_INSTALLATION},
    {"--no-default-config", "--driver-mode=g++", FLAG, 0, OWN_INSTALLATION},
    {"-fdiscard-value-names", "-fno-discard-value-names", FLAG, 0, OWN_STEPS},
    {"--start-no-unused-arguments", "--end-no-unused-arguments", FLAG, 0, OWN_LOOKS},
    {"-fintegrated-", "-fno-integrated-", ATTACHED, 0, OWN_STEPS},
    {"-ftime-trace", NULL, ATTACHED, OPTION_UNPLANNED, OWN_FILES, ROLE(DROPPED)},
    {"-ftime-report", NULL, ATTACHED, OPTION_UNPLANNED, OWN_FILES},
    {"-fsave-optimization-record", "-fproc-stat-report", ATTACHED, OPTION_UNPLANNED, OWN_FILES},
    {"-frecord-", "-grecord-", ATTACHED, OPTION_UNPLANNED,
     HARMLESS("it only notes the command line")},
    {"-fembed-bitcode", NULL, ATTACHED, OPTION_UNPLANNED, INTERNALS},
    {"-fmodule", NULL, ATTACHED, OPTION_UNPLANNED, OWN_FILES},
    {"-gen-reproducer", "-working-directory", ATTACHED, OPTION_UNPLANNED, INTERNALS},
    {"-print-", "--print-", ATTACHED, OPTION_QUERY, ABOUT_CLANG},
    {"-dumpversion", "-dumpmachine", FLAG, OPTION_QUERY, ABOUT_CLANG},
    {"--help-hidden", "-ccc-print-", ATTACHED, OPTION_QUERY, ABOUT_CLANG},
    {"-cc1", NULL, ATTACHED, OPTION_QUERY, INTERNALS},
    {"-Xclang", "-mllvm", SEPARATE, 0, INTERNALS},
    {"-Xpreprocessor", "-Xassembler", SEPARATE, OPTION_UNPLANNED, INTERNALS},
    {"-fplugin", "-fpass-plugin", ATTACHED, 0, INTERNALS},
    {"-resource-dir", "--config", SEPARATE, 0, INTERNALS},
    {"-B", NULL, VALUE, 0, INTERNALS, ROLE(INSTALLATION)},
};

const struct option_table clang_options = {rows, COUNT_OF(rows)};
