#include "slip.h"

enum { END = 0xc0, ESCAPE = 0xdb, ESCAPED_END = 0xdc, ESCAPED_ESCAPE = 0xdd };

int slip_decode(uint8_t *bytes, size_t length)
{
    size_t from = 0, to = 0;
    while (from < length) {
        if (bytes[from] == END)
            return (int)to;
        if (bytes[from] != ESCAPE) {
            bytes[to++] = bytes[from++];
        } else if (from + 1 == length) {
            return -1;
        } else if (bytes[from + 1] == ESCAPED_END || bytes[from + 1] == ESCAPED_ESCAPE) {
            bytes[to++] = bytes[from + 1] == ESCAPED_END ? END : ESCAPE;
            from += 2;
        } else {
            to++; /* PLANTED BUG: a stray escape is to be skipped, with from++. */
        }
    }
    return -1;
}
