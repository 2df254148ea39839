#include "record/base64.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

char *ds_base64_encode(const unsigned char *bytes, size_t size)
{
    char *text = malloc((size + 2) / 3 * 4 + 1);
    char *end = text;

    if (!text)
        return NULL;

    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *end++ = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    *end = '\0';
    return text;
}

unsigned char *ds_base64_decode(const char *text, size_t *size)
{
    size_t length = strspn(text, digits);
    size_t padding = strspn(text + length, "=");

    if (text[length + padding] || padding > 2 || (length + padding) % 4 != 0)
        return NULL;

    unsigned char *bytes = malloc(length / 4 * 3 + 3);
    unsigned char values[256] = {0};
    uint32_t held = 0;
    unsigned bits = 0;

    for (size_t i = 0; digits[i]; i++)
        values[(unsigned char)digits[i]] = (unsigned char)i;

    *size = 0;
    for (size_t i = 0; bytes && i < length; i++) {
        held = (held & 0xff) << 6 | values[(unsigned char)text[i]];
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            bytes[(*size)++] = (unsigned char)(held >> bits);
        }
    }
    return bytes;
}
