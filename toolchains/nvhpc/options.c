/* nvc++'s options. Each word of a -gpu= list is read as an option of its own. */
#include "toolchains/nvhpc/nvhpc.h"

#include "support/arena.h"

#define FLAG OPTION_FLAG
#define VALUE OPTION_VALUE
#define LIST OPTION_LIST
#define ATTACHED OPTION_ATTACHED
#define SEPARATE OPTION_SEPARATE

#define OWN_MODEL NOT_PORTABLE("only nvc++ has that programming model")
#define OWN_FILES NOT_PORTABLE("it writes a file that only nvc++ makes")
#define OWN_MEMORY NOT_PORTABLE("only nvc++ moves ordinary allocations to the GPU")
#define INTERNALS NOT_PORTABLE("it speaks to nvc++'s internals")
#define OWN_LOOKS HARMLESS("it changes only how nvc++ reports")
#define TUNING HARMLESS("it tunes nvc++'s optimiser and cannot change results")
#define USUAL HARMLESS("the others do so anyway")

static const struct option rows[] = {
    /* What to make. */
    {"-c", NULL, FLAG, 0, MEANS("goal?=object"), ROLE(PHASE)},
    {"-S", NULL, FLAG, 0, MEANS("goal=assembly"), ROLE(PHASE)},
    {"-E", NULL, FLAG, OPTION_QUERY, MEANS("stop?=preprocess")},
    {"-P", NULL, FLAG, OPTION_UNPLANNED, OWN_FILES},
    {"-M", NULL, FLAG, OPTION_QUERY, MEANS("stop=dependencies deps=all")},
    {"-MM", NULL, FLAG, OPTION_QUERY, MEANS("stop=dependencies deps=user")},
    {"--version", "-V", FLAG, OPTION_QUERY, MEANS("stop=version")},
    {"--help", "-help", ATTACHED, OPTION_QUERY, MEANS("stop=help")},
    {"-shared", NULL, FLAG, 0, MEANS("shared=true")},
    {"-o", NULL, VALUE, OPTION_UNKEYED, MEANS("output=%"), ROLE(DROPPED)},
    {"-x", NULL, VALUE, 0, MEANS("language=%")},
    {"-MD", NULL, FLAG, 0, MEANS("deps=all"), ROLE(DROPPED)},
    {"-MD", NULL, ATTACHED, 0, NOT_PORTABLE("write it as -MD and -MF"), ROLE(DROPPED)},
    {"-MMD", NULL, FLAG, 0, MEANS("deps=user"), ROLE(DROPPED)},
    {"-MF", NULL, VALUE, OPTION_UNKEYED, MEANS("deps-file=%"), ROLE(DROPPED)},
    {"-MT", "-MQ", VALUE, OPTION_PATH, MEANS("deps-target=%"), ROLE(DROPPED)},
    {"-MP", NULL, FLAG, 0, MEANS("deps-phony=true"), ROLE(DROPPED)},

    /* Modes. */
    {"-cuda", NULL, FLAG, 0, MEANS("cuda=true")},
    {"-stdpar", NULL, ATTACHED, 0, OWN_MODEL},
    {"-acc", NULL, ATTACHED, 0, OWN_MODEL},
    {"-ta=", "-target=", ATTACHED, 0, OWN_MODEL},
    {"-Mcuda", NULL, FLAG, 0, MEANS("cuda=true")},
    {"-Mcuda=", NULL, ATTACHED, 0, NOT_PORTABLE("write it as -cuda and -gpu=")},
    {"-nostdpar", "-noacc", FLAG, 0, USUAL},
    {"-mp", "-fopenmp", FLAG, 0, MEANS("host-flag+=-fopenmp")},
    {"-mp=multicore", NULL, FLAG, 0, MEANS("host-flag+=-fopenmp")},
    {"-mp=gpu", NULL, FLAG, 0, MEANS("openmp-offload=true")},
    {"-mp=", NULL, ATTACHED, 0, OWN_MODEL},
    {"-nomp", NULL, FLAG, 0, MEANS("host-flag+=-fno-openmp")},
    {"-cudalib=", NULL, LIST, 0, MEANS("library+=%")},
    {"-cudalib", NULL, FLAG, 0, NOT_PORTABLE("name the libraries, as in -cudalib=cublas")},

    /* Device code. */
    {"-gpu=cc", "-gpu=sm_", ATTACHED, 0, MEANS("arch+=%")},
    {"-gpu=ccall", NULL, FLAG, 0, MEANS("target+=all")},
    {"-gpu=ccall-major", NULL, FLAG, 0, MEANS("target+=all-major")},
    {"-gpu=ccnative", NULL, FLAG, 0, MEANS("target+=native")},
    {"-gpu=cuda", NULL, ATTACHED, 0, MEANS("toolkit-version=%")},
    {"-gpu=rdc", NULL, FLAG, 0, MEANS("rdc=true")},
    {"-gpu=nordc", NULL, FLAG, 0, MEANS("rdc=false")},
    {"-gpu=maxregcount:", NULL, ATTACHED, 0, MEANS("max-registers=%")},
    {"-gpu=lineinfo", NULL, FLAG, 0, MEANS("line-info=true")},
    {"-gpu=nolineinfo", NULL, FLAG, 0, MEANS("line-info=false")},
    {"-gpu=debug", NULL, FLAG, 0, MEANS("device-debug=true")},
    {"-gpu=nodebug", NULL, FLAG, 0, MEANS("device-debug=false")},
    {"-gpu=fastmath", NULL, FLAG, 0, MEANS("fast-intrinsics=true")},
    {"-gpu=flushz", NULL, FLAG, 0, MEANS("ftz=true")},
    {"-gpu=noflushz", NULL, FLAG, 0, MEANS("ftz=false")},
    {"-gpu=fma", NULL, FLAG, 0, MEANS("fmad=true")},
    {"-gpu=nofma", NULL, FLAG, 0, MEANS("fmad=false")},
    {"-gpu=keep", NULL, FLAG, OPTION_UNPLANNED, MEANS("keep=true")},
    {"-gpu=ptxinfo", NULL, FLAG, 0, MEANS("resource-usage=true")},
    {"-gpu=loadcache:L1", NULL, FLAG, 0, MEANS("ptxas-flag+=-dlcm=ca")},
    {"-gpu=loadcache:L2", NULL, FLAG, 0, MEANS("ptxas-flag+=-dlcm=cg")},
    {"-gpu=unroll", "-gpu=nounroll", FLAG, 0, TUNING},
    {"-gpu=lto", NULL, FLAG, 0, TUNING},
    {"-gpu=mem:separate", NULL, FLAG, 0, USUAL},
    {"-gpu=nomanaged", "-gpu=nounified", FLAG, 0, USUAL},
    {"-gpu=mem:", "-gpu=pinned", ATTACHED, 0, OWN_MEMORY},
    {"-gpu=managed", "-gpu=unified", FLAG, 0, OWN_MEMORY},
    {"-Wptxas,", NULL, LIST, 0, MEANS("ptxas-flag+=%")},
    {"-Xptxas", NULL, SEPARATE, 0, MEANS("ptxas-flag+=%")},
    {"-Wnvlink,", NULL, LIST, 0, MEANS("nvlink-flag+=%")},
    {"-Xnvlink", NULL, SEPARATE, 0, MEANS("nvlink-flag+=%")},
    {"-Xfatbinary", NULL, SEPARATE, 0, MEANS("fatbinary-flag+=%")},

    /* The preprocessor and the language. */
    {"-D", NULL, VALUE, 0, MEANS("define+=%"), ROLE(PREPROCESSOR)},
    {"-U", NULL, VALUE, 0, MEANS("undefine+=%"), ROLE(PREPROCESSOR)},
    {"-I", "--include-path", VALUE, OPTION_PATH, MEANS("include+=%"), ROLE(INCLUDE_FOLDER)},
    {"-isystem", "--system-include-path", VALUE, OPTION_PATH, MEANS("system-include+=%"),
     ROLE(INCLUDE_FOLDER)},
    {"-include", NULL, VALUE, OPTION_PATH, MEANS("pre-include+=%"), ROLE(FORCED_INCLUDE)},
    {"-std=", NULL, ATTACHED, 0, MEANS("std=%")},
    {"--c++", NULL, ATTACHED, 0, MEANS("std=c++%")},
    {"--gnu_extensions", NULL, FLAG, 0, USUAL},
    {"--no_gnu_extensions", "-A", FLAG, 0, HARMLESS("it only makes nvc++ accept less")},
    {"-Wc,--pending_instantiations=", NULL, ATTACHED, 0, MEANS("template-depth=%")},
    {"-Wc,", NULL, ATTACHED, 0, INTERNALS},
    {"--gcc-toolchain=", NULL, ATTACHED, 0, MEANS("host-compiler=%/bin/g++"), ROLE(INSTALLATION)},
    {"--gcc-toolchain", NULL, SEPARATE, 0, MEANS("host-compiler=%/bin/g++")},

    /* Optimisation, debugging and floating point. */
    {"-O0", NULL, FLAG, 0, MEANS("host-opt=0 device-opt=0")},
    {"-O1", NULL, FLAG, 0, MEANS("host-opt=1 device-opt=1")},
    {"-O2", "-O", FLAG, 0, MEANS("host-opt=2 device-opt=2")},
    {"-O3", "-O4", FLAG, 0, MEANS("host-opt=3 device-opt=3")},
    {"-fast", NULL, FLAG, 0, MEANS("host-opt=2 device-opt=2")},
    {"-g", NULL, FLAG, 0, MEANS("host-debug=true full-debug=true")},
    {"-gopt", NULL, FLAG, 0, MEANS("host-debug=true line-info?=true")},
    {"-Mnofma", NULL, FLAG, 0, MEANS("host-flag+=-ffp-contract=off")},
    {"-Mfma", "-Kieee", FLAG, 0, USUAL},
    {"-Mnoflushz", "-Mnodaz", FLAG, 0, USUAL},
    {"-Mflushz", "-Mdaz", FLAG, 0, NOT_PORTABLE("the others' host code keeps subnormal numbers")},
    {"-Mvect", "-Mnovect", ATTACHED, 0, TUNING},
    {"-Munroll", "-Minline", ATTACHED, 0, TUNING},
    {"-tp=", NULL, ATTACHED, 0, TUNING},
    {"-tp", NULL, SEPARATE, 0, TUNING},
    {"-fPIC", "-fpic", FLAG, 0, MEANS("host-flag+=-fPIC")},
    {"-pthread", NULL, FLAG, 0, MEANS("host-flag+=-pthread")},
    {"-march=", NULL, ATTACHED, 0, MEANS("host-flag+=-march=%")},
    {"-m64", NULL, FLAG, 0, USUAL},
    {"-f", NULL, ATTACHED, 0, MEANS("host-flag+=-f%")},

    /* Diagnostics. */
    {"-w", NULL, FLAG, 0, MEANS("warnings=off")},
    {"-Werror", NULL, FLAG, 0, MEANS("werror+=all-warnings")},
    {"-W", NULL, ATTACHED, 0, HARMLESS("the others have warnings of their own")},
    {"--diag_suppress=", "--diag_error=", ATTACHED, 0, OWN_LOOKS},
    {"--diag_remark=", "--diag_warning=", ATTACHED, 0, OWN_LOOKS},
    {"--diag_suppress", "--diag_error", VALUE, 0, OWN_LOOKS},
    {"--diag_remark", "--diag_warning", VALUE, 0, OWN_LOOKS},
    {"-Minfo", "-Mneginfo", ATTACHED, 0, OWN_LOOKS},
    {"-noswitcherror", "--display_error_number", FLAG, 0, OWN_LOOKS},

    /* Linking, and the driver. */
    {"-l", NULL, VALUE, 0, MEANS("library+=%"), ROLE(LIBRARY)},
    {"-L", NULL, VALUE, 0, MEANS("library-path+=%"), ROLE(LIBRARY_FOLDER)},
    {"-Wl,", NULL, LIST, 0, MEANS("linker-flag+=%")},
    {"-s", NULL, FLAG, 0, MEANS("linker-flag+=-s")},
    {"-Xlinker", "--linker-options", SEPARATE, 0, MEANS("linker-flag+=%")},
    {"-v", NULL, FLAG, OPTION_UNPLANNED, MEANS("verbose=true")},
    {"-#", NULL, FLAG, OPTION_UNPLANNED, MEANS("verbose=true")},
    {"-dryrun", "-###", FLAG, OPTION_QUERY, MEANS("dry-run=true")},
    {"-Mlist", "-Mkeepasm", FLAG, OPTION_UNPLANNED, OWN_FILES},
    {"-Mextract", "-Mipa", ATTACHED, OPTION_UNPLANNED, OWN_FILES},
};

const struct option_table nvhpc_options = {rows, COUNT_OF(rows)};
