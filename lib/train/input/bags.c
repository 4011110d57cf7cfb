/*
 * Building the bags. Buckets that occur in exactly the same words share a row, and they are found
 * by hashing those sets of words:
 *
 *   1. Each word gets a random 64-bit mark.
 *   2. A bucket's signature is the sum of the marks of the words that it occurs in, so equal
 *      sets have equal signatures, and other sets almost surely do not.
 *   3. Each distinct signature gets one row. A word's own row has the word's mark as its
 *      signature, so a bucket that occurs only there, once, joins that row.
 *   4. Each word's rows are listed as its bag, with weights that count the buckets in each.
 */
#include "train/input/bags.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/random.h"
#include "text/ngrams.h"

enum {
    WORDS_PER_TASK = 2048,
    LOOK_AHEAD = 16
};

typedef struct builder {
    sv_bags *bags;
    sv_model *model;
    const sv_parent *parent;
    size_t *starts; /* of each word's n-grams, and the end of the last */
    size_t ngram_count;
    uint32_t *ngrams; /* first their buckets, and then their places among those in use */
    /*
     * For each bucket in use, the sum of the marks of the words that it occurs in, and of its
     * row in the parent.
     */
    uint64_t *signatures;
    uint32_t rows_numbered;
} builder;

static sv_word word_at(const builder *builder, size_t word)
{
    return sv_word_table_at(&builder->model->vocab->words, (uint32_t)word);
}

static sv_ngrams ngrams_of(const builder *builder, size_t word)
{
    const sv_word text = word_at(builder, word);
    return sv_ngrams_of(text.bytes, text.length, &builder->model->options);
}

static sv_status count_ngrams(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const builder *builder = context;
    for (size_t word = first; word < end; word++)
        builder->starts[word + 1] =
            sv_ngrams_count(word_at(builder, word), &builder->model->options);
    return SV_OK;
}

static sv_status hash_ngrams(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const builder *builder = context;
    uint32_t *next = builder->ngrams + builder->starts[first];
    for (size_t word = first; word < end; word++)
        for (sv_ngrams ngrams = ngrams_of(builder, word); sv_ngrams_next(&ngrams);)
            *next++ = sv_ngrams_bucket(&ngrams);
    return SV_OK;
}

static sv_status list_buckets(builder *builder, uint32_t threads, sv_error *error)
{
    const size_t word_count = builder->model->vocab->words.count;
    builder->starts = sv_allocate(word_count + 1, sizeof *builder->starts);
    if (!builder->starts)
        return sv_fail_memory(error, "the words' n-grams");
    SV_TRY(sv_parallel_for(threads, word_count, WORDS_PER_TASK, count_ngrams, builder, error));
    for (size_t word = 0; word < word_count; word++)
        builder->starts[word + 1] += builder->starts[word];
    builder->ngram_count = builder->starts[word_count];
    if (builder->ngram_count + word_count > UINT32_MAX)
        return sv_fail(error, SV_ERROR_LIMIT, "the words have more than %u n-grams", UINT32_MAX);

    builder->ngrams = sv_allocate_aligned(builder->ngram_count, sizeof *builder->ngrams);
    if (!builder->ngrams)
        return sv_fail_memory(error, "the words' n-grams");
    return sv_parallel_for(threads, word_count, WORDS_PER_TASK, hash_ngrams, builder, error);
}

static uint64_t mark_of(size_t word)
{
    return sv_random_stream(0, word).state;
}

static uint64_t mark_of_old_row(uint32_t row)
{
    return sv_random_stream(1, row).state;
}

typedef void (*bucket_fn)(const builder *builder, uint32_t bucket, uint32_t old_row);

/* Calls `visit` for each bucket that has a row in the parent. */
static sv_status visit_old_buckets(const builder *builder, bucket_fn visit, sv_error *error)
{
    const sv_model *old = builder->parent->model;
    if (!old || !sv_options_have_subwords(&old->options))
        return SV_OK;
    for (uint32_t bucket = 0; bucket < old->options.buckets; bucket++) {
        uint32_t row = 0;
        SV_TRY(sv_buckets_find(&old->buckets, bucket, &row, error));
        if (row != SV_NO_ROW)
            visit(builder, bucket, row);
    }
    return SV_OK;
}

static void keep_bucket(const builder *builder, uint32_t bucket, uint32_t)
{
    sv_buckets_mark(&builder->model->buckets, bucket);
}

/* Buckets with different rows in the parent start out different, so they must not share a row. */
static void sign_with_old_row(const builder *builder, uint32_t bucket, uint32_t old_row)
{
    builder->signatures[sv_buckets_place(&builder->model->buckets, bucket)] =
        mark_of_old_row(old_row);
}

static sv_status place_ngrams(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const builder *builder = context;
    for (size_t i = builder->starts[first]; i < builder->starts[end]; i++)
        builder->ngrams[i] = sv_buckets_place(&builder->model->buckets, builder->ngrams[i]);
    return SV_OK;
}

/* The place of an n-gram some way after the `i`th, for prefetching. */
static uint32_t place_ahead(const builder *builder, size_t i, size_t distance)
{
    return builder->ngrams[sv_min(i + distance, builder->ngram_count - 1)];
}

static sv_status sign_buckets(builder *builder, uint32_t threads, sv_error *error)
{
    sv_buckets *buckets = &builder->model->buckets;
    const size_t word_count = builder->model->vocab->words.count;
    SV_TRY(sv_buckets_allocate(buckets, (size_t)builder->model->options.buckets, error));
    for (size_t i = 0; i < builder->ngram_count; i++)
        sv_buckets_mark(buckets, builder->ngrams[i]);
    SV_TRY(visit_old_buckets(builder, keep_bucket, error));
    SV_TRY(sv_buckets_rank(buckets, error));
    SV_TRY(sv_parallel_for(threads, word_count, WORDS_PER_TASK, place_ngrams, builder, error));

    builder->signatures = sv_allocate_private(buckets->used_count, sizeof *builder->signatures);
    SV_TRY(sv_check_memory(builder->signatures, "the words' n-grams", error));
    SV_TRY(visit_old_buckets(builder, sign_with_old_row, error));
    for (size_t word = 0; word < word_count; word++) {
        const uint64_t mark = mark_of(word);
        for (size_t i = builder->starts[word]; i < builder->starts[word + 1]; i++) {
            __builtin_prefetch(
                &builder->signatures[place_ahead(builder, i, 2 * (size_t)LOOK_AHEAD)]);
            builder->signatures[builder->ngrams[i]] += mark;
        }
    }
    return SV_OK;
}

static uint32_t row_of_signature(sv_word_table *rows, uint64_t signature)
{
    return sv_word_table_add(rows, (sv_word){(const char *)&signature, sizeof signature},
                             (uint32_t)signature);
}

/* Numbers the distinct signatures, starting with those of the words' own rows. */
static bool number_rows(const builder *builder, sv_word_table *rows)
{
    sv_buckets *buckets = &builder->model->buckets;
    const sv_parent *parent = builder->parent;
    for (size_t word = 0; word < builder->model->vocab->words.count; word++) {
        const bool inherited = parent->gives_own_rows && sv_parent_has(parent, word);
        const uint64_t old_mark = inherited ? mark_of_old_row(parent->old_ids[word]) : 0;
        if (row_of_signature(rows, mark_of(word) + old_mark) == SV_NO_WORD)
            return false;
    }
    for (size_t place = 0; place < buckets->used_count; place++) {
        if (place + LOOK_AHEAD < buckets->used_count)
            sv_word_table_prefetch(rows, (uint32_t)builder->signatures[place + LOOK_AHEAD]);
        buckets->rows[place] = row_of_signature(rows, builder->signatures[place]);
        if (buckets->rows[place] == SV_NO_WORD)
            return false;
    }
    builder->bags->row_count = rows->count;
    return true;
}

/* Turns the counts that gather_members leaves in `pull` and `push` into weights. */
static void weigh_members(sv_bag *bag, sv_member *members, bool summed)
{
    for (uint32_t i = 0; i < bag->count; i++) {
        members[i].pull /= summed ? 1 : bag->size;
        bag->gain += members[i].pull * members[i].push;
    }
    for (uint32_t i = 0; i < bag->count; i++)
        members[i].push /= bag->gain;
}

typedef struct row_note {
    uint32_t member;      /* where the row last stood, plus one */
    uint32_t first_place; /* the first of the buckets that share it */
    uint32_t number;      /* its final one; 0 until it has been met */
} row_note;

/*
 * N-grams' rows get their final numbers in the order in which the words, most frequent first, meet
 * them. So the busy rows lie together, and a word's rarer ones share a page. In the order of their
 * hashes, nearly every row that a bag fetched would miss the TLB as well as the caches.
 */
static uint32_t final_number(builder *builder, row_note *notes, uint32_t row)
{
    if (row < builder->model->vocab->words.count)
        return row;
    if (notes[row].number == 0)
        notes[row].number = builder->rows_numbered++;
    return notes[row].number;
}

/* Counts how often a row is read (`pull`), and how often each bucket in it is stepped (`push`). */
static void gather_members(builder *builder, uint32_t word, sv_bag *bag, row_note *notes)
{
    sv_member *members = builder->bags->members;
    const uint32_t *rows = builder->model->buckets.rows;
    members[bag->first] = (sv_member){.row = word, .pull = 1, .push = 1};
    notes[word] = (row_note){.member = bag->first + 1, .first_place = SV_NO_ROW};
    for (size_t i = builder->starts[word]; i < builder->starts[word + 1]; i++) {
        __builtin_prefetch(&rows[place_ahead(builder, i, 2 * (size_t)LOOK_AHEAD)]);
        __builtin_prefetch(&notes[rows[place_ahead(builder, i, LOOK_AHEAD)]]);
        const uint32_t place = builder->ngrams[i];
        const uint32_t row = rows[place];
        if (notes[row].member <= bag->first) {
            members[bag->first + bag->count++] =
                (sv_member){.row = final_number(builder, notes, row)};
            notes[row].member = bag->first + bag->count;
            notes[row].first_place = place;
        }
        members[notes[row].member - 1].pull += 1;
        members[notes[row].member - 1].push += notes[row].first_place == place ? 1.0F : 0.0F;
    }
}

static sv_status fill_bags(builder *builder, sv_error *error)
{
    sv_bags *bags = builder->bags;
    const uint32_t word_count = builder->model->vocab->words.count;
    bags->of_word = sv_allocate_aligned(word_count, sizeof *bags->of_word);
    bags->members = sv_allocate_aligned(builder->ngram_count + word_count, sizeof(sv_member));
    row_note *notes = sv_allocate_private(bags->row_count, sizeof *notes);
    if (!bags->of_word || !bags->members || !notes) {
        free(notes);
        return sv_fail_memory(error, "the words' bags");
    }
    builder->rows_numbered = word_count;
    for (uint32_t word = 0, first = 0; word < word_count; word++) {
        sv_bag *bag = &bags->of_word[word];
        *bag = (sv_bag){.first = first,
                        .count = 1,
                        .size = (float)(1 + builder->starts[word + 1] - builder->starts[word])};
        gather_members(builder, word, bag, notes);
        first += bag->count;
    }
    sv_buckets *buckets = &builder->model->buckets;
    for (size_t place = 0; place < buckets->used_count; place++)
        buckets->rows[place] = final_number(builder, notes, buckets->rows[place]);
    for (uint32_t word = 0; word < word_count; word++)
        weigh_members(&bags->of_word[word], bags->members + bags->of_word[word].first,
                      sv_model_sums_bags(builder->model));
    free(notes);
    return SV_OK;
}

sv_status sv_bags_init(sv_bags *bags, sv_model *model, const sv_parent *parent, uint32_t threads,
                       sv_error *error)
{
    builder builder = {.bags = bags, .model = model, .parent = parent};
    sv_word_table rows = {};
    sv_status status = list_buckets(&builder, threads, error);
    if (status == SV_OK)
        status = sign_buckets(&builder, threads, error);
    if (status == SV_OK && !number_rows(&builder, &rows))
        status = sv_fail_memory(error, "the n-grams' rows");
    sv_word_table_release(&rows);
    free(builder.signatures);
    if (status == SV_OK)
        status = fill_bags(&builder, error);
    free(builder.starts);
    free(builder.ngrams);
    return status;
}

static void apply_plasticity(sv_bag *bag, sv_member *members, const sv_evidence *of_rows)
{
    float move = 0;
    for (uint32_t i = 0; i < bag->count; i++) {
        members[i].push *= sv_plasticity(of_rows[members[i].row]);
        move += members[i].pull * members[i].push;
    }
    if (move > 0)
        for (uint32_t i = 0; i < bag->count; i++)
            members[i].push /= move;
    bag->gain *= sqrtf(sv_plasticity(of_rows[members[0].row]));
}

sv_status sv_bags_apply_plasticity(sv_bags *bags, const sv_parent *parent, size_t word_count,
                                   sv_error *error)
{
    sv_evidence *of_rows = sv_allocate(bags->row_count, sizeof *of_rows);
    SV_TRY(sv_check_memory(of_rows, "the words' bags", error));
    for (size_t word = 0; word < word_count; word++) {
        const sv_evidence evidence = sv_parent_input_evidence(parent, word);
        const sv_bag bag = bags->of_word[word];
        for (uint32_t i = 0; i < bag.count; i++) {
            of_rows[bags->members[bag.first + i].row].old += evidence.old;
            of_rows[bags->members[bag.first + i].row].new += evidence.new;
        }
    }
    for (size_t word = 0; word < word_count; word++)
        apply_plasticity(&bags->of_word[word], bags->members + bags->of_word[word].first, of_rows);
    free(of_rows);
    return SV_OK;
}

void sv_bags_release(sv_bags *bags)
{
    free(bags->of_word);
    free(bags->members);
    *bags = (sv_bags){};
}
