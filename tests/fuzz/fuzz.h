/* What a fuzz target provides, and what the targets share. A target aborts on finding a fault. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "support.h"

/* Gives its sound inputs to keep_seed. It runs once, before any input is tried. */
void make_seeds(void);

/* `choice` is an input's first byte, and picks the options. Returns whether it was accepted. */
bool try_input(uint8_t choice, const char *bytes, size_t length);

void keep_seed(uint8_t choice, const void *bytes, size_t length);

/* For the drivers. Seeds become the files seed-0, seed-1 ... in a folder, unless NULL. */
size_t write_seeds(const char *destination);
bool try_bytes(const void *bytes, size_t length);

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
[[noreturn]] void give_up(const char *condition, const char *file, int line);

/* Whether a call that was given `&error` succeeded. If not, it must have blamed its input. */
bool accepted(sv_status status);

/* The path of a file that now holds these bytes. */
const char *as_file(const void *bytes, size_t length);
/* Where to save. */
const char *output_path(void);

extern const char SAMPLE_TEXT[];

/* Puts every query to the model, about this text and about its own first and last words. */
void query_model(const sv_model *model, const char *text, size_t length);

#endif
