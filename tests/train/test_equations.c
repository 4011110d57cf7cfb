/*
 * Training against the mathematics. The oracle here is a model in double precision, with a row of
 * its own for every bucket, that shares no code with the library.
 */
#include "support.h"
#include "train/precision.h"

enum {
    WORDS = 5,
    BUCKETS = 211,
    DIM = 7,
    NEGATIVES = 3,
    MOST_BAG = 32,
    VARIANTS = 32 /* two models, with and without subwords, four losses and two rules */
};
enum {
    OUTPUT = WORDS + BUCKETS,
    ROWS = OUTPUT + WORDS
};

/*
 * "banana" repeats an n-gram and shares some with "bandana", and few buckets make others
 * collide.
 */
static const char *const SPELLINGS[WORDS] = {"a", "banana", "bandana", "her", "where"};
static const char SENTENCE[] = "banana her a where bandana\n";
static const uint32_t SENTENCE_IDS[WORDS] = {1, 3, 0, 4, 2};

typedef enum loss {
    SAMPLED,
    SOFTMAX,
    TREE,
    ONE_VS_ALL
} loss;

typedef struct oracle {
    bool cbow;
    bool subwords;
    loss loss;
    bool textbook;
    double rows[ROWS][DIM]; /* words, buckets, outputs */
    uint32_t negatives[2 * WORDS][NEGATIVES];
} oracle;

typedef struct example {
    uint32_t inputs[2];
    size_t input_count;
    uint32_t target;
    const uint32_t *negatives;
} example;

static size_t bag_of(const oracle *oracle, uint32_t word, size_t bag[MOST_BAG])
{
    char wrapped[16];
    const size_t length = (size_t)snprintf(wrapped, sizeof wrapped, "<%s>", SPELLINGS[word]);
    size_t count = 0;
    bag[count++] = word;
    for (size_t start = 0; oracle->subwords && start < length; start++) {
        uint32_t hash = 2166136261U;
        for (size_t n = 1; n <= 6 && start + n <= length; n++) {
            hash = (hash ^ (uint8_t)wrapped[start + n - 1]) * 16777619U;
            if (n >= 3)
                bag[count++] = WORDS + hash % BUCKETS;
        }
    }
    return count;
}

static void add(double *to, double scale, const double *from)
{
    for (size_t d = 0; d < DIM; d++)
        to[d] += scale * from[d];
}

/* Huffman's tree of five equal words, by hand: 1 where a word lies to a node's right, -1 left. */
static const int SIDES[WORDS][WORDS] = {
    {0, 0, -1, 1}, {0, 1, 0, -1}, {0, -1, 0, -1}, {1, 0, 1, 1}, {-1, 0, 1, 1}};

static double follow_path(const int sides[WORDS], const double scores[WORDS], double errors[WORDS])
{
    double loss = 0;
    for (size_t node = 0; node < WORDS; node++) {
        loss += sides[node] ? log1p(exp(-sides[node] * scores[node])) : 0;
        errors[node] = -sides[node] / (1 + exp(sides[node] * scores[node]));
    }
    return loss;
}

static double choose_each(uint32_t target, const double scores[WORDS], double errors[WORDS])
{
    int sides[WORDS];
    for (size_t j = 0; j < WORDS; j++)
        sides[j] = j == target ? 1 : -1;
    return follow_path(sides, scores, errors);
}

/* The textbook rule averages over the inputs their bags' sums; fastText's, all of their rows. */
static double divisor(const oracle *oracle, const example *example)
{
    size_t bag[MOST_BAG];
    size_t rows = 0;
    for (size_t c = 0; c < example->input_count; c++)
        rows += oracle->textbook ? 1 : bag_of(oracle, example->inputs[c], bag);
    return (double)rows;
}

/* Returns the loss, and leaves its derivative by each word's score in `errors`. */
static double forward(const oracle *oracle, const example *example, double hidden[DIM],
                      double errors[WORDS])
{
    size_t bag[MOST_BAG];
    for (size_t c = 0; c < example->input_count; c++)
        for (size_t i = 0, size = bag_of(oracle, example->inputs[c], bag); i < size; i++)
            add(hidden, 1 / divisor(oracle, example), oracle->rows[bag[i]]);
    double scores[WORDS] = {};
    double total = 0;
    for (size_t j = 0; j < WORDS; j++) {
        for (size_t d = 0; d < DIM; d++)
            scores[j] += hidden[d] * oracle->rows[OUTPUT + j][d];
        total += exp(scores[j]);
    }
    if (oracle->loss == ONE_VS_ALL)
        return choose_each(example->target, scores, errors);
    if (oracle->loss == TREE)
        return follow_path(SIDES[example->target], scores, errors);
    if (oracle->loss == SOFTMAX) {
        for (size_t j = 0; j < WORDS; j++)
            errors[j] = exp(scores[j]) / total - (j == example->target);
        return log(total) - scores[example->target];
    }
    double loss = log1p(exp(-scores[example->target]));
    errors[example->target] = -1 / (1 + exp(scores[example->target]));
    for (size_t n = 0; n < NEGATIVES; n++) {
        loss += log1p(exp(scores[example->negatives[n]]));
        errors[example->negatives[n]] += 1 / (1 + exp(-scores[example->negatives[n]]));
    }
    return loss;
}

static void descend(oracle *oracle, const example *example, const double hidden[DIM],
                    const double errors[WORDS], double rate)
{
    double gradient[DIM] = {};
    for (size_t j = 0; j < WORDS; j++) {
        add(gradient, errors[j], oracle->rows[OUTPUT + j]);
        add(oracle->rows[OUTPUT + j], -rate * errors[j], hidden);
    }
    size_t bag[MOST_BAG];
    const double share = oracle->textbook ? 1 / divisor(oracle, example) : 1;
    for (size_t c = 0; c < example->input_count; c++)
        for (size_t i = 0, size = bag_of(oracle, example->inputs[c], bag); i < size; i++)
            add(oracle->rows[bag[i]], -rate * share, gradient);
}

/* Trains on the sentence with a window of 1, and returns the sum of the losses on the way. */
static double pass(oracle *oracle, double rate)
{
    double loss = 0;
    for (size_t centre = 0, number = 0; centre < WORDS; centre++) {
        example around = {.target = SENTENCE_IDS[centre]};
        if (centre > 0)
            around.inputs[around.input_count++] = SENTENCE_IDS[centre - 1];
        if (centre + 1 < WORDS)
            around.inputs[around.input_count++] = SENTENCE_IDS[centre + 1];
        for (size_t c = 0; c < (oracle->cbow ? 1 : around.input_count); c++) {
            example next = oracle->cbow ? around : (example){{around.target}, 1, around.inputs[c]};
            next.negatives = oracle->negatives[number++];
            double hidden[DIM] = {};
            double errors[WORDS] = {};
            loss += forward(oracle, &next, hidden, errors);
            descend(oracle, &next, hidden, errors, rate);
        }
    }
    return loss;
}

/* Where the library keeps a row of the oracle's, or NULL for a bucket that no word uses. */
static float *library_row(const sv_model *model, const oracle *oracle, uint32_t row)
{
    require(model->input.owned && model->output.owned);
    if (row >= OUTPUT)
        return sv_rows_at(&model->output, row - OUTPUT);
    if (row < WORDS)
        return sv_rows_at(&model->input, row);
    const uint32_t place =
        oracle->subwords ? sv_buckets_place(&model->buckets, row - WORDS) : SV_NO_ROW;
    return place == SV_NO_ROW ? nullptr : sv_rows_at(&model->input, model->buckets.rows[place]);
}

static void copy_rows(oracle *oracle, const sv_model *model)
{
    for (uint32_t row = 0; row < ROWS; row++) {
        const float *values = library_row(model, oracle, row);
        for (size_t d = 0; d < DIM; d++)
            oracle->rows[row][d] = values ? values[d] : 0;
    }
}

static oracle variant(unsigned number)
{
    return (oracle){.cbow = number & 1,
                    .subwords = number & 2,
                    .loss = number / 4 % 4,
                    .textbook = number >= VARIANTS / 2};
}

/* A trainer whose rows are all far from zero, as the oracle's then are too. */
static sv_trainer *start(oracle *oracle, const sv_corpus *corpus, const char *more_options)
{
    static const char *const losses[] = {"ns", "softmax", "hs", "ova"};
    const sv_options *options = options_of(
        "model %s maxn %d loss %s rule %s dim %d neg %d bucket %d minCount 1 t 0 thread 1 %s",
        oracle->cbow ? "cbow" : "skipgram", oracle->subwords ? 6 : 0, losses[oracle->loss],
        oracle->textbook ? "textbook" : "fasttext", DIM, NEGATIVES, BUCKETS, more_options);
    sv_trainer *trainer = nullptr;
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    sv_precision_convert(trainer, sv_float_shape(trainer));
    sv_random random = {7};
    for (uint32_t row = 0; row < ROWS; row++) {
        float *values = library_row(trainer->model, oracle, row);
        for (size_t d = 0; values && d < DIM; d++)
            values[d] = 0.4F * sv_random_signed(&random);
    }
    OK(sv_trainer_fill_cache(trainer, &error));
    copy_rows(oracle, trainer->model);
    sv_precision_convert(trainer, sv_first_shape(trainer));
    OK(sv_trainer_restart(trainer, &error));
    return trainer;
}

/* The oracle has to be told which negatives the library draws. They end each panel. */
static struct {
    const sv_trainer *trainer;
    uint32_t (*next)[NEGATIVES];
} spy;

static float note_negatives(const sv_tile *tile, const sv_panel *panel)
{
    const sv_row_shape shape = spy.trainer->input.shape;
    const char *output = spy.trainer->tables[SV_OUTPUT_ROWS].rows;
    for (size_t n = 0; n < NEGATIVES; n++)
        (*spy.next)[n] =
            (uint32_t)((size_t)((const char *)panel->rows[panel->count - NEGATIVES + n] - output) /
                       shape.stride);
    spy.next++;
    return shape.rows->sampled_gradient(tile, panel);
}

/* One pass by the single schedule, at a steady rate. Returns its loss. */
static double library_pass(oracle *before, oracle *after, float rate)
{
    sv_corpus *corpus = corpus_of(SENTENCE, nullptr);
    sv_trainer *trainer = start(before, corpus, "schedule single ws 1");
    sv_row_kernels spying = *trainer->loss.shape.rows;
    spying.sampled_gradient = note_negatives;
    spy.trainer = trainer;
    spy.next = before->negatives;
    if (before->loss == SAMPLED)
        trainer->loss.shape.rows = &spying;
    sv_loss_total total = {};
    OK(sv_worker_train(trainer->workers[0],
                       (sv_task){.passages = {.length = WORDS, .count = 1}, .rate = rate}, &total,
                       &error));
    *after = *before;
    copy_rows(after, trainer->model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    return total.loss;
}

TEST(single_steps_follow_the_equations)
{
    for (unsigned number = 0; number < VARIANTS; number++) {
        oracle expected = variant(number);
        oracle actual;
        const double loss = library_pass(&expected, &actual, 0.0625F);
        NEAR(loss, pass(&expected, 0.0625), 1e-3);
        for (size_t at = 0; at < (size_t)ROWS * DIM; at++)
            NEAR(actual.rows[at / DIM][at % DIM], expected.rows[at / DIM][at % DIM], 1e-5);
    }
}

TEST(the_textbook_rule_is_the_gradient_by_finite_differences)
{
    const double rate = 0x1p-15;
    const double nudge = 1e-5;
    for (unsigned number = VARIANTS / 2; number < VARIANTS; number++) {
        oracle before = variant(number);
        oracle after;
        library_pass(&before, &after, (float)rate);
        double steepest = 0;
        for (size_t at = 0; at < (size_t)ROWS * DIM; at++) {
            double *value = &before.rows[at / DIM][at % DIM];
            const double gradient = (*value - after.rows[at / DIM][at % DIM]) / rate;
            *value += nudge;
            const double above = pass(&before, 0);
            *value -= 2 * nudge;
            const double below = pass(&before, 0);
            *value += nudge;
            NEAR(gradient, (above - below) / (2 * nudge), 0.01 + 0.003 * fabs(gradient));
            steepest = fmax(steepest, fabs(gradient));
        }
        assert_true(steepest > 0.2);
    }
}

/* Trains by many small steps, so that chance averages out, and leaves each row's change. */
static void drift(oracle *change, const sv_corpus *corpus, const char *schedule, int epochs)
{
    char options[96];
    (void)snprintf(options, sizeof options, "ws 3 lr 0.000008 schedule %s epoch %d", schedule,
                   epochs);
    sv_trainer *trainer = start(change, corpus, options);
    assert_int_equal(trainer->input.cache.count > 0,
                     change->subwords && strstr(schedule, "tiled") && epochs < 1000);
    const oracle before = *change;
    sv_model *model = nullptr;
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_finish(trainer, &model, &error));
    copy_rows(change, model);
    for (size_t row = 0; row < ROWS; row++)
        add(change->rows[row], -1, before.rows[row]);
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
}

static double relative_gap(const oracle *a, const oracle *b, size_t first_row, size_t end_row)
{
    double gap = 0;
    double size = 0;
    for (size_t at = first_row * DIM; at < end_row * DIM; at++) {
        gap += pow(a->rows[at / DIM][at % DIM] - b->rows[at / DIM][at % DIM], 2);
        size += pow(b->rows[at / DIM][at % DIM], 2);
    }
    return sqrt(gap / size);
}

/* Most steps are under a tenth of a unit here, so without dither the rows would hardly move. */
static void compare_precisions(unsigned number, const sv_corpus *corpus, int epochs)
{
    oracle floats = variant(number);
    oracle fixed = variant(number);
    drift(&floats, corpus, "tiled lr 0.0001 floatRows true", epochs);
    drift(&fixed, corpus, "tiled lr 0.0001", epochs);
    NEAR(relative_gap(&fixed, &floats, 0, OUTPUT), 0, 0.2);
    NEAR(relative_gap(&fixed, &floats, OUTPUT, ROWS), 0, 0.2);
}

/* With many copies of the sentence its words are cached, and with few they are not. */
static void compare_schedules(int copies)
{
    sv_buffer text = {};
    for (int i = 0; i < copies; i++)
        append(&text, "%s", SENTENCE);
    sv_corpus *corpus = corpus_of(text.bytes, nullptr);
    for (unsigned number = 0; number < VARIANTS; number++) {
        oracle tiled = variant(number);
        oracle single = variant(number);
        drift(&tiled, corpus, "tiled floatRows true", 24000 / copies);
        drift(&single, corpus, "single", 24000 / copies);
        NEAR(relative_gap(&tiled, &single, 0, OUTPUT), 0, 0.04);
        NEAR(relative_gap(&tiled, &single, OUTPUT, ROWS), 0, 0.04);
        if (!tiled.textbook && (tiled.loss == SAMPLED || tiled.loss == TREE))
            compare_precisions(number, corpus, 24000 / copies);
    }
    sv_corpus_destroy(corpus);
    free(text.bytes);
}

TEST(tiles_match_single_steps_in_expectation)
{
    compare_schedules(3);
}

TEST(cached_tiles_match_single_steps_in_expectation)
{
    compare_schedules(200);
}

RUN_TESTS(T(single_steps_follow_the_equations),
          T(the_textbook_rule_is_the_gradient_by_finite_differences),
          T(tiles_match_single_steps_in_expectation),
          T(cached_tiles_match_single_steps_in_expectation))
