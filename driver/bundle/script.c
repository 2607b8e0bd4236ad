/* reproduce.sh. Whatever came from the user appears in it only as quoted words. */
#include "driver/bundle/incident.h"

#include "driver/bundle/format.h"

#include <stdlib.h>
#include <string.h>

static const char opening[] =
    "#!/bin/sh\n"
    "# Repeats a compiler failure, and exits with the compiler's status.\n"
    "#\n"
    "#   sh reproduce.sh [--from PLACE] [--source FILE] [COMPILER]\n"
    "#\n"
    "# step          the tool that failed, alone, on its own input\n"
    "# preprocessed  the compiler on the preprocessed source, or on FILE in its place\n"
    "# sources       the compiler on the raw sources and headers\n"
    "# call          the same, with the flags as they were before any translation\n"
    "#\n"
    "# COMPILER replaces the recorded one. It works on a copy, and changes nothing here.\n"
    "set -u\n"
    "from='' source=''\n"
    "while :; do\n"
    "  case ${1-} in\n"
    "  --from) from=$2 ;;\n"
    "  --source) from=preprocessed source=$2 ;;\n"
    "  *) break ;;\n"
    "  esac\n"
    "  shift 2\n"
    "done\n"
    "compiler=${1-}\n"
    "case $compiler in\n"
    "/*) ;;\n"
    "*/*) compiler=$PWD/$compiler ;;\n"
    "esac\n";

static const char work_folder[] = "work=$(mktemp -d) || exit 125\n"
                                  "trap 'rm -rf \"$work\"' EXIT\n"
                                  "trap 'exit 130' HUP INT TERM\n"
                                  "case $0 in\n"
                                  "*/*) here=${0%/*} ;;\n"
                                  "*) here=. ;;\n"
                                  "esac\n"
                                  "export TMPDIR=\"$work\"\n";

static void put_settings(struct buffer *script, const char *indent, const struct strvec *env)
{
    static const char name_letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    for (size_t i = 0; i < env->count; i++) {
        const char *setting = env->items[i];
        const int length = (int)strspn(setting, name_letters);
        if (setting[length] == '\0')
            buffer_format(script, "%sunset %s\n", indent, setting);
        else if (setting[length] == '=')
            buffer_format(script, "%sexport %.*s=%s\n", indent, length, setting,
                          text_shell_quote(setting + length + 1));
    }
}

static void put_environment(struct buffer *script)
{
    const struct strvec expanded = strvec_from(reproducer_flag_variables);
    const struct strvec mirrored = strvec_from(reproducer_include_variables);
    struct strvec env = strvec_copy(&expanded);
    for (const char *const *name = reproducer_recorded_variables; *name != NULL; name++)
        if (getenv(*name) != NULL && !strvec_contains(&expanded, *name) &&
            !strvec_contains(&mirrored, *name))
            strvec_push(&env, text_format("%s=%s", *name, getenv(*name)));
    put_settings(script, "", &env);
}

static void put_limit(struct buffer *script, uint64_t bytes, const char *option)
{
    if (bytes > 0)
        buffer_format(script, "ulimit %s %llu\n", option, (unsigned long long)bytes / 1024);
}

static void put_recipe(struct buffer *script, const struct incident *incident, const char *name,
                       const struct replay_recipe *recipe)
{
    const double seconds = incident->call->config.step_timeout;
    if (recipe->folder == NULL)
        return;
    buffer_format(script, "%s)\n", name);
    buffer_format(script, "  cp -R -- \"$here\"/%.*s \"$work\" || exit 125\n",
                  (int)strcspn(recipe->folder, "/"), recipe->folder);
    if (recipe == &incident->draft.preprocessed)
        buffer_format(script,
                      "  [ -z \"$source\" ] || cp -- \"$source\" \"$work\"/%s || exit 125\n",
                      text_shell_quote(incident->draft.preprocessed_file));
    buffer_format(script, "  cd \"$work\"/%s || exit 125\n", text_shell_quote(recipe->folder));
    put_settings(script, "  ", &recipe->env);
    const char *limit = incident->fault.kind == FAULT_HANG && seconds > 0
                            ? text_format("timeout %g ", seconds)
                            : "";
    for (size_t i = 0; i < recipe->commands.count; i++)
        buffer_format(script, "  %s%s || exit\n", limit, recipe->commands.items[i]);
    buffer_append_text(script, "  ;;\n");
}

const char *script_for(const struct incident *incident)
{
    const struct draft *draft = &incident->draft;
    struct buffer script = {0};
    buffer_append_text(&script, opening);
    buffer_format(&script,
                  "if [ -n \"$compiler\" ]; then\n"
                  "  from=${from:-%s}\n"
                  "else\n"
                  "  from=${from:-%s}\n"
                  "  compiler=%s\n"
                  "fi\n\n",
                  draft_best_start(draft, true), draft_best_start(draft, false),
                  text_shell_quote(incident->compiler));
    buffer_append_text(&script, work_folder);
    put_environment(&script);
    put_limit(&script, draft->stack_limit, "-s");
    put_limit(&script, draft->memory_limit, "-v");
    buffer_append_text(&script, "\ncase $from in\n");
    put_recipe(&script, incident, BUNDLE_FROM_STEP, &draft->step);
    put_recipe(&script, incident, BUNDLE_FROM_PREPROCESSED, &draft->preprocessed);
    put_recipe(&script, incident, BUNDLE_FROM_SOURCES, &draft->sources);
    put_recipe(&script, incident, BUNDLE_FROM_CALL, &draft->as_given);
    buffer_append_text(&script, "*)\n"
                                "  echo \"this bundle cannot start from $from\" >&2\n"
                                "  exit 125\n"
                                "  ;;\n"
                                "esac\n");
    return buffer_text(&script);
}
