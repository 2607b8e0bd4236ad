#include "driver/snapshot/preload/preload.h"
#include "support/arena.h"
#include "support/file.h"

#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* One slot of PATH_MAX bytes for each name. They cannot be read until a fault has been noted. */
static char *slots;
static size_t slots_size;
static volatile sig_atomic_t was_read;
static struct sigaction tools_handler;

struct range {
    uintptr_t start;
    uintptr_t end;
};

/* Through the program's variables, for those that point to certain texts. */
struct search {
    /* `room` bytes can be read from where the variable points. */
    void (*visit)(struct search *search, const char **variable, size_t room);
    const struct strvec *stand_ins;
    const char *module_id;
    struct {
        struct range *items;
        size_t count;
        size_t capacity;
    } writable;
    unsigned found; /* a bit for each */
};

static void list_writable(struct search *search)
{
    struct buffer maps = {0};
    (void)file_read("/proc/self/maps", FILE_READ_LIMIT, &maps);
    const struct strvec lines = strvec_split(buffer_text(&maps), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *rest = NULL;
        struct range range = {.start = strtoul(lines.items[i], &rest, 16)};
        range.end = strtoul(rest + 1, &rest, 16);
        if (text_starts(rest, " rw-p"))
            LIST_APPEND(&search->writable, range);
    }
}

static void redirect(struct search *search, const char **variable, size_t room)
{
    for (size_t i = 0; i < search->stand_ins->count; i++) {
        const size_t size = strlen(search->stand_ins->items[i]) + 1;
        if (size <= room && memcmp(*variable, search->stand_ins->items[i], size) == 0) {
            *variable = slots + i * PATH_MAX;
            search->found |= 1U << i;
            return;
        }
    }
}

#define HEX "[0-9a-f]"

static void find_module_id(struct search *search, const char **variable, size_t room)
{
    if (**variable == '_' && memchr(*variable, '\0', room < PATH_MAX ? room : PATH_MAX) != NULL &&
        text_matches_any(*variable, TEXTS("_" HEX HEX HEX HEX HEX HEX HEX HEX "_[1-9]*_*")))
        search->module_id = *variable;
}

static void look_at(struct search *search, const char **variable)
{
    const uintptr_t address = (uintptr_t)*variable;
    const struct range *range = search->writable.items;
    const struct range *end = range + search->writable.count;
    while (range < end && range->end <= address)
        range++;
    if (range < end && range->start <= address)
        search->visit(search, variable, range->end - address);
}

/* The first object is the program itself. */
static int search_variables(struct dl_phdr_info *program, size_t size, void *search)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) == 0)
            continue;
        const uintptr_t start = program->dlpi_addr + segment->p_vaddr;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const char **variables = (const char **)(start & ~(sizeof *variables - 1));
        for (size_t j = 0; j < segment->p_memsz / sizeof *variables; j++)
            if (variables[j] != NULL)
                look_at(search, &variables[j]);
    }
    return 1;
}

void names_release(void)
{
    if (slots == NULL || was_read)
        return;
    was_read = true;
    (void)mprotect(slots, slots_size, PROT_READ | PROT_WRITE);
    (void)sigaction(SIGSEGV, &tools_handler, NULL);
}

/* The instruction then runs again, so a fault of the tool's own reaches its own handler. */
static void note_fault(int signal_number)
{
    (void)signal_number;
    names_release();
}

bool names_capture(const struct strvec *stand_ins)
{
    struct search search = {redirect, .stand_ins = stand_ins};
    const struct sigaction action = {.sa_handler = note_fault, .sa_flags = SA_ONSTACK};
    slots_size = (stand_ins->count + 1) * PATH_MAX;
    slots = mmap(NULL, slots_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return false;
    list_writable(&search);
    dl_iterate_phdr(search_variables, &search);
    return search.found == (1U << stand_ins->count) - 1 &&
           sigaction(SIGSEGV, &action, &tools_handler) == 0;
}

bool names_set(const struct strvec *names)
{
    if (mprotect(slots, slots_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (memccpy(slots + i * PATH_MAX, names->items[i], '\0', PATH_MAX) == NULL)
            return false;
    return was_read || mprotect(slots, slots_size, PROT_NONE) == 0;
}

bool names_were_read(void)
{
    return was_read;
}

const char *names_module_id(void)
{
    struct search search = {.visit = find_module_id};
    list_writable(&search);
    dl_iterate_phdr(search_variables, &search);
    return search.module_id;
}
