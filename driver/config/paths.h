/* Paths in settings, where people write them as they would for a shell. */
#ifndef CUDACC_DRIVER_CONFIG_PATHS_H
#define CUDACC_DRIVER_CONFIG_PATHS_H

/* Replaces a leading ~, $NAME and ${NAME} in `text`. Returns NULL, or what is wrong with it. */
const char *config_path_expand(const char **text);
/* The same, and makes it absolute, from `folder` or, if that is NULL, the working folder. */
const char *config_path_resolve(const char **text, const char *folder);

#endif
