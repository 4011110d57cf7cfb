/* Labelled text: training a classifier on it, quantising that, and classifying the same text. */
#include "fuzz.h"

void make_seeds(void)
{
    for (uint8_t choice = 0; choice < 32; choice += 5) {
        keep_seed(choice, S("__label__a __label__B Café, au\r\n\nno label\n__label__b x </s> y"));
        keep_seed(choice, S("{\"label\":[1,\"b c\"],\"text\":\"x\\ny\"}\n{\"text\":\"z\"}\n"));
        keep_seed(choice, S("label,text\na,\"x\ny\"\nb,z\n"));
    }
}

static int32_t check_verdicts(void *model, const sv_verdicts *verdicts)
{
    const uint32_t labels = sv_vocab_size(sv_model_labels(model));
    for (size_t i = 0; i < verdicts->count; i++)
        REQUIRE(strchr("\r\n", verdicts->records[verdicts->record_offsets[i + 1] - 1]));
    for (size_t i = 0; i < verdicts->match_offsets[verdicts->count]; i++)
        REQUIRE(verdicts->matches[i].id < labels && verdicts->matches[i].score < 1.01F);
    for (size_t i = 0; i < verdicts->label_offsets[verdicts->count]; i++)
        REQUIRE(verdicts->labels[i] < labels);
    return 0;
}

static void use(sv_model *model, const sv_corpus *corpus, const sv_options *options,
                const char *bytes, size_t length)
{
    const sv_labelling labelling = {.size = sizeof labelling, .k = 2};
    REQUIRE(sv_model_classify_file(model, as_file(bytes, length), options, &labelling,
                                   check_verdicts, model, &error) == SV_OK);
    sv_model *small = nullptr;
    if (!accepted(sv_model_quantize(model, corpus, options, nullptr, nullptr, &small, &error)))
        return;
    query_model(small, bytes, sv_min(length, 300));
    accepted(sv_model_save(small, output_path(), options, &error));
    sv_model_destroy(small);
}

bool try_input(uint8_t choice, const char *bytes, size_t length)
{
    static const char *const LOSSES[] = {"softmax", "hs", "ns", "ova"};
    const sv_options *options = options_of(
        "model supervised dim 3 bucket 50 epoch 1 thread 1 cutoff 9 format ftz loss %s "
        "wordNgrams %d maxn %d language %s",
        LOSSES[choice % 4], choice & 4 ? 3 : 1, choice & 8 ? 3 : 0, choice & 16 ? "zh" : "none");
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    const bool is_trained =
        accepted(sv_corpus_create(options, &corpus, &error)) &&
        accepted(sv_corpus_add_memory(corpus, bytes, length, &error)) &&
        accepted(sv_trainer_create(corpus, nullptr, options, &trainer, &error)) &&
        accepted(sv_trainer_run(trainer, nullptr, nullptr, &error)) &&
        accepted(sv_trainer_finish(trainer, &model, &error));
    if (is_trained)
        use(model, corpus, options, bytes, length);
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    return is_trained;
}
