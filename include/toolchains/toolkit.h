/* CUDA toolkits: the headers, tools and libraries that every compiler needs. */
#ifndef CUDACC_TOOLCHAINS_TOOLKIT_H
#define CUDACC_TOOLCHAINS_TOOLKIT_H

#include "support/text.h"

/* All of one installation, so that its parts are never mixed with another's. */
struct toolkit {
    const char *layout; /* "NVIDIA", "Debian", "conda", "pip" or "HPC SDK" */
    const char *root;
    const char *home; /* the folder that holds nvvm/ */
    const char *bin;
    const char *include;
    const char *lib;
    const char *link_stub;
    const char *math; /* a second root, with the maths libraries' include and lib64; or NULL */
};

/* The complete toolkit at or just around `folder`, or NULL. */
const struct toolkit *toolkit_at(const char *folder);
/* The toolkit that a program such as nvcc is part of, or NULL. */
const struct toolkit *toolkit_of_program(const char *path);
/* Where toolkits are looked for, best first. Some may hold nothing. */
struct strvec toolkit_places(void);
/* The one at `cuda_path` and no other; when that is NULL, the best one installed. Or NULL. */
const struct toolkit *toolkit_choose(const char *cuda_path);
const char *toolkit_program(const struct toolkit *toolkit, const char *name);

/* What its ptxas says of itself. All zero when ptxas does not run. */
struct toolkit_info {
    unsigned major;
    unsigned minor;
    unsigned build;
    const char *banner;       /* its --version, from the second line on */
    const char *ptx_version;  /* the newest that it reads: "8.1" */
    const char *default_arch; /* "75" */
    struct strvec archs;      /* "75", "90a": in rising order */
};
struct toolkit_info toolkit_info(const struct toolkit *toolkit, const char *cache_dir);
/* Appends the macros by which code knows nvcc and its version. */
void toolkit_add_version_macros(const struct toolkit_info *info, struct strvec *argv);

/* What a program prints on both streams, remembered under `cache_dir` (which may be NULL) until the
 * program's file changes. NULL when it fails. */
const char *program_output(const char *cache_dir, const struct strvec *argv);

/* In the bin folder of a view (view.h), this leads to the real toolkit. */
#define TOOLKIT_LINK "cudacc-toolkit"
/* The real toolkit's root, if the program is in a view; else NULL. */
const char *toolkit_behind_view(const char *program);

#endif
