/* Base64 with padding (RFC 4648), in which a run's files cross the socket. */
#ifndef DS_RECORD_BASE64_H
#define DS_RECORD_BASE64_H

#include <stddef.h>

/* The caller frees the text. NULL when out of memory. */
char *ds_base64_encode(const unsigned char *bytes, size_t size);

/* The caller frees the bytes. NULL if the text is not Base64, or when out of memory. */
unsigned char *ds_base64_decode(const char *text, size_t *size);

#endif
