/* Numbers to and from text, fast, and with a decimal point whatever the host's locale. */
#ifndef SV_BASE_NUMBER_H
#define SV_BASE_NUMBER_H

#include <stddef.h>

enum {
    SV_FLOAT_ROOM = 32,  /* the bytes that sv_format_float may touch */
    SV_EXACT_DIGITS = 9, /* enough to tell any two floats apart */
};

/* Writes a finite value as "%.*g" does, unterminated, and returns the end. 1 to 9 digits. */
char *sv_format_float(char *text, float value, int digits);

/* Writes a C string that reads back as exactly `value`, without needless digits. */
void sv_format_double(char text[SV_FLOAT_ROOM], double value);

/*
 * Reads a finite decimal number from the start of [text, end). Returns where it stops, or NULL if
 * there is none.
 */
const char *sv_parse_double(const char *text, const char *end, double *value);

/* The same, with the result rounded to a float, which may then be infinite. */
const char *sv_parse_float(const char *text, const char *end, float *value);

#endif
