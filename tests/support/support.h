/* What the C tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "base/memory.h"
#include "base/random.h"
#include "subvec.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

extern sv_error error;

/* Both expect the call to have been given `&error`. */
#define OK(call) check_status((call), SV_OK, "", __FILE__, __LINE__)
#define FAILS(status, message_part, call)                                                          \
    check_status((call), status, message_part, __FILE__, __LINE__)
#define NEAR(actual, expected, tolerance)                                                          \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

#define TEST(name) static void name(void **)
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);         \
    }
#define T(name) cmocka_unit_test(name)

/* A C string as the two arguments that the library takes. */
#define S(string) (string), strlen(string)

void check_status(sv_status actual, sv_status expected, const char *message_part, const char *file,
                  int line);
void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);

/* CMocka's assertions end the test, but do not say so to static analysis. */
static inline void require(bool holds)
{
    assert_true(holds);
    if (!holds)
        abort();
}

/* Tests run in an empty folder of their own. */
int enter_scratch_folder(void **state);
int remove_scratch_folder(void **state);

/* Zeroed memory, or the end of the test. */
[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

[[gnu::format(printf, 2, 3)]] void append(sv_buffer *text, const char *format, ...);
void write_file(const char *path, const void *bytes, size_t length);
/* The bytes are followed by a terminator. */
sv_buffer read_file(const char *path);
size_t count_files(const char *folder);

/* From "name value name value ...". These are kept until the next call. */
[[gnu::format(printf, 1, 2)]] const sv_options *options_of(const char *format, ...);

sv_corpus *corpus_of(const char *text, const sv_options *options);
sv_model *train_on_corpus(const sv_corpus *corpus, const sv_options *options);
sv_model *train_on(const char *text, const sv_options *options);

sv_model *model_from(const char *text);
/* Saves with `options`, and opens the file again. */
sv_model *reopen(const sv_model *model, const char *path, const sv_options *options);

/* A packed list, from strings separated by '|'. */
typedef struct list {
    char text[512];
    size_t offsets[32];
    size_t count;
} list;

list list_of(const char *strings);

/* SV_NO_WORD and 0 for a word that is not there. */
uint32_t id_of(const sv_vocab *vocab, const char *word);
uint64_t count_of(const sv_vocab *vocab, const char *word);

/* The caller frees it. */
float *matrix_of(const sv_model *model, sv_matrix matrix);
void vector_of(const sv_model *model, const char *word, float *vector);
bool same_matrix(const sv_model *a, const sv_model *b, sv_matrix matrix);
double cosine(const float *a, const float *b, size_t dim);

#endif
