/* Choosing the compiler for a request. */
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "support/suggest.h"
#include "toolchains/find/discovery.h"
#include "toolchains/toolchain.h"
#include "toolchains/translation.h"

#include <stdlib.h>
#include <string.h>

static void list_kind(struct backend_list *list, const struct toolchain *toolchain,
                      const struct backend_query *query, bool all)
{
    struct strvec paths = toolchain->find(query, all);
    for (size_t i = 0; i < paths.count; i++)
        LIST_APPEND(list, (struct backend){.toolchain = toolchain, .path = paths.items[i]});
}

static const char *find_program(const char *name)
{
    struct strvec paths = {0};
    if (strchr(name, '/') != NULL)
        discovery_add(&paths, name);
    else
        discovery_add_on_path(&paths, name, false);
    return paths.count == 0 ? NULL : paths.items[0];
}

const struct toolchain *backend_kind(const char *path, const struct backend_query *query)
{
    const struct toolchain *kind = toolchain_for_program(path);
    for (size_t i = 0; kind == NULL && toolchains[i] != NULL; i++)
        if (backend_version(
                &(struct backend){toolchains[i], path, .cache_dir = query->cache_dir}) != NULL)
            kind = toolchains[i];
    return kind;
}

/* The program that the setting names, or what is wrong with it. */
static const char *list_named(struct backend_list *list, const struct backend_query *query)
{
    const char *path = find_program(query->backend);
    if (path == NULL)
        return text_format("the backend '%s' is not auto, nvcc, clang or nvc++, and there is no "
                           "such compiler%s",
                           query->backend, strchr(query->backend, '/') == NULL ? " on PATH" : "");
    const struct toolchain *kind = backend_kind(path, query);
    if (kind == NULL)
        return text_format("the backend '%s' is not an nvcc, a clang or an nvc++", path);
    LIST_APPEND(list, (struct backend){.toolchain = kind, .path = path});
    return NULL;
}

bool backend_is_named(const struct backend_query *query)
{
    return !text_equal(query->backend, "auto") && toolchain_named(query->backend) == NULL;
}

/* A path, or a name such as clang++ or nvcc-12.1. "nvccc" and "ccache nvcc" are neither. */
static bool is_spelled_as_compiler(const char *name)
{
    if (strpbrk(name, " ,;") != NULL)
        return false;
    return strchr(name, '/') != NULL ||
           (toolchain_for_program(name) != NULL && strpbrk(name, "+-0123456789") != NULL);
}

const char *backend_setting_mistake(const struct backend_query *query)
{
    const char *name = query->backend;
    if (!backend_is_named(query) || list_named(&(struct backend_list){0}, query) == NULL)
        return NULL;
    if (strchr(name, '/') != NULL && file_is_folder(name))
        return text_format("the backend %s is a folder; a toolkit is named by cuda_path", name);
    const char *program = file_find_program(name, getenv("PATH"));
    if (program != NULL && file_is_executable(program))
        return text_format("the backend '%s' is not an nvcc, a clang or an nvc++", name);
    if (is_spelled_as_compiler(name))
        return NULL;
    struct strvec kinds = STRVEC("auto");
    for (size_t i = 0; toolchains[i] != NULL; i++)
        strvec_push(&kinds, toolchains[i]->name);
    return text_format("the backend '%s' is neither a compiler nor one of %s%s", name,
                       strvec_join(&kinds, ", "), suggest_clause(name, &kinds));
}

struct backend_list backend_list_installed(const struct backend_query *query)
{
    struct backend_list found = {0};
    if (backend_is_named(query))
        (void)list_named(&found, query);
    for (size_t i = 0; toolchains[i] != NULL; i++)
        list_kind(&found, toolchains[i], query, true);

    struct backend_list list = {0};
    struct strset seen = {0};
    for (size_t i = 0; i < found.count; i++) {
        const char *real = path_real(found.items[i].path);
        found.items[i].cache_dir = query->cache_dir;
        if (real != NULL && strset_add(&seen, real))
            LIST_APPEND(&list, found.items[i]);
    }
    return list;
}

const char *backend_prepare(const struct request *request, const struct backend_query *query,
                            struct backend *backend)
{
    *backend = (struct backend){
        .toolchain = backend->toolchain, .path = backend->path, .cache_dir = query->cache_dir};
    if (request->dialect == backend->toolchain)
        return backend->toolchain->pair_with_toolkit(request, query, backend);

    struct intent *intent = arena_alloc(sizeof *intent);
    request->dialect->describe(request, intent);
    if (intent_is(intent, "output", "-"))
        intent_state(intent, "output=/dev/stdout", NULL, "-o -");
    backend->intent = intent;
    strvec_push(&backend->key_words, text_format("from %s", request->dialect->name));
    const char *problem = backend->toolchain->pair_with_toolkit(request, query, backend);
    return problem != NULL ? problem : translation_check(request, backend, intent);
}

/* Takes the first that can do the job, and keeps the first reason that one could not. */
static bool take_first(struct request *request, const struct backend_query *query,
                       const struct backend_list *list, struct backend *backend,
                       const char **refusal)
{
    for (size_t i = 0; i < list->count; i++) {
        *backend = list->items[i];
        const char *problem = backend_prepare(request, query, backend);
        if (problem == NULL && backend->intent != NULL)
            translation_route(request, backend);
        if (problem == NULL)
            return true;
        if (*refusal == NULL)
            *refusal = problem;
    }
    return false;
}

/* The program that the command line or our link's name stands for, if it decides the choice. */
static const char *called_program(const struct request *request, const struct backend_query *query)
{
    if (query->compiler == NULL)
        return NULL;
    if (query->is_launcher)
        return find_program(query->compiler);
    bool toolkit_decides = request->dialect->is_part_of_toolkit && query->cuda_path != NULL;
    return text_equal(query->backend, "auto") && !toolkit_decides
               ? find_program(path_base(query->compiler))
               : NULL;
}

static const char *nothing_found(const struct backend_query *query)
{
    const char *wanted = toolchain_named(query->backend) == NULL ? "CUDA compiler" : query->backend;
    if (query->cuda_path == NULL)
        return text_format("no %s was found.\n%s", wanted, backend_search_advice());
    return text_format("no %s was found for the toolkit at %s.\n%s", wanted, query->cuda_path,
                       backend_search_advice());
}

const char *backend_choose(struct request *request, const struct backend_query *query,
                           struct backend *backend)
{
    struct backend_list list = {0};
    const char *refusal = NULL;
    const char *called = called_program(request, query);
    const struct toolchain *kind = toolchain_named(query->backend);
    /* A launcher may be handed a link to cudacc, which leaves the choice open. */
    if (called == NULL && query->is_launcher && strchr(query->compiler, '/') != NULL &&
        path_real(query->compiler) == NULL)
        return text_format("there is no compiler at %s", query->compiler);

    if (request->dialect == &ptxas_toolchain) {
        const struct strvec found =
            called != NULL ? STRVEC(called) : ptxas_toolchain.find(query, false);
        *backend = (struct backend){&ptxas_toolchain, found.count == 0 ? NULL : found.items[0],
                                    .cache_dir = query->cache_dir};
        return found.count > 0
                   ? NULL
                   : "no ptxas was found on PATH or in a CUDA toolkit; CUDACC_CUDA_PATH names one";
    }
    if (called != NULL)
        LIST_APPEND(&list, (struct backend){.toolchain = request->dialect, .path = called});
    else if (backend_is_named(query))
        refusal = list_named(&list, query);
    else
        list_kind(&list, kind != NULL ? kind : request->dialect, query, false);
    if (take_first(request, query, &list, backend, &refusal))
        return NULL;

    for (size_t i = 0; text_equal(query->backend, "auto") && toolchains[i] != NULL; i++) {
        list = (struct backend_list){0};
        if (toolchains[i] != request->dialect)
            list_kind(&list, toolchains[i], query, false);
        if (take_first(request, query, &list, backend, &refusal))
            return NULL;
    }
    return refusal != NULL ? refusal : nothing_found(query);
}

struct backend_list backend_alternatives(const struct request *request,
                                         const struct backend_query *query,
                                         const struct backend *current, struct strvec *refusals)
{
    if (request->dialect->describe == NULL)
        return (struct backend_list){0};
    /* Objects of one program must share a toolkit. */
    const struct toolkit *toolkit =
        current->toolkit != NULL ? current->toolkit : toolkit_of_program(current->path);
    struct backend_query same_toolkit = {
        .backend = "auto",
        .cuda_path = toolkit != NULL ? toolkit->root : query->cuda_path,
        .cache_dir = query->cache_dir,
    };
    struct backend_list installed = backend_list_installed(&same_toolkit);
    struct backend_list ready = {0};
    for (size_t i = 0; i < installed.count; i++) {
        struct backend *other = &installed.items[i];
        if (text_equal(path_real(other->path), path_real(current->path)) ||
            (other->toolchain == current->toolchain && current->toolchain->is_part_of_toolkit))
            continue;
        const char *problem = backend_prepare(request, &same_toolkit, other);
        if (problem == NULL && other->intent != NULL)
            problem = other->toolchain->why_not_a_rescue;
        if (problem == NULL)
            LIST_APPEND(&ready, *other);
        else if (refusals != NULL)
            strvec_push(refusals, text_format("%s: %s", other->path, problem));
    }
    return ready;
}

bool backend_plain_command(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *env)
{
    if (backend->intent != NULL)
        return translation_plain_command(request, backend, argv, env);
    strvec_push(argv, backend->path);
    strvec_extend(argv, &request->args);
    if (backend->toolchain->adjust_command != NULL)
        backend->toolchain->adjust_command(request, backend, argv, env);
    return true;
}
