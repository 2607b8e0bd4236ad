/* What a crash bundle must know of a compiler to repeat a call away from its source tree. */
#ifndef CUDACC_TOOLCHAINS_REPRODUCER_H
#define CUDACC_TOOLCHAINS_REPRODUCER_H

#include "toolchains/toolchain.h"

/* What a tool prints for --version, or "". */
const char *reproducer_version_text(const char *program, const struct strvec *env);
/* Where a failure of this step is reported, which for a toolkit's tool is not the compiler's. */
const char *reproducer_tracker(const struct toolchain *toolchain, enum step_kind step);
/* Whether the folder holds a toolkit's or the system's headers, which come with the compiler. */
bool reproducer_is_installed_folder(const char *folder);

/* Whether a step needs this NAME=VALUE of its plan when it runs on its own. */
bool reproducer_is_step_variable(const char *setting);

/* Variables that add flags, which a parsed request already holds. NULL-terminated. */
extern const char *const reproducer_flag_variables[];
/* Variables that list include folders. NULL-terminated. */
extern const char *const reproducer_include_variables[];
/* All the variables that a bundle may record. NULL-terminated. */
extern const char *const reproducer_recorded_variables[];

#endif
