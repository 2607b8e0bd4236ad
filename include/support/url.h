/* URLs as they may be shown: never with a user, password, query or fragment. */
#ifndef CUDACC_SUPPORT_URL_H
#define CUDACC_SUPPORT_URL_H

enum url_style {
    URL_STARRED, /* "***" shows where something was left out */
    URL_BARE,    /* just the server and path, which name the same place whoever logs in */
};

const char *url_without_secrets(const char *url, enum url_style style);

#endif
