/* Writes into clang's PTX the directives that clang has no attribute for. etc/cudacc/clang/
 * attributes.h turns each into an annotation, whose numbers clang works out but shows only in IR.
 */
#include "support/arena.h"
#include "toolchains/tools/descriptors.h"

#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."
#define ANNOTATIONS "\n@llvm.global.annotations = "
#define ANNOTATION_PREFIX "c\"cudacc "
#define DIMENSIONS 3

/* In the order of the PTX. Of two for the same directive, the first that a function has counts. */
static const struct {
    const char *annotation;
    const char *directive;
    size_t numbers;           /* those that are not given are 1 */
    const char *unless_after; /* another annotation */
} kinds[] = {
    {"block_size", ".blocksareclusters", 0, NULL},
    {"block_size", ".reqntid", DIMENSIONS, NULL},
    {"cluster_dims", ".explicitcluster", 0, "block_size"},
    {"cluster_dims", ".reqnctapercluster", DIMENSIONS, NULL},
    {"block_cluster", ".reqnctapercluster", DIMENSIONS, "cluster_dims"},
    {"maxnreg", ".maxnreg", 1, NULL},
    {"local_maxnreg", ".local_maxnreg", 1, NULL},
};

struct annotation {
    const char *function;
    const char *name;
    struct strvec numbers;
};

struct annotations {
    struct annotation *items;
    size_t count;
    size_t capacity;
};

static const char *line_at(const char *text)
{
    return text_slice(text, strcspn(text, "\n"));
}

/* The next name of a global in a line of IR, or NULL. */
static const char *next_global(const char **rest)
{
    const char *name = strchr(*rest, '@');
    if (name == NULL)
        return NULL;
    name += name[1] == '"' ? 2 : 1;
    *rest = name + strspn(name, NAME_CHARACTERS);
    return text_slice(name, (size_t)(*rest - name));
}

static const char *definition_of(const char *ir, const char *global)
{
    const char *at = strstr(ir, text_format("\n@%s = ", global));
    return at == NULL ? "" : line_at(at + 1);
}

/* Those that were given, from `{ ptr @mark, %struct.NAME { i32 2, i32 1, i32 0 } }, section ...`.
 */
static struct strvec read_numbers(const char *definition)
{
    struct strvec numbers = {0};
    const char *values = strstr(definition, PTX_DIRECTIVES_MARK);
    const struct strvec words =
        strvec_split(values == NULL ? "" : text_slice(values, strcspn(values, "}")), " ,");
    for (size_t i = 1; i < words.count; i++)
        if (text_equal(words.items[i - 1], "i32"))
            strvec_push(&numbers, words.items[i]);
    while (numbers.count > 0 && text_equal(numbers.items[numbers.count - 1], "0"))
        strvec_remove(&numbers, numbers.count - 1);
    return numbers;
}

/* Each entry of the list names a function, the annotation's text, a file and the arguments. */
static struct annotations read_annotations(const char *ir)
{
    struct annotations all = {0};
    const char *list = strstr(ir, ANNOTATIONS);
    const char *rest = list == NULL ? "" : line_at(list + strlen(ANNOTATIONS));
    struct annotation entry = {0};
    for (const char *global = NULL; (global = next_global(&rest)) != NULL;) {
        if (global[0] != '.') {
            entry = (struct annotation){.function = text_replace(global, ".", "_$_")};
            continue;
        }
        const char *definition = definition_of(ir, global);
        const char *text = strstr(definition, ANNOTATION_PREFIX);
        if (text != NULL) {
            text += strlen(ANNOTATION_PREFIX);
            entry.name = text_slice(text, strcspn(text, "\\"));
        } else if (entry.name != NULL && text_starts(global, ".args")) {
            entry.numbers = read_numbers(definition);
            LIST_APPEND(&all, entry);
        }
    }
    return all;
}

static const struct annotation *find(const struct annotations *all, const char *function,
                                     const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (text_equal(all->items[i].function, function) && text_equal(all->items[i].name, name))
            return &all->items[i];
    return NULL;
}

static void append_directives(const struct annotations *all, const char *function,
                              struct buffer *ptx)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct annotation *found = find(all, function, kinds[i].annotation);
        if (found == NULL || (kinds[i].numbers > 0 && found->numbers.count == 0) ||
            find(all, function, kinds[i].unless_after) != NULL)
            continue;
        buffer_append_text(ptx, kinds[i].directive);
        for (size_t j = 0; j < kinds[i].numbers || (j > 0 && j < found->numbers.count); j++)
            buffer_format(ptx, "%s %s", j == 0 ? "" : ",",
                          j < found->numbers.count ? found->numbers.items[j] : "1");
        buffer_append_text(ptx, "\n");
    }
}

/* The function that a line begins to declare or define, or NULL. */
static const char *function_of(const char *line)
{
    const char *name = line[0] == '.' ? strstr(line, ".entry ") : NULL;
    name = name == NULL && line[0] == '.' ? strstr(line, ".func ") : name;
    if (name == NULL)
        return NULL;
    name += strcspn(name, " ");
    name += strspn(name, " ");
    if (name[0] == '(')
        name += strcspn(name, ")") + strspn(name + strcspn(name, ")"), ") ");
    return text_slice(name, strspn(name, NAME_CHARACTERS));
}

bool ptx_add_directives(struct buffer *ptx, const char *ir)
{
    const struct annotations all = read_annotations(ir);
    struct buffer edited = {0};
    struct strset seen = {0};
    const char *function = NULL;
    bool is_mark = false;
    for (char *rest = ptx->data; rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        const char *begun = function_of(line);
        if (begun != NULL)
            (void)strset_add(&seen, function = begun);
        if (line[0] == '{' && function != NULL) {
            append_directives(&all, function, &edited);
            function = NULL;
        }
        is_mark |= line[0] == '.' && strstr(line, PTX_DIRECTIVES_MARK) != NULL;
        if (!is_mark)
            buffer_format(&edited, rest == NULL ? "%s" : "%s\n", line);
        is_mark &= strchr(line, ';') == NULL;
    }
    *ptx = edited;
    for (size_t i = 0; i < all.count; i++)
        if (!strset_contains(&seen, all.items[i].function))
            return false;
    /* The mark is also there for a template that is not used, and for a mere declaration. */
    return all.count > 0 || strstr(ir, ANNOTATION_PREFIX) == NULL;
}
