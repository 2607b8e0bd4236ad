#include "toolchains/tools/descriptors.h"

const struct tool fatbinary_tool = {
    .name = "fatbinary",
    .kind = STEP_FATBIN,
    .is_in_toolkit = true,
    .outputs = (const struct output_option[]){{.option = "--create="},
                                              {.option = "--embedded-fatbin="},
                                              {0}},
};

void fatbinary_modernise(struct strvec *argv)
{
    for (size_t i = 1; i < argv->count; i++) {
        const char *cubin = text_after(argv->items[i], "--image=profile=sm_");
        const char *ptx = text_after(argv->items[i], "--image=profile=compute_");
        if (cubin != NULL)
            argv->items[i] = text_format("--image3=kind=elf,sm=%s", cubin);
        else if (ptx != NULL)
            argv->items[i] = text_format("--image3=kind=ptx,sm=%s", ptx);
    }
}
