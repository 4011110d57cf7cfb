/*
 * Phrases. A pass counts neighbouring pairs, chooses those that stand together far more often than
 * chance would have it, and rewrites the corpus with each joined into one word.
 */
#include "base/error.h"
#include "corpus/corpus.h"
#include "corpus/joining.h"

#include <math.h>

enum {
    CHUNK = 1 << 16,
    LONGEST_PART = 256
};

typedef struct member {
    uint32_t index; /* in the tally */
    bool can_join;
    bool starts_phrase;
} member;

typedef struct pass {
    sv_corpus *corpus;
    uint64_t bit;
    member *by_code;
    uint32_t *codes; /* a chunk, and the code after it */
    sv_tally pairs;
    sv_tally shared_pairs;
    sv_word_table joins; /* pairs of codes, */
    uint32_t *joined;    /* and where the tally has the word that each becomes */
    sv_spool rewritten;
} pass;

typedef struct pair_text {
    char bytes[2 * LONGEST_PART + 1];
} pair_text;

static sv_word spell(pair_text *text, sv_word left, char between, sv_word right)
{
    const size_t start = left.length + (between != '\0');
    memcpy(text->bytes, left.bytes, left.length);
    text->bytes[left.length] = between;
    memcpy(text->bytes + start, right.bytes, right.length);
    return (sv_word){text->bytes, start + right.length};
}

static bool split_pair(sv_word pair, sv_word *left, sv_word *right)
{
    *left = sv_take_token(&pair);
    *right = sv_take_token(&pair);
    return left->length <= LONGEST_PART && right->length <= LONGEST_PART;
}

static double total_of(const sv_corpus *corpus, sv_word word)
{
    const sv_tally *totals = sv_corpus_totals(corpus);
    const uint32_t index = sv_word_table_find(&totals->words, word);
    return index == SV_NO_WORD ? 0 : (double)totals->entries[index].count;
}

static uint64_t least_count(const sv_corpus *corpus)
{
    return sv_max((size_t)corpus->options.min_count, 2);
}

static sv_status list_members(pass *pass, sv_error *error)
{
    const sv_corpus *corpus = pass->corpus;
    const sv_tally *tally = &corpus->tally;
    pass->by_code = sv_allocate(tally->code_count, sizeof *pass->by_code);
    pass->codes = sv_allocate(CHUNK + 1, sizeof *pass->codes);
    SV_TRY(sv_check_memory(pass->by_code && pass->codes, "phrases", error));
    for (uint32_t i = 0; i < tally->words.count; i++) {
        const sv_word word = sv_word_table_at(&tally->words, i);
        pass->by_code[tally->entries[i].code] = (member){
            .index = i,
            .can_join = word.length <= LONGEST_PART && sv_is_one_token(word) &&
                        total_of(corpus, word) >= (double)least_count(corpus) &&
                        !sv_text_is_punctuation(word),
        };
    }
    return SV_OK;
}

static sv_status read_chunk(pass *pass, uint64_t first, size_t *count, sv_error *error)
{
    const uint64_t left = sv_corpus_length(pass->corpus) - first;
    *count = sv_min(CHUNK, left);
    pass->codes[*count] = SV_CODE_LINE_END;
    return sv_corpus_read(pass->corpus, first, sv_min(CHUNK + 1, left), pass->codes, error);
}

static sv_status count_pairs(pass *pass, sv_error *error)
{
    const sv_word_table *words = &pass->corpus->tally.words;
    for (size_t first = 0, count = 0; first < sv_corpus_length(pass->corpus); first += count) {
        SV_TRY(read_chunk(pass, first, &count, error));
        for (size_t i = 0; i < count; i++) {
            const member left = pass->by_code[pass->codes[i]];
            const member right = pass->by_code[pass->codes[i + 1]];
            if (!left.can_join || !right.can_join)
                continue;
            pair_text text;
            const sv_word pair = spell(&text, sv_word_table_at(words, left.index), ' ',
                                       sv_word_table_at(words, right.index));
            if (sv_tally_add(&pass->pairs, pair, sv_word_hash(pair), 1, 0) == SV_CODE_FORGOTTEN)
                return sv_fail_memory(error, "counting pairs of words");
        }
        sv_tally_trim(&pass->pairs);
    }
    return SV_OK;
}

/* Normalised mutual information is 0 by chance and 1 for inseparable words, in text of any size. */
static sv_status choose_pairs(pass *pass, const sv_tally *pairs, sv_error *error)
{
    sv_corpus *corpus = pass->corpus;
    const double tokens = (double)sv_corpus_total_tokens(corpus);
    for (uint32_t i = 0; i < pairs->words.count; i++) {
        const sv_word pair = sv_word_table_at(&pairs->words, i);
        const double count = (double)pairs->entries[i].count;
        sv_word left;
        sv_word right;
        if (count < (double)least_count(corpus) || !split_pair(pair, &left, &right))
            continue;
        const double information =
            log(count * tokens / (total_of(corpus, left) * total_of(corpus, right)));
        if (information < corpus->options.phrase_threshold * log(tokens / count))
            continue;
        SV_TRY(sv_vocab_add(corpus->phrases, pair, 0, error));
        corpus->phrases->counts[sv_word_table_find(&corpus->phrases->words, pair)] |= pass->bit;
    }
    return SV_OK;
}

static sv_status learn(pass *pass, sv_error *error)
{
    sv_corpus *corpus = pass->corpus;
    SV_TRY(count_pairs(pass, error));
    if (!corpus->is_shared)
        return choose_pairs(pass, &pass->pairs, error);
    SV_TRY(sv_tally_share(&pass->pairs, &corpus->comm, least_count(corpus), &pass->shared_pairs,
                          error));
    return choose_pairs(pass, &pass->shared_pairs, error);
}

static sv_word key_of(const uint32_t codes[2])
{
    return (sv_word){(const char *)codes, 2 * sizeof *codes};
}

static sv_status list_joins(pass *pass, sv_error *error)
{
    const sv_vocab *phrases = pass->corpus->phrases;
    sv_tally *tally = &pass->corpus->tally;
    const uint32_t old_words = tally->words.count;
    pass->joined = sv_allocate(phrases->words.count, sizeof *pass->joined);
    SV_TRY(sv_check_memory(pass->joined, "phrases", error));
    for (uint32_t id = 0; id < phrases->words.count; id++) {
        sv_word left;
        sv_word right;
        if (!(phrases->counts[id] & pass->bit) ||
            !split_pair(sv_word_table_at(&phrases->words, id), &left, &right))
            continue;
        const uint32_t left_index = sv_word_table_find(&tally->words, left);
        const uint32_t right_index = sv_word_table_find(&tally->words, right);
        if (left_index >= old_words || right_index >= old_words)
            continue;
        const uint32_t codes[] = {tally->entries[left_index].code,
                                  tally->entries[right_index].code};
        const uint32_t join =
            sv_word_table_add(&pass->joins, key_of(codes), sv_word_hash(key_of(codes)));
        pair_text text;
        const sv_word word =
            spell(&text, left, sv_phrase_glue(pass->corpus->rules, left, right), right);
        if (join == SV_NO_WORD || sv_tally_add(tally, word, sv_word_hash(word), 0,
                                               sv_corpus_length(pass->corpus)) == SV_CODE_FORGOTTEN)
            return sv_fail_memory(error, "phrases");
        pass->joined[join] = sv_word_table_find(&tally->words, word);
        pass->by_code[codes[0]].starts_phrase = true;
    }
    return SV_OK;
}

static uint32_t join_codes(void *context, const uint32_t codes[2])
{
    pass *pass = context;
    const uint32_t join = pass->by_code[codes[0]].starts_phrase
                              ? sv_word_table_find(&pass->joins, key_of(codes))
                              : SV_NO_WORD;
    if (join == SV_NO_WORD)
        return SV_NO_WORD;
    sv_tally_entry *entries = pass->corpus->tally.entries;
    entries[pass->by_code[codes[0]].index].count--;
    entries[pass->by_code[codes[1]].index].count--;
    entries[pass->joined[join]].count++;
    pass->corpus->tokens--;
    return entries[pass->joined[join]].code;
}

static sv_status rewrite(pass *pass, sv_error *error)
{
    sv_corpus *corpus = pass->corpus;
    for (size_t first = 0, count = 0; first < sv_corpus_length(corpus); first += count) {
        SV_TRY(read_chunk(pass, first, &count, error));
        const size_t kept = sv_join_from_left(pass->codes, &count, join_codes, pass);
        SV_TRY(sv_spool_append(&pass->rewritten, pass->codes, kept * sizeof *pass->codes, error));
    }
    const sv_spool old = corpus->codes;
    corpus->codes = pass->rewritten;
    pass->rewritten = old;
    /* Reading has marked every forgotten use, so each code now has one meaning throughout. */
    for (uint32_t code = SV_FIRST_WORD_CODE; code < corpus->tally.code_count; code++)
        corpus->tally.births[code] = 0;
    return SV_OK;
}

static sv_status run_pass(pass *pass, bool learning, sv_error *error)
{
    SV_TRY(list_members(pass, error));
    if (learning)
        SV_TRY(learn(pass, error));
    SV_TRY(list_joins(pass, error));
    return rewrite(pass, error);
}

sv_status sv_corpus_join_phrases(sv_corpus *corpus, int number, bool learning, sv_error *error)
{
    pass pass = {
        .corpus = corpus,
        .bit = 1ULL << number,
        .pairs = sv_tally_make(corpus->tally.budget),
        .rewritten = sv_spool_make(corpus->codes.budget),
    };
    const sv_status status = run_pass(&pass, learning, error);
    free(pass.by_code);
    free(pass.codes);
    free(pass.joined);
    sv_tally_release(&pass.pairs);
    sv_tally_release(&pass.shared_pairs);
    sv_word_table_release(&pass.joins);
    sv_spool_release(&pass.rewritten);
    return status;
}
