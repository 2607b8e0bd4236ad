/* PyTorch and other builds take their toolkit from CUDA_HOME, while cudacc, like a shell, prefers
 * the one on PATH. Hits are checked too, so this starts no process. */
#include "support/file.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define WRAPPER_MAX_SIZE 8192
#define WRAPPER_MAX_DEPTH 4

static bool is_same_file(const char *left, const char *right)
{
    struct stat first;
    struct stat second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The last nvcc that a short script names: by its path, from the script's own folder, or under
 * the toolkit's variable. NULL for any other program. */
static const char *wrapped_nvcc(const char *program, const char *variable)
{
    struct stat status;
    struct buffer text = {0};
    if (stat(program, &status) != 0 || status.st_size > WRAPPER_MAX_SIZE ||
        !file_read(program, WRAPPER_MAX_SIZE, &text) || !text_starts(buffer_text(&text), "#!"))
        return NULL;
    const char *named = NULL;
    const struct strvec lines = strvec_split(text_replace(text.data, "\"", ""), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const struct strvec words = strvec_split(lines.items[i], " \t';=");
        for (size_t j = 0; j < words.count && words.items[j][0] != '#'; j++)
            named = text_ends(words.items[j], "/nvcc") ? words.items[j] : named;
    }
    if (named == NULL || named[0] == '/')
        return named;
    const char *rest = strchr(named, '/');
    const char *head = text_slice(named, (size_t)(rest - named));
    if (strstr(head, variable) != NULL)
        return text_format("%s%s", getenv(variable), rest);
    return strstr(head, "$0") == NULL ? NULL : text_format("%s%s", path_folder(program), rest);
}

static const char *behind_wrappers(const char *program, const char *variable)
{
    const char *next = NULL;
    for (int i = 0; i < WRAPPER_MAX_DEPTH && (next = wrapped_nvcc(program, variable)) != NULL; i++)
        program = next;
    return program;
}

static bool share_toolkit(const char *left, const char *right, const char *variable)
{
    if (is_same_file(left, right))
        return true;
    left = behind_wrappers(left, variable);
    right = behind_wrappers(right, variable);
    /* In a mirror of a toolkit, nvcc is cudacc. */
    return is_same_file(left, right) || is_same_file(path_join(path_folder(left), "ptxas"),
                                                     path_join(path_folder(right), "ptxas"));
}

const char *backend_cuda_home_warning(const struct request *request,
                                      const struct backend_query *query,
                                      const struct backend *backend)
{
    const char *first = getenv("CUDA_HOME");
    const char *variable = first != NULL && *first != '\0' ? "CUDA_HOME" : "CUDA_PATH";
    const char *home = getenv(variable);
    const bool is_chosen =
        query->is_launcher || query->cuda_path != NULL || backend_is_named(query);
    /* nvc++ has toolkits of its own. */
    if (home == NULL || *home == '\0' || is_chosen || request->dialect != &nvcc_toolchain ||
        backend->toolchain == &nvhpc_toolchain)
        return NULL;
    const struct toolkit *toolkit = backend->toolkit;
    const char *wanted = path_join(home, "bin/nvcc");
    if (share_toolkit(toolkit == NULL ? backend->path : toolkit_program(toolkit, "nvcc"), wanted,
                      variable) ||
        !file_is_executable(wanted))
        return NULL;
    return text_format(
        "compiling with %s, but %s is %s; set CUDACC_CUDA_PATH to the toolkit that you want",
        toolkit == NULL ? backend->path : toolkit->root, variable, home);
}
