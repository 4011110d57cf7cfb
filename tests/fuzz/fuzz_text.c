/* Text as a corpus and as a query: unpacking, decoding, tokenising, normalising and phrases. */
#include "fuzz.h"

enum {
    WITH_LANGUAGE = 1 << 5, /* and with the text as a list of phrases too */
    ENCODING_SHIFT = 6
};

void make_seeds(void)
{
    static const char MIXED[] = "\xEF\xBB\xBF"
                                "Cafe\xCC\x81, \xC4\xB0stanbul\xC2\xA0\xE4\xB8\xAD\xE6\x96\x87!\r\n"
                                "\xF0\x9F\x91\xA9\xE2\x80\x8D\xF0\x9F\x92\xBB don't \xFF\xC3 </s> "
                                "\xE1\x84\x92\xE1\x85\xA1 \xCE\x9F\xCE\xA3\xE2\x80\xA8 3.14";
    static const char UTF16[] = "\xFF\xFE"
                                "a\0 \0=\xD8\0\xDE\n\0";
    for (uint8_t choice = 0; choice < 32; choice += 2) {
        keep_seed(choice, S(SAMPLE_TEXT));
        keep_seed(choice, S(MIXED));
    }
    keep_seed(1, S(MIXED));
    keep_seed(WITH_LANGUAGE, S("hoà bình kĩ_Ðà hùynh"));
    keep_seed(0, UTF16, sizeof UTF16 - 1);
    keep_seed(1 << ENCODING_SHIFT, S("caf\xE9 au lait"));
    keep_seed(2 << ENCODING_SHIFT, S("\x93\xFA\x96\x7B \x8C\xEA"));
    keep_seed(3 << ENCODING_SHIFT, UTF16 + 2, sizeof UTF16 - 3);
}

static const sv_options *options_for(uint8_t choice)
{
    static const char *const BITS[] = {"text bytes",    "lowercase true", "splitPunctuation true",
                                       "splitHan true", "phrases 2",      "phraseThreshold 0"};
    static const char *const ENCODINGS[] = {"", "encoding latin1", "encoding SHIFT_JIS",
                                            "encoding UTF-16LE"};
    sv_buffer text = {};
    append(&text, "dim 2 bucket 50 minn 1 maxn 3 minCount 1 thread 1 %s",
           ENCODINGS[choice >> ENCODING_SHIFT]);
    for (size_t bit = 0; bit < SV_COUNT_OF(BITS); bit++)
        if (choice >> bit & 1)
            append(&text, " %s", BITS[bit]);
    if (choice & WITH_LANGUAGE)
        append(&text, " language vi");
    const sv_options *options = options_of("%s", text.bytes);
    free(text.bytes);
    return options;
}

typedef struct trickle {
    const char *next;
    size_t left;
} trickle;

static int64_t read_trickle(void *user, void *buffer, size_t capacity)
{
    trickle *self = user;
    const size_t length = sv_min(sv_min(capacity, self->left), 1 + self->left % 5);
    memcpy(buffer, self->next, length);
    self->next += length;
    self->left -= length;
    return (int64_t)length;
}

static sv_corpus_info describe(const sv_corpus *corpus)
{
    sv_corpus_info info = {.size = sizeof info};
    REQUIRE(sv_corpus_describe(corpus, &info, &error) == SV_OK);
    return info;
}

/* How the bytes arrive must not change the words. */
static void check_trickled(const sv_corpus *whole, const sv_options *options, trickle text)
{
    sv_corpus *corpus = nullptr;
    REQUIRE(sv_corpus_create(options, &corpus, &error) == SV_OK);
    REQUIRE(sv_corpus_add_stream(corpus, read_trickle, &text, &error) == SV_OK);
    const sv_corpus_info ours = describe(corpus);
    const sv_corpus_info theirs = describe(whole);
    REQUIRE(ours.tokens == theirs.tokens && ours.sentences == theirs.sentences &&
            ours.distinct_words == theirs.distinct_words);
    sv_corpus_destroy(corpus);
}

static void query_untrained(const sv_corpus *corpus, const sv_options *options, const char *text,
                            size_t length)
{
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    if (!accepted(sv_trainer_create(corpus, nullptr, options, &trainer, &error)))
        return;
    REQUIRE(sv_trainer_finish(trainer, &model, &error) == SV_OK);
    const sv_vocab *vocab = sv_model_vocab(model);
    uint64_t tokens = 0;
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        uint64_t count = 0;
        REQUIRE(sv_vocab_count(vocab, id, &count, &error) == SV_OK);
        tokens += count;
    }
    const sv_corpus_info info = describe(corpus);
    REQUIRE(tokens >= info.tokens && tokens <= info.tokens + info.sentences);
    query_model(model, text, sv_min(length, 300));
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
}

bool try_input(uint8_t choice, const char *bytes, size_t length)
{
    const sv_options *options = options_for(choice);
    sv_corpus *corpus = nullptr;
    const bool read = accepted(sv_corpus_create(options, &corpus, &error)) &&
                      accepted(sv_corpus_add_memory(corpus, bytes, length, &error));
    if (read) {
        check_trickled(corpus, options, (trickle){bytes, length});
        const size_t listed = choice & WITH_LANGUAGE ? length / 2 : 0;
        if (accepted(sv_corpus_add_phrases(corpus, bytes, (size_t[]){0, listed}, 1, &error)) &&
            accepted(sv_corpus_finish(corpus, nullptr, &error)))
            query_untrained(corpus, options, bytes, length);
    }
    sv_corpus_destroy(corpus);
    return read;
}
