/* Which redirects are followed, and which of them keep the credentials. */
#ifndef CUDACC_CACHE_REMOTE_REDIRECT_H
#define CUDACC_CACHE_REMOTE_REDIRECT_H

enum redirect {
    REDIRECT_REFUSED, /* to another protocol, or from HTTPS to HTTP */
    REDIRECT_ELSEWHERE,
    REDIRECT_SAME_SERVER,
};

/* Both are absolute URLs. */
enum redirect redirect_judge(const char *from, const char *to);

#endif
