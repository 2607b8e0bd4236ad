#include "cache/remote/sha256.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    BLOCK_SIZE = 64,
    ROUNDS = 64,
    WORDS = 8
};

static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return word >> bits | word << (32 - bits);
}

static void absorb(uint32_t state[WORDS], const unsigned char *block)
{
    uint32_t w[ROUNDS] = {0};
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        w[i / 4] = w[i / 4] << 8 | block[i];
    for (size_t i = BLOCK_SIZE / 4; i < ROUNDS; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
               w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    uint32_t v[WORDS];
    memcpy(v, state, sizeof v);
    for (size_t i = 0; i < ROUNDS; i++) {
        const uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + round_constants[i] + w[i];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        memmove(v + 1, v, sizeof v - sizeof *v);
        v[4] += first;
        v[0] = first + second;
    }
    for (size_t i = 0; i < WORDS; i++)
        state[i] += v[i];
}

struct buffer sha256(const void *bytes, size_t size)
{
    struct buffer padded = {0};
    buffer_append(&padded, bytes, size);
    buffer_append(&padded, "\x80", 1);
    while ((padded.size + sizeof(uint64_t)) % BLOCK_SIZE != 0)
        buffer_append(&padded, "", 1);
    const uint64_t bits = htobe64((uint64_t)size * 8);
    buffer_append(&padded, &bits, sizeof bits);

    uint32_t state[WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                             0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    for (size_t done = 0; done < padded.size; done += BLOCK_SIZE)
        absorb(state, (const unsigned char *)padded.data + done);
    struct buffer digest = {0};
    for (size_t i = 0; i < WORDS; i++)
        buffer_append(&digest, &(uint32_t){htobe32(state[i])}, sizeof *state);
    return digest;
}

static struct buffer hash_after_key(struct buffer key, int mask, const void *bytes, size_t size)
{
    struct buffer whole = {0};
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        buffer_append(&whole, &(char){(char)((i < key.size ? key.data[i] : 0) ^ mask)}, 1);
    buffer_append(&whole, bytes, size);
    return sha256(whole.data, whole.size);
}

struct buffer sha256_hmac(struct buffer key, const char *text)
{
    key = key.size > BLOCK_SIZE ? sha256(key.data, key.size) : key;
    const struct buffer inner = hash_after_key(key, 0x36, text, strlen(text));
    return hash_after_key(key, 0x5c, inner.data, inner.size);
}

const char *sha256_hex(struct buffer digest)
{
    struct buffer hex = {0};
    for (size_t i = 0; i < digest.size; i++)
        buffer_format(&hex, "%02x", (unsigned char)digest.data[i]);
    return buffer_text(&hex);
}
