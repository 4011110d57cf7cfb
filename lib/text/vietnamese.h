/* Giving one spelling to the Vietnamese syllables that have two in common use. */
#ifndef SV_TEXT_VIETNAMESE_H
#define SV_TEXT_VIETNAMESE_H

#include <stddef.h>
#include <stdint.h>

/* The characters must be decomposed, so that each tone is a mark after its vowel. */
void sv_respell_vietnamese(int32_t *points, size_t count);

#endif
