#include "cache/remote/signature.h"

#include "cache/remote/sha256.h"

#include <string.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define PAYLOAD "UNSIGNED-PAYLOAD"

static const char *sign(const char *secret, const char *scope, const char *text)
{
    struct buffer key = {0};
    buffer_format(&key, "AWS4%s", secret);
    const struct strvec parts = strvec_split(scope, "/");
    for (size_t i = 0; i < parts.count; i++)
        key = sha256_hmac(key, parts.items[i]);
    return sha256_hex(sha256_hmac(key, text));
}

struct strvec signature_headers(const struct signer *signer, const char *method, const char *host,
                                const char *path, time_t now)
{
    char stamp[sizeof "YYYYMMDDTHHMMSSZ"] = "";
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
    const char *scope = text_format("%.8s/%s/s3/aws4_request", stamp, signer->region);

    /* In the order and the spelling that are signed. */
    struct strvec headers = STRVEC(text_format("host:%s", host), "x-amz-content-sha256:" PAYLOAD,
                                   text_format("x-amz-date:%s", stamp));
    if (signer->token != NULL)
        strvec_push(&headers, text_format("x-amz-security-token:%s", signer->token));
    struct strvec names = {0};
    for (size_t i = 0; i < headers.count; i++)
        strvec_push(&names, text_slice(headers.items[i], strcspn(headers.items[i], ":")));
    const char *covered = strvec_join(&names, ";");

    const char *request = text_format("%s\n%s\n\n%s\n\n%s\n" PAYLOAD, method, path,
                                      strvec_join(&headers, "\n"), covered);
    const char *summary = text_format(ALGORITHM "\n%s\n%s\n%s", stamp, scope,
                                      sha256_hex(sha256(request, strlen(request))));
    strvec_push(&headers,
                text_format("Authorization: " ALGORITHM " Credential=%s/%s, "
                            "SignedHeaders=%s, Signature=%s",
                            signer->id, scope, covered, sign(signer->secret, scope, summary)));
    return headers;
}
