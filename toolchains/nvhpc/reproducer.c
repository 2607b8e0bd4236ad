#include "toolchains/reproducer.h"

static const struct role_spelling spellings[] = {
    {"-o", ROLE_DROPPED, NULL},
    {"-MD*", ROLE_DROPPED, NULL},
    {"-MMD", ROLE_DROPPED, NULL},
    {"-MP", ROLE_DROPPED, NULL},
    {"-MF", ROLE_DROPPED, NULL},
    {"-MT", ROLE_DROPPED, NULL},
    {"-MQ", ROLE_DROPPED, NULL},
    {"-c", ROLE_PHASE, NULL},
    {"-S", ROLE_PHASE, NULL},
    {"-D*", ROLE_PREPROCESSOR, NULL},
    {"-U*", ROLE_PREPROCESSOR, NULL},
    {"-I*", ROLE_INCLUDE_FOLDER, NULL},
    {"-isystem*", ROLE_INCLUDE_FOLDER, NULL},
    {"-include", ROLE_FORCED_INCLUDE, NULL},
    {"-L*", ROLE_LIBRARY_FOLDER, NULL},
    {"-l*", ROLE_LIBRARY, NULL},
    {"--gcc-toolchain=*", ROLE_INSTALLATION, NULL},
    {NULL, ROLE_KEPT, NULL},
};

/* One pass serves host and device. */
static bool preprocessed_form(const struct failed_compile *failure, enum source_side side,
                              struct preprocessed_form *form)
{
    form->suffix = text_ends(failure->source, ".cu") ? ".cu" : ".cpp";
    form->preprocess = STRVEC("-E");
    form->compile = STRVEC("-c");
    return side == SIDE_HOST;
}

const struct reproducer_dialect nvhpc_reproducer = {
    .compiler = "nvc++",
    .tracker = "https://developer.nvidia.com/bugs",
    .version_pattern = "nvc\\+\\+\\)? ([0-9]+(\\.[0-9]+)+)",
    .spellings = spellings,
    .preprocessed_form = preprocessed_form,
};
