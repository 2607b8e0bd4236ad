/* Which steps need nothing but their declared inputs and their tool, and so can run on another
 * machine. Sender and worker apply the same rules, since neither can rely on the other's. */
#ifndef CUDACC_TOOLCHAINS_SENDABLE_H
#define CUDACC_TOOLCHAINS_SENDABLE_H

#include "toolchains/tool.h"

enum operand {
    OPERAND_NONE,
    OPERAND_WORD,  /* a number or a keyword, after "=" or as the next argument */
    OPERAND_GLUED, /* the same, and also straight after the name */
    OPERAND_LABEL, /* a file's name, which is written into the output but never opened */
    OPERAND_PATH,
};

struct sendable_options {
    enum operand operand;
    const char *names;
};

/* The part of a tool's descriptor that lets it be sent. */
struct sendable {
    /* Any other option keeps its step here, which costs only time. */
    const struct sendable_options *options;
    const char *places; /* under a toolkit, in NVIDIA's layout and in Debian's */
    double free_bytes;  /* of input that cost next to nothing: the runtime's declarations */
    double bytes_per_second;
    bool needs_libdevice;
    const char *companions; /* files under CUDA_ROOT that it runs or loads if they exist; or NULL */
    /* Whether this input would make it look at the sources or the working folder. Optional. */
    bool (*looks_outside)(const struct step *step, const char *input);
};

/* A tool, and what else of its installation bears on its output. */
struct sendable_tool {
    struct strvec files; /* the program first */
    struct strvec env;   /* that it needs to find the others */
};

/* A guess from its inputs; negative when the tool is not one that is ever sent. */
double sendable_estimate_seconds(const struct step *step);
/* False when it would look at the sources, the working folder or the environment. */
bool sendable_is_self_contained(const struct step *step);
/* False when the outputs that came back show that the tool did want the source after all. */
bool sendable_has_faithful_outputs(const struct step *step);

/* Copies the arguments after the program, moving every file from one folder to the other. Returns
 * NULL, or the argument that names a file elsewhere or is not known to be harmless. */
const char *sendable_move_arguments(const char *tool, const struct strvec *args, const char *from,
                                    const char *to, struct strvec *moved);
/* Where a file in `from` is in `to`; NULL when it is not plainly within `from`. */
const char *sendable_move_path(const char *path, const char *from, const char *to);

/* The variables that shape diagnostics, and so go with a step. NULL-terminated. */
extern const char *const sendable_variables[];

struct sendable_tool sendable_tool_of(const struct step *step);
/* The toolkit that holds the step's tool. */
const char *sendable_toolkit_of(const struct step *step);
/* Where toolkits are usually installed on this machine. */
struct strvec sendable_usual_toolkits(void);
/* That tool in that toolkit. It has no files when there is none. */
struct sendable_tool sendable_tool_in(const char *toolkit, const char *tool);

#endif
