/* Files of word pairs and of analogies, read and then scored. */
#include "fuzz.h"

static sv_model *model;

void make_seeds(void)
{
    static const char *const FILES[] = {
        "new york 7.5\ncat cats 1e1\nbig old -2\n",
        "# pairs\r\nWord 1\tWord 2\tHuman (mean)\r\nthe\tcat\t3\r\nnew york\tbig\t0.5\r\n",
        "Word1,Word2,1,2,Mean\n\"cat\",sat,1,3,2\nnew,old,2,4,3\n",
        "a,b,score\ncat,sat,1\nnew,old,2\n",
        ": places\nnew york the cat\nbig old new is\n: others\nthe cat dog sat\n",
    };
    model = train_on(SAMPLE_TEXT, options_of("dim 4 bucket 40 minCount 1 lowercase true thread 1"));
    for (size_t i = 0; i < 2 * SV_COUNT_OF(FILES); i++)
        keep_seed(i % 2 ? 3 : 0, S(FILES[i / 2]));
}

static int32_t check_score(void *user, const sv_score *score)
{
    REQUIRE(score->correct <= score->answered && score->answered <= score->questions);
    REQUIRE(fabs(score->spearman) <= 1.000001 && fabs(score->pearson) <= 1.000001);
    REQUIRE(score->name_length == 0 || !memchr(score->name, '\n', score->name_length));
    *(bool *)user = true;
    return 0;
}

bool try_input(uint8_t choice, const char *bytes, size_t length)
{
    const sv_options *options =
        options_of("thread 1 unseen %s analogy %s analogyWords %d", choice & 1 ? "skip" : "ngrams",
                   choice & 2 ? "mul" : "add", choice & 4);
    bool reported = false;
    const bool scored = accepted(
        sv_model_evaluate(model, as_file(bytes, length), options, check_score, &reported, &error));
    REQUIRE(reported || !scored);
    return scored;
}
