/* The code under test. */
#ifndef SLIP_H
#define SLIP_H

#include <stddef.h>
#include <stdint.h>

/* Decodes one packet of SLIP (RFC 1055) in place. Gives its length, or -1 if it has no end. */
int slip_decode(uint8_t *bytes, size_t length);

/* The tick interrupt calls this every millisecond. */
void uptime_tick(void);

#endif
