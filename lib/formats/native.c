/* Our own format, .sv: a model's arrays as sections, just as they lie in memory. */
#include "base/error.h"
#include "formats/formats.h"

/* A vocabulary's four sections, as offsets from its first section type. */
enum {
    TEXT,
    OFFSETS,
    SLOTS,
    COUNTS
};

/* The numbers in SV_SECTION_FACTS. */
enum {
    TOKENS,
    FLAGS
};

/* The bits of FLAGS. */
enum {
    HAS_OWN_ROWS = 1,
    SKIPS_MISSING = 2
};

/* ---- Writing ---- */

static void add_vocab(sv_layout *layout, uint32_t type, const sv_vocab *vocab, bool with_counts)
{
    if (!vocab || vocab->words.count == 0)
        return;
    const sv_word_table *table = &vocab->words;
    sv_layout_add(layout, type + TEXT, table->text.bytes, table->text.length, 1, vocab->image);
    sv_layout_add(layout, type + OFFSETS, table->offsets, (size_t)table->count + 1,
                  sizeof *table->offsets, vocab->image);
    sv_layout_add(layout, type + SLOTS, table->slots, table->slot_count, sizeof *table->slots,
                  vocab->image);
    if (with_counts && vocab->counts)
        sv_layout_add(layout, type + COUNTS, vocab->counts, table->count, sizeof *vocab->counts,
                      vocab->image);
}

static void add_buckets(sv_layout *layout, const sv_buckets *buckets)
{
    if (buckets->group_count == 0)
        return;
    sv_layout_add(layout, SV_SECTION_GROUPS, buckets->groups, buckets->group_count,
                  sizeof *buckets->groups, buckets->image);
    sv_layout_add(layout, SV_SECTION_BUCKET_ROWS, buckets->rows, buckets->used_count,
                  sizeof *buckets->rows, buckets->image);
}

/*
 * Adds what every file starts with: the options, facts and vocabularies, and the output rows if the
 * file is for training.
 */
static sv_status add_common(sv_layout *layout, const sv_model *model, bool for_training,
                            bool own_rows, sv_error *error)
{
    SV_TRY(sv_options_write(&model->options, &layout->options, error));
    layout->facts[TOKENS] = model->tokens;
    layout->facts[FLAGS] =
        (own_rows ? HAS_OWN_ROWS : 0) | (model->skips_missing ? SKIPS_MISSING : 0);
    sv_layout_add(layout, SV_SECTION_OPTIONS, layout->options.bytes, layout->options.length, 1,
                  nullptr);
    sv_layout_add(layout, SV_SECTION_FACTS, layout->facts, SV_COUNT_OF(layout->facts),
                  sizeof(uint64_t), nullptr);
    const bool answers_by_counts = model->options.spelling == SV_SPELLING_TOLERANT ||
                                   model->options.sentence == SV_SENTENCE_SIF;
    add_vocab(layout, SV_SECTION_VOCAB, model->vocab, for_training || answers_by_counts);
    add_vocab(layout, SV_SECTION_PHRASES, model->vocab->phrases, true);
    if (for_training || model->options.model == SV_CLASSIFIER)
        add_vocab(layout, SV_SECTION_LABELS, model->labels, true);
    if (for_training && model->output.bytes)
        sv_layout_add_rows(layout, SV_SECTION_OUTPUT, &model->output);
    return SV_OK;
}

sv_status sv_native_add_trained(sv_layout *layout, const sv_model *model, sv_error *error)
{
    SV_TRY(add_common(layout, model, true, true, error));
    sv_layout_add_rows(layout, SV_SECTION_INPUT, &model->input);
    add_buckets(layout, &model->buckets);
    return SV_OK;
}

static sv_status compose_word(const void *model, size_t word, float *vector, sv_error *error)
{
    return sv_model_read(model, SV_MATRIX_WORDS, word, 1, vector, error);
}

static void add_composed_words(sv_layout *layout, const sv_model *model)
{
    sv_part *part = sv_layout_add(layout, SV_SECTION_WORDS, nullptr, sv_vocab_size(model->vocab),
                                  sv_model_dim(model) * sizeof(float), nullptr);
    part->make_row = compose_word;
    part->source = model;
}

static void add_search_aids(sv_layout *layout, const sv_model *model)
{
    const sv_witness *witness = &model->witness;
    const sv_index *index = &model->index;
    if (witness->vector) {
        sv_layout_add(layout, SV_SECTION_WITNESS_TEXT, witness->text.bytes, witness->text.length, 1,
                      nullptr);
        sv_layout_add(layout, SV_SECTION_WITNESS_FORMULA, &witness->formula, 1,
                      sizeof witness->formula, nullptr);
        sv_layout_add(layout, SV_SECTION_WITNESS_VECTOR, witness->vector, sv_model_dim(model),
                      sizeof(float), nullptr);
    }
    if (!sv_index_exists(index))
        return;
    for (sv_index_part part = 0; part < SV_INDEX_PARTS; part++)
        sv_layout_add(layout, SV_SECTION_INDEX + part, index->parts[part].items,
                      index->parts[part].count, sv_index_item_size(index, part), index->image);
}

/*
 * Chooses the sections of the file. The layout keeps pointers into `selection`.
 *
 * The words' finished vectors are stored if they are not simply the input rows, as with subwords or
 * after refining. A query-only file can then leave out the words' own input rows, and keep only the
 * n-gram rows, which unseen words need.
 */
static sv_status lay_out(const sv_model *model, bool query_only, sv_layout *layout,
                         sv_selection *selection, sv_error *error)
{
    const bool subwords = sv_options_have_subwords(&model->options);
    query_only &= !sv_model_can_classify(model); /* Prediction needs all of a classifier's rows. */
    const bool stores_words = subwords || model->refinement.bytes || !model->has_own_rows;
    const bool own_rows = model->has_own_rows && !(query_only && stores_words);
    SV_TRY(add_common(layout, model, !query_only, own_rows, error));
    add_search_aids(layout, model);
    if (stores_words && model->words.bytes)
        sv_layout_add_rows(layout, SV_SECTION_WORDS, &model->words);
    else if (stores_words)
        add_composed_words(layout, model);
    if (subwords) {
        const sv_fingerprints *seen = nullptr;
        SV_TRY(sv_model_fingerprints(model, &seen, error));
        sv_layout_add(layout, SV_SECTION_FINGERPRINTS, seen->slots, seen->count,
                      sizeof *seen->slots, seen->image);
    }
    if (!own_rows && model->options.buckets == 0)
        return SV_OK;

    if (model->refinement.bytes)
        sv_layout_add_rows(layout, SV_SECTION_REFINEMENT, &model->refinement);
    if (model->buckets.groups && own_rows == model->has_own_rows) {
        sv_layout_add_rows(layout, SV_SECTION_INPUT, &model->input);
        add_buckets(layout, &model->buckets);
        return SV_OK;
    }
    if (own_rows && model->input.suspect)
        SV_TRY(sv_rows_check_sound(&model->input, 0, sv_vocab_size(model->vocab), error));
    if (!query_only && model->output.suspect)
        SV_TRY(sv_rows_check_sound(&model->output, 0, model->output.count, error));
    SV_TRY(sv_model_select_rows(model, own_rows, selection, error));
    sv_part *input = sv_layout_add_rows(layout, SV_SECTION_INPUT, &model->input);
    input->picks = selection->rows;
    input->section.count = selection->count;
    add_buckets(layout, &selection->buckets);
    return SV_OK;
}

/* With a NULL `output`, only gives the size. */
static sv_status write_or_measure(const sv_model *model, bool query_only, sv_output *output,
                                  uint64_t *size, sv_error *error)
{
    sv_layout layout = {};
    sv_selection selection = {};
    sv_status status = lay_out(model, query_only, &layout, &selection, error);
    *size = sv_layout_file_size(&layout);
    if (status == SV_OK && output)
        status = sv_layout_write(&layout, output, error);
    sv_selection_release(&selection);
    sv_layout_release(&layout);
    return status;
}

sv_status sv_native_write(const sv_model *model, const sv_options *options, sv_output *output,
                          sv_error *error)
{
    return write_or_measure(model, options->query_only, output, &(uint64_t){0}, error);
}

sv_status sv_native_size(const sv_model *model, uint64_t *size, sv_error *error)
{
    return write_or_measure(model, false, nullptr, size, error);
}

/* ---- Reading ---- */

/* Leaves NULL if the file has no such vocabulary. */
static sv_status find_vocab(const sv_image *image, uint32_t type, sv_vocab **found, sv_error *error)
{
    sv_vocab vocab = {.image = image};
    sv_word_table *table = &vocab.words;
    size_t offsets = 0;
    size_t counts = 0;
    SV_TRY(sv_sections_find(image, type + TEXT, 1, &table->text.bytes, &table->text.length, error));
    SV_TRY(sv_sections_find(image, type + OFFSETS, sizeof *table->offsets, &table->offsets,
                            &offsets, error));
    SV_TRY(sv_sections_find(image, type + SLOTS, sizeof *table->slots, &table->slots,
                            &table->slot_count, error));
    SV_TRY(sv_sections_find(image, type + COUNTS, sizeof *vocab.counts, &vocab.counts, &counts,
                            error));
    if (!table->text.bytes && type != SV_SECTION_VOCAB)
        return SV_OK;
    if (!table->text.bytes || offsets < 2 || offsets - 1 > SV_MOST_WORDS ||
        table->slot_count < offsets || (table->slot_count & (table->slot_count - 1)) != 0 ||
        (vocab.counts && counts != offsets - 1))
        return sv_sections_fail(type, error);
    table->count = (uint32_t)(offsets - 1);
    SV_TRY(sv_vocab_create_empty(found, error));
    **found = vocab;
    return SV_OK;
}

/* Points at a small array, verified, or at NULL. */
static sv_status find_verified(const sv_image *image, uint32_t type, size_t item_size,
                               void *items_address, size_t *count, sv_error *error)
{
    const void *items = nullptr;
    SV_TRY(sv_sections_find(image, type, item_size, &items, count, error));
    memcpy(items_address, &items, sizeof items);
    return sv_image_check(image, items, *count * item_size, error);
}

static sv_status read_facts(sv_model *model, sv_error *error)
{
    const sv_image *image = &model->image;
    const char *text = nullptr;
    const uint64_t *facts = nullptr;
    size_t length = 0;
    size_t count = 0;
    SV_TRY(find_verified(image, SV_SECTION_OPTIONS, 1, &text, &length, error));
    SV_TRY(find_verified(image, SV_SECTION_FACTS, sizeof *facts, &facts, &count, error));
    if (!text || count <= FLAGS)
        return sv_sections_fail(text ? SV_SECTION_FACTS : SV_SECTION_OPTIONS, error);
    if (facts[FLAGS] & ~(uint64_t)(HAS_OWN_ROWS | SKIPS_MISSING))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "the model needs a flag that this release does not understand");
    model->tokens = facts[TOKENS];
    model->has_own_rows = facts[FLAGS] & HAS_OWN_ROWS;
    model->skips_missing = facts[FLAGS] & SKIPS_MISSING;
    return sv_options_read(&model->options, text, length, error);
}

static sv_status find_ngrams(sv_model *model, sv_error *error)
{
    const sv_image *image = &model->image;
    sv_buckets *buckets = &model->buckets;
    sv_fingerprints *seen = &model->fingerprints;
    buckets->image = image;
    seen->image = image;
    SV_TRY(sv_sections_find(image, SV_SECTION_GROUPS, sizeof *buckets->groups, &buckets->groups,
                            &buckets->group_count, error));
    SV_TRY(sv_sections_find(image, SV_SECTION_BUCKET_ROWS, sizeof *buckets->rows, &buckets->rows,
                            &buckets->used_count, error));
    SV_TRY(sv_sections_find(image, SV_SECTION_FINGERPRINTS, sizeof *seen->slots, &seen->slots,
                            &seen->count, error));
    if (buckets->group_count != sv_divide_up((size_t)model->options.buckets, SV_GROUP_BUCKETS))
        return sv_sections_fail(SV_SECTION_GROUPS, error);
    return seen->count <= UINT32_MAX ? SV_OK : sv_sections_fail(SV_SECTION_FINGERPRINTS, error);
}

static sv_status find_matrices(sv_model *model, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const size_t word_count = sv_vocab_size(model->vocab);
    SV_TRY(sv_sections_find_rows(&model->image, SV_SECTION_WORDS, dim, &model->words, error));
    SV_TRY(sv_sections_find_rows(&model->image, SV_SECTION_INPUT, dim, &model->input, error));
    SV_TRY(sv_sections_find_rows(&model->image, SV_SECTION_OUTPUT, dim, &model->output, error));
    if (model->words.bytes ? model->words.count != word_count : !model->has_own_rows)
        return sv_sections_fail(SV_SECTION_WORDS, error);
    if ((model->has_own_rows && model->input.count < word_count) ||
        (model->options.buckets > 0 && !model->input.bytes))
        return sv_sections_fail(SV_SECTION_INPUT, error);
    if (sv_model_has_output(model) && model->output.count != word_count)
        return sv_sections_fail(SV_SECTION_OUTPUT, error);
    return SV_OK;
}

static sv_status find_refinement(sv_model *model, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    sv_rows *rows = &model->refinement;
    SV_TRY(sv_sections_find_rows(&model->image, SV_SECTION_REFINEMENT, sv_padded_stride(dim), rows,
                                 error));
    if (rows->bytes &&
        (rows->storage != SV_STORAGE_FLOAT || rows->count != dim + 1 || !model->words.bytes))
        return sv_sections_fail(SV_SECTION_REFINEMENT, error);
    return SV_OK;
}

/* Reads the record of how documents were embedded, if there is one. See model/witness.h. */
static sv_status find_witness(sv_model *model, sv_error *error)
{
    const sv_image *image = &model->image;
    sv_witness found = {};
    const int64_t *formula = nullptr;
    size_t formulas = 0;
    size_t dim = 0;
    SV_TRY(find_verified(image, SV_SECTION_WITNESS_TEXT, 1, &found.text.bytes, &found.text.length,
                         error));
    SV_TRY(find_verified(image, SV_SECTION_WITNESS_FORMULA, sizeof *formula, &formula, &formulas,
                         error));
    SV_TRY(
        find_verified(image, SV_SECTION_WITNESS_VECTOR, sizeof(float), &found.vector, &dim, error));
    if (!found.vector)
        return SV_OK;
    if (dim != sv_model_dim(model) || formulas != 1 || *formula < 0 || *formula > SV_SENTENCE_SIF)
        return sv_sections_fail(SV_SECTION_WITNESS_VECTOR, error);
    found.formula = *formula;
    return sv_witness_copy(&found, dim, &model->witness, error);
}

static sv_status find_index(sv_model *model, sv_error *error)
{
    sv_index *index = &model->index;
    *index = sv_index_outline(sv_model_dim(model));
    index->image = &model->image;
    for (sv_index_part part = 0; part < SV_INDEX_PARTS; part++)
        SV_TRY(sv_sections_find(index->image, SV_SECTION_INDEX + part,
                                sv_index_item_size(index, part), &index->parts[part].items,
                                &index->parts[part].count, error));
    return !sv_index_exists(index) || sv_index_parts_fit(index)
               ? SV_OK
               : sv_sections_fail(SV_SECTION_INDEX, error);
}

sv_status sv_native_read(sv_model *model, sv_error *error)
{
    model->format = "sv";
    SV_TRY(sv_sections_open(&model->image, error));
    SV_TRY(read_facts(model, error));
    SV_TRY(find_vocab(&model->image, SV_SECTION_VOCAB, &model->vocab, error));
    SV_TRY(find_vocab(&model->image, SV_SECTION_PHRASES, &model->vocab->phrases, error));
    SV_TRY(find_vocab(&model->image, SV_SECTION_LABELS, &model->labels, error));
    if (sv_text_rules_of(&model->options, &model->vocab->rules, error) != SV_OK)
        return sv_error_recast(error, SV_ERROR_DATA);
    SV_TRY(find_ngrams(model, error));
    SV_TRY(find_matrices(model, error));
    SV_TRY(find_witness(model, error));
    SV_TRY(find_index(model, error));
    return find_refinement(model, error);
}
