/* A word's character n-grams and their buckets, exactly as fastText has them. */
#ifndef SV_TEXT_NGRAMS_H
#define SV_TEXT_NGRAMS_H

#include "options/options.h"
#include "text/word_table.h"

#include <string.h>

/* A cursor. Positions count bytes in "<word>". */
typedef struct sv_ngrams {
    const char *word;
    size_t wrapped_length;
    uint32_t shortest;
    uint32_t longest;
    uint32_t buckets;

    size_t start; /* the present n-gram */
    size_t end;
    uint32_t characters;
    uint32_t hash;
} sv_ngrams;

constexpr uint32_t SV_FNV_BASIS = 2166136261U;

/* A step of FNV-1a. The byte is sign-extended as in fastText, so that the buckets agree. */
static inline uint32_t sv_fnv_add(uint32_t hash, char byte)
{
    const uint32_t extended = ((uint8_t)byte ^ 0x80U) - 0x80U;
    return (hash ^ extended) * 16777619U;
}

static inline uint32_t sv_fnv_hash(sv_word word)
{
    uint32_t hash = SV_FNV_BASIS;
    for (size_t i = 0; i < word.length; i++)
        hash = sv_fnv_add(hash, word.bytes[i]);
    return hash;
}

static inline sv_ngrams sv_ngrams_of(const char *word, size_t length, const sv_options *options)
{
    const bool is_fasttexts_line_end = length == 4 && memcmp(word, "</s>", 4) == 0;
    const bool has_any = sv_options_have_subwords(options) && !is_fasttexts_line_end;
    return (sv_ngrams){
        .word = word,
        .wrapped_length = has_any ? length + 2 : 0,
        .shortest = (uint32_t)options->min_ngram,
        .longest = (uint32_t)options->max_ngram,
        .buckets = (uint32_t)options->buckets,
        .hash = SV_FNV_BASIS,
    };
}

static inline char sv_ngrams_byte(const sv_ngrams *ngrams, size_t position)
{
    if (position == 0)
        return '<';
    if (position == ngrams->wrapped_length - 1)
        return '>';
    return ngrams->word[position - 1];
}

/* Whether the byte at `position` is a UTF-8 continuation byte. */
static inline bool sv_ngrams_continues(const sv_ngrams *ngrams, size_t position)
{
    return position < ngrams->wrapped_length - 1 && (ngrams->word[position - 1] & 0xC0) == 0x80;
}

/* Moves to the next n-gram: by start, then by length. Returns false when there is none. */
static inline bool sv_ngrams_next(sv_ngrams *ngrams)
{
    while (ngrams->start < ngrams->wrapped_length) {
        if (ngrams->characters == ngrams->longest || ngrams->end == ngrams->wrapped_length) {
            while (sv_ngrams_continues(ngrams, ++ngrams->start))
                continue;
            ngrams->end = ngrams->start;
            ngrams->characters = 0;
            ngrams->hash = SV_FNV_BASIS;
            continue;
        }
        do
            ngrams->hash = sv_fnv_add(ngrams->hash, sv_ngrams_byte(ngrams, ngrams->end));
        while (sv_ngrams_continues(ngrams, ++ngrams->end));
        ngrams->characters++;

        const bool is_bare_bracket = ngrams->characters == 1 &&
                                     (ngrams->start == 0 || ngrams->end == ngrams->wrapped_length);
        if (ngrams->characters >= ngrams->shortest && !is_bare_bracket)
            return true;
    }
    return false;
}

static inline size_t sv_ngrams_count(sv_word word, const sv_options *options)
{
    size_t count = 0;
    for (sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, options);
         sv_ngrams_next(&ngrams);)
        count++;
    return count;
}

static inline uint32_t sv_ngrams_bucket(const sv_ngrams *ngrams)
{
    return ngrams->hash % ngrams->buckets;
}

#endif
