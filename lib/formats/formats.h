/* Each format's reader and writer. A reader fills an empty model, and a writer an open output. */
#ifndef SV_FORMATS_FORMATS_H
#define SV_FORMATS_FORMATS_H

#include "formats/sections.h"
#include "io/output.h"
#include "model/model.h"

/* save.c: checks that the format can hold the model, and that the path can be written. */
sv_status sv_model_check_save(const sv_model *model, const char *path, const sv_options *options,
                              sv_error *error);

/* open.c: applies the caller's options to a model that was read, or destroys one that was not. */
sv_status sv_model_finish_opening(sv_status status, const sv_options *given, sv_model **model,
                                  sv_error *error);

/* recode.c: applies the option encoding to the words of a model that has just been read. */
sv_status sv_model_decode_words(sv_model *model, sv_error *error);

/* native.c and fasttext.c work on the model's image, and know their files by the first bytes. */

sv_status sv_native_read(sv_model *model, sv_error *error);
sv_status sv_native_write(const sv_model *model, const sv_options *options, sv_output *output,
                          sv_error *error);
sv_status sv_native_size(const sv_model *model, uint64_t *size, sv_error *error);

/* Adds the sections of a model in training, whose rows are written just as they are. */
sv_status sv_native_add_trained(sv_layout *layout, const sv_model *model, sv_error *error);

bool sv_fasttext_recognise(sv_word head);
/* Fails for a fastText model so old that it has no magic number, and starts with its arguments. */
sv_status sv_fasttext_refuse_ancient(sv_word head, sv_error *error);
sv_status sv_fasttext_read(sv_model *model, sv_error *error);
sv_status sv_fasttext_check(const sv_model *model, const sv_options *options, sv_error *error);
sv_status sv_fasttext_write(const sv_model *model, const sv_options *options, sv_output *output,
                            sv_error *error);

/* Fails if fastText would answer differently from a model with these options. */
sv_status sv_fasttext_check_options(const sv_options *options, sv_error *error);

/* bare.c: what the formats that hold nothing but words and their vectors have in common. */

/* How much of a file's start is examined to find its format. It holds at least the first row. */
constexpr size_t SV_HEAD_BYTES = 256 << 10;

/* The first line of a word2vec file, "rows dim". GloVe's files have none. */
typedef struct sv_heading {
    size_t length; /* up to the end of the line, without its line end; 0 if there is no heading */
    uint64_t rows;
    size_t dim;
} sv_heading;

/* A model that is being filled with words and their vectors. */
typedef struct sv_bare {
    sv_model *model;
    sv_heading heading;
    size_t capacity; /* in rows */
    uint64_t rows;   /* read, with those that were dropped */
} sv_bare;

sv_status sv_bare_read_heading(sv_word head, sv_heading *heading, sv_error *error);
/* Adds a row. One whose word is empty or repeated is dropped, and counted in the model. */
sv_status sv_bare_add(sv_bare *bare, sv_word word, const float *vector, sv_error *error);
/* Whether the model has as many words as option firstWords asks for. */
bool sv_bare_is_full(const sv_bare *bare);
sv_status sv_bare_finish(sv_bare *bare, sv_error *error);

/* matrix.c: as sv_bare_add, but it refuses what that would drop. */
sv_status sv_bare_add_keyed(sv_bare *bare, sv_word key, const float *vector, sv_error *error);

sv_status sv_bare_check_finite(sv_word word, const float *vector, size_t dim, sv_error *error);

/* Fails if the model cannot be written as bare vectors under these options. */
sv_status sv_bare_check(const sv_model *model, const sv_options *options, sv_error *error);

/* Appends one word and its vector. */
typedef bool (*sv_row_fn)(sv_buffer *text, sv_word word, const float *vector, size_t dim,
                          int digits);
sv_status sv_bare_write(const sv_model *model, const sv_options *options, sv_row_fn append_row,
                        sv_output *output, sv_error *error);

/* word2vec_text.c, which is also GloVe's format, and word2vec_binary.c */

bool sv_text_is_row(sv_word text, size_t dim);
sv_status sv_text_read(sv_bare *bare, sv_peek_source *source, sv_error *error);
sv_status sv_text_write(const sv_model *model, const sv_options *options, sv_output *output,
                        sv_error *error);

bool sv_binary_recognise(sv_word head, sv_heading heading);
sv_status sv_binary_read(sv_bare *bare, sv_peek_source *source, sv_error *error);
sv_status sv_binary_write(const sv_model *model, const sv_options *options, sv_output *output,
                          sv_error *error);

#endif
