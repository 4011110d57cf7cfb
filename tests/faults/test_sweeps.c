/* Fails the Nth call of each kind, for every N, through each thing that the library does. */
#include "digest.h"
#include "faults.h"
#include "options/options.h"
#include "ranks.h"
#include "text/word_table.h"

#include <archive.h>
#include <archive_entry.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* It releases all that it acquires. */
typedef sv_status (*scenario_fn)(uint64_t *digest);

/* What the scenarios work on. */
static sv_options options;
static sv_corpus *corpus;
static sv_model *model;
static const char *path;

static const char TARGET[] = "out/file";
static const char OLD[] = "the old contents";

enum {
    ALLOCATES = 1 << ALLOCATION,
    STARTS_THREADS = 1 << THREAD,
    READS = 1 << OPENING | 1 << READING,
    WRITES = 1 << OPENING | 1 << WRITING,
    CALLS_BACK = 1 << CALLBACK,
};

static void reset_target(void)
{
    (void)mkdir("out", 0700);
    (void)remove(TARGET);
    write_file(TARGET, S(OLD));
    assert_int_equal(setenv("TMPDIR", "out", 1), 0);
}

/* Takes in the target, and says whether it is as it was. */
static bool digest_target(uint64_t *digest)
{
    sv_buffer file = read_file(TARGET);
    const bool old = strcmp(file.bytes, OLD) == 0;
    if (!old)
        digest_bytes(digest, file.bytes, file.length);
    free(file.bytes);
    return old;
}

typedef struct outcome {
    sv_status status;
    uint64_t digest;
    bool struck;
    const char *flaw;
} outcome;

static outcome attempt(scenario_fn scenario, fault_kind kind, fault_manner manner, long nth)
{
    outcome outcome = {};
    const long held = resources_held();
    error = (sv_error){.size = sizeof error};
    arm_fault(kind, manner, nth);
    outcome.status = scenario(&outcome.digest);
    outcome.struck = disarm_fault();
    if (resources_held() != held)
        outcome.flaw = "a leak";
    if (count_files("out") != 1)
        outcome.flaw = "a stray file";
    if (error.status != outcome.status || (outcome.status == SV_OK) != !error.message[0])
        outcome.flaw = "a message that does not fit";
    if (!digest_target(&outcome.digest)) {
        outcome.flaw = outcome.status == SV_OK ? outcome.flaw : "the old file is lost";
        reset_target();
    }
    return outcome;
}

static bool fits(fault_kind kind, sv_status status)
{
    static const sv_status EXPECTED[] = {SV_ERROR_MEMORY, SV_ERROR_THREAD, SV_ERROR_IO,
                                         SV_ERROR_IO,     SV_ERROR_IO,     SV_ERROR_CALLBACK};
    return status == SV_OK || status == EXPECTED[kind] ||
           (kind == CALLBACK && status == SV_ERROR_CANCELLED);
}

/* Returns how many calls there were to fail. */
static long sweep_kind(scenario_fn scenario, fault_kind kind, fault_manner manner, uint64_t right)
{
    for (long nth = 1;; nth++) {
        outcome got = attempt(scenario, kind, manner, nth);
        if (!fits(kind, got.status) || (!got.struck && got.status != SV_OK))
            got.flaw = "the wrong status";
        if (got.status == SV_OK && got.digest != right)
            got.flaw = "a wrong result";
        if (got.flaw)
            fail_msg("call %ld of kind %d, in manner %d: %s; status %d, %s", nth, kind, manner,
                     got.flaw, got.status, error.message);
        if (!got.struck)
            return nth - 1;
    }
}

/* `kinds` are those that the scenario must meet, lest it quietly stop covering them. */
static void sweep(const char *name, scenario_fn scenario, int kinds)
{
    reset_target();
    const outcome right = attempt(scenario, ALLOCATION, ONCE, 0);
    OK(right.status);
    assert_null(right.flaw);

    stuttering = true;
    const outcome stuttered = attempt(scenario, ALLOCATION, ONCE, 0);
    stuttering = false;
    OK(stuttered.status);
    assert_int_equal(stuttered.digest, right.digest);

    long points = 0;
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        const long count = sweep_kind(scenario, kind, ONCE, right.digest);
        if (count > 0)
            sweep_kind(scenario, kind, FROM_THEN_ON, right.digest);
        else if (kinds >> kind & 1)
            fail_msg("%s met no call of kind %d", name, kind);
        points += count;
    }
    print_message("%5ld points: %s\n", points, name);
}

static void configure(const char *more)
{
    options = *options_of(SMALL "thread 1 %s", more);
}

static void prepare(const char *more)
{
    configure(more);
    sv_corpus_destroy(corpus);
    sv_model_destroy(model);
    corpus = corpus_of(SMALL_TEXT, &options);
    OK(sv_corpus_finish(corpus, nullptr, &error));
    model = train_on_corpus(corpus, &options);
    OK(digest_queries(model, 1, &(uint64_t){0}, &error)); /* What first use keeps is no leak. */
}

/* ---- Callbacks ---- */

static int64_t read_piece(void *user, void *buffer, size_t capacity)
{
    sv_word *rest = user;
    const size_t length = sv_min(sv_min(capacity, 1 + rest->length / 2), rest->length);
    memcpy(buffer, rest->bytes, length);
    *rest = (sv_word){rest->bytes + length, rest->length - length};
    return strikes(CALLBACK) ? -1 : (int64_t)length;
}

static int32_t next_sentence(void *left, const char **text, const size_t **offsets, size_t *count)
{
    static const size_t OFFSETS[] = {0, 3, 7, 13};
    *text = "NewYorkCafe\xCC\x81";
    *offsets = OFFSETS;
    *count = 3;
    return strikes(CALLBACK) ? -1 : (*(int *)left)-- > 0;
}

static int32_t on_progress(void *, const sv_progress *)
{
    return strikes(CALLBACK);
}

static int32_t on_score(void *digest, const sv_score *score)
{
    digest_bytes(digest, &score->answered, sizeof score->answered);
    digest_bytes(digest, &score->spearman, sizeof score->spearman);
    return strikes(CALLBACK);
}

static int32_t on_ngram(void *, const char *, size_t, uint32_t, const float *)
{
    return strikes(CALLBACK);
}

static int32_t on_exchange(void *user, const void *const *outgoing, const size_t *outgoing_sizes,
                           void *const *incoming, const size_t *incoming_sizes)
{
    const sv_cluster *real = user;
    return strikes(CALLBACK) ||
           real->exchange(real->user, outgoing, outgoing_sizes, incoming, incoming_sizes);
}

/* ---- Reading a corpus ---- */

static void write_packed(const char *name, int (*format)(struct archive *), const void *bytes,
                         size_t length)
{
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, "member");
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)length);
    assert_int_equal(format(archive), ARCHIVE_OK);
    assert_int_equal(archive_write_add_filter_gzip(archive), ARCHIVE_OK);
    assert_int_equal(archive_write_open_filename(archive, name), ARCHIVE_OK);
    assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(archive, bytes, length), length);
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    archive_entry_free(entry);
}

static sv_status fill_corpus(sv_corpus *filled)
{
    if (options.language != SV_LANGUAGE_NONE) {
        SV_TRY(sv_corpus_add_phrases(filled, "New York", (size_t[]){0, 8}, 1, &error));
        SV_TRY(sv_corpus_add_phrase_file(filled, "phrases", &error));
    }
    SV_TRY(sv_corpus_add_file(filled, path, &error));
    SV_TRY(sv_corpus_add_memory(filled, S(SMALL_TEXT), &error));
    SV_TRY(sv_corpus_add_stream(filled, read_piece, &(sv_word){S(SMALL_TEXT)}, &error));
    SV_TRY(sv_corpus_add_sentences(filled, next_sentence, &(int){2}, &error));
    return sv_corpus_finish(filled, sv_model_vocab(model), &error);
}

static sv_status digest_counts(const sv_vocab *vocab, uint64_t *digest)
{
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        uint64_t count = 0;
        SV_TRY(sv_vocab_count(vocab, id, &count, &error));
        digest_bytes(digest, &count, sizeof count);
    }
    return SV_OK;
}

static sv_status read_corpus(uint64_t *digest)
{
    sv_corpus *filled = nullptr;
    sv_vocab *vocab = nullptr;
    sv_status status = sv_corpus_create(&options, &filled, &error);
    if (status == SV_OK)
        status = fill_corpus(filled);
    if (status == SV_OK)
        status = sv_vocab_create(filled, &options, &vocab, &error);
    if (status == SV_OK)
        status = digest_counts(vocab, digest);
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(filled);
    return status;
}

TEST(reading_a_corpus)
{
    const int kinds = ALLOCATES | READS | CALLS_BACK;
    assert_int_equal(mkdir(path = "texts", 0700), 0);
    write_file("texts/utf16", "\xFF\xFEh\0i\0", 6);
    write_packed("texts/a.gz", archive_write_set_format_raw, S(SMALL_TEXT));
    write_packed("texts/c.zip.gz", archive_write_set_format_zip, S(SMALL_TEXT));
    write_packed("texts/b.tgz", archive_write_set_format_ustar, S(SMALL_TEXT));
    configure("lowercase true splitPunctuation true phrases 2 phraseThreshold 0 corpusMemory 0");
    sweep("a folder, with phrases and a spill", read_corpus, kinds | WRITES);

    assert_int_equal(mkdir(path = "records", 0700), 0);
    write_file("records/json", S("[[\"a\", \"b\"], [7]]"));
    write_file("records/csv", S("id,text\n1,\"a\nb\"\n"));
    write_file("records/wiki", S("<doc id=\"1\" title=\"t\">\na\n</doc>\n"));
    write_file("records/conllu", S("1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n"));
    write_file("phrases", S("a b 7\nhoà bình\n"));
    configure("language vi");
    sweep("each format of records, and listed phrases", read_corpus, kinds);

    path = "texts/a.gz";
    without_nameless_files = true;
    configure("encoding latin1 corpusMemory 0");
    sweep("an encoding, and a spill to a named file", read_corpus, kinds | WRITES);
    without_nameless_files = false;

    prepare("phrases 1 phraseThreshold 0");
    sweep("a parent's phrases", read_corpus, kinds);

    sv_buffer text = {};
    while (text.length < 1100000) /* A long word is the quickest padding to read. */
        append(&text, "%s%0900d\n", SMALL_TEXT, 0);
    write_file(path = "long", text.bytes, text.length);
    free(text.bytes);
    configure("thread 3");
    sweep("a long text on threads", read_corpus, kinds | STARTS_THREADS);
}

/* ---- Training ---- */

static sv_status run_and_destroy(sv_status status, sv_trainer *trainer, uint64_t *digest)
{
    sv_model *snapshot = nullptr;
    if (status == SV_OK)
        status = sv_trainer_run_epoch(trainer, on_progress, nullptr, &error);
    if (status == SV_OK)
        status = sv_trainer_snapshot(trainer, &snapshot, &error);
    if (status == SV_OK)
        status = digest_run(trainer, on_progress, digest, &error);
    if (options.threads > 1 && !options.deterministic)
        *digest = 0;
    sv_model_destroy(snapshot);
    sv_trainer_destroy(trainer);
    return status;
}

static sv_status train(uint64_t *digest)
{
    sv_trainer *trainer = nullptr;
    const sv_status status = sv_trainer_create(corpus, nullptr, &options, &trainer, &error);
    return run_and_destroy(status, trainer, digest);
}

static sv_status train_given_words(uint64_t *digest)
{
    sv_options *made = nullptr;
    sv_vocab *vocab = nullptr;
    sv_trainer *trainer = nullptr;
    sv_status status = sv_options_create(&made, &error);
    if (status == SV_OK)
        status = sv_vocab_create_from_words("theiscat", (size_t[]){0, 3, 5, 8}, nullptr, 3, made,
                                            &vocab, &error);
    if (status == SV_OK)
        status = sv_trainer_create(corpus, vocab, &options, &trainer, &error);
    sv_vocab_destroy(vocab);
    sv_options_destroy(made);
    return run_and_destroy(status, trainer, digest);
}

static sv_status train_on_from(uint64_t *digest)
{
    sv_trainer *trainer = nullptr;
    const sv_status status = sv_trainer_create_from(corpus, model, &options, &trainer, &error);
    return run_and_destroy(status, trainer, digest);
}

TEST(training)
{
    static const char *const VARIANTS[] = {"model skipgram", "model cbow maxn 0", "loss hs",
                                           "loss ova",       "loss softmax",      "exact true",
                                           "phrases 1"};
    for (size_t i = 0; i < SV_COUNT_OF(VARIANTS); i++) {
        prepare(VARIANTS[i]);
        sweep(VARIANTS[i], train, ALLOCATES | CALLS_BACK);
    }
    prepare("corpusMemory 0 reach line");
    sweep("spilled baskets", train, ALLOCATES | 1 << READING | WRITES);
    prepare("corpusMemory 0");
    sweep("a spilled corpus", train, ALLOCATES | 1 << READING);
    sweep("given words", train_given_words, ALLOCATES);

    sv_buffer text = {};
    for (int i = 0; i < 500; i++)
        append(&text, "%s", SMALL_TEXT);
    sv_corpus_destroy(corpus);
    corpus = corpus_of(text.bytes, &options);
    free(text.bytes);
    configure("thread 2 epoch 4 t 0.00001");
    sweep("two threads", train, STARTS_THREADS | 1 << READING);
    configure("thread 2 epoch 4 t 0.00001 deterministic true");
    sweep("deterministic", train, STARTS_THREADS | 1 << READING);
}

/* Composing this many words takes several threads, and more than one block of memory. */
TEST(a_failed_finish_can_be_tried_again)
{
    sv_buffer text = {};
    for (int i = 0; i < 60000; i++)
        append(&text, "w%d common%d ", i % 6000, i % 20);
    sv_corpus *large = corpus_of(text.bytes, nullptr);
    free(text.bytes);
    sv_trainer *trainer = nullptr;
    sv_model *expected = nullptr;
    sv_model *finished = nullptr;
    OK(sv_trainer_create(large, nullptr, options_of("dim 200 bucket 999 epoch 2 t 0.001 thread 2"),
                         &trainer, &error));
    OK(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_snapshot(trainer, &expected, &error));
    arm_fault(THREAD, ONCE, 1);
    FAILS(SV_ERROR_THREAD, "thread", sv_trainer_finish(trainer, &finished, &error));
    for (long nth = 1; disarm_fault() && !finished; nth++) {
        arm_fault(ALLOCATION, ONCE, nth);
        assert_true(fits(ALLOCATION, sv_trainer_finish(trainer, &finished, &error)));
    }
    for (sv_matrix matrix = SV_MATRIX_WORDS; matrix <= SV_MATRIX_OUTPUT; matrix++)
        assert_true(same_matrix(finished, expected, matrix));
    sv_model_destroy(finished);
    sv_model_destroy(expected);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(large);
}

TEST(continued_training)
{
    static const char *const VARIANTS[] = {"freeze false", "freeze true", "loss hs"};
    for (size_t i = 0; i < SV_COUNT_OF(VARIANTS); i++) {
        prepare(i == 2 ? VARIANTS[i] : "");
        sv_corpus_destroy(corpus);
        corpus = corpus_of("the new cat has kittens\nthe dog has puppies\n", &options);
        configure(VARIANTS[i]);
        sweep(VARIANTS[i], train_on_from, ALLOCATES | CALLS_BACK);
    }
}

static sv_status train_share(sv_corpus *share, const sv_cluster *cluster, sv_trainer **trainer,
                             uint64_t *digest, sv_error *its_error)
{
    SV_TRY(sv_corpus_share(share, cluster, its_error));
    SV_TRY(sv_corpus_add_file(share, "shared", its_error));
    SV_TRY(sv_corpus_finish(share, nullptr, its_error));
    SV_TRY(sv_trainer_create(share, nullptr, &options, trainer, its_error));
    SV_TRY(sv_trainer_save(*trainer, "ranks.sv", its_error));
    SV_TRY(sv_trainer_restore(*trainer, "ranks.sv", its_error));
    return digest_run(*trainer, on_progress, digest, its_error);
}

static sv_status be_rank(const sv_cluster *given, void *digests, sv_error *its_error)
{
    sv_cluster real = *given;
    const sv_cluster faulty = {sizeof faulty, real.rank, real.ranks, on_exchange, &real};
    sv_corpus *share = nullptr;
    sv_trainer *trainer = nullptr;
    sv_status status = sv_corpus_create(&options, &share, its_error);
    if (status == SV_OK)
        status = train_share(share, &faulty, &trainer, (uint64_t *)digests + real.rank, its_error);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(share);
    return status;
}

static sv_status train_in_cluster(uint64_t *digest)
{
    sv_error outcomes[2];
    uint64_t digests[2] = {};
    sheltered = true;
    run_ranks(2, be_rank, digests, outcomes);
    sheltered = false;
    /* The rank that met the fault knows the cause, and the other sees only a failed exchange. */
    const bool bystander = outcomes[0].status == SV_OK || outcomes[0].status == SV_ERROR_CALLBACK;
    error = outcomes[bystander && outcomes[1].status != SV_OK];
    digest_bytes(digest, digests, sizeof digests);
    return error.status;
}

TEST(training_in_a_cluster)
{
    write_file("shared", S(SMALL_TEXT));
    configure("phrases 1 phraseThreshold 0 deterministic true");
    sweep("two ranks", train_in_cluster, ALLOCATES | READS | WRITES | CALLS_BACK);
}

static sv_trainer *paused;

static sv_status save_checkpoint(uint64_t *digest)
{
    *digest = 0;
    return sv_trainer_save(paused, TARGET, &error);
}

static sv_status restore_checkpoint(uint64_t *digest)
{
    sv_trainer *trainer = nullptr;
    sv_status status = sv_trainer_create(corpus, nullptr, &options, &trainer, &error);
    if (status == SV_OK)
        status = sv_trainer_restore(trainer, "checkpoint", &error);
    return run_and_destroy(status, trainer, digest);
}

TEST(checkpoints)
{
    prepare("");
    OK(sv_trainer_create(corpus, nullptr, &options, &paused, &error));
    OK(sv_trainer_run_epoch(paused, nullptr, nullptr, &error));
    OK(sv_trainer_save(paused, "checkpoint", &error));
    sweep("saving a checkpoint", save_checkpoint, ALLOCATES | WRITES);
    sweep("restoring it", restore_checkpoint, ALLOCATES | READS);
    sv_trainer_destroy(paused);
}

/* ---- Files, queries and shrinking ---- */

static sv_status save(uint64_t *digest)
{
    *digest = 0;
    SV_TRY(sv_options_check_save(&options, TARGET, &error));
    return sv_model_save(model, TARGET, &options, &error);
}

/* The second file is compressed, by way of a link to the first. */
static sv_status save_together(uint64_t *digest)
{
    *digest = 0;
    sv_transaction *transaction = nullptr;
    sv_status status = sv_path_check_apart(TARGET, "saved", &error);
    if (status == SV_OK)
        status = sv_transaction_create(&transaction, &error);
    if (status == SV_OK)
        status = sv_transaction_add_bytes(transaction, "/dev/null", S("bytes"), &error);
    if (status == SV_OK)
        status = sv_transaction_add_model(transaction, "link.gz", model, &options, &error);
    if (status == SV_OK)
        status = sv_transaction_commit(transaction, &error);
    sv_transaction_destroy(transaction);
    return status;
}

static sv_status convert(uint64_t *digest)
{
    sv_model *opened = nullptr;
    sv_status status = sv_model_open(path, &options, &opened, &error);
    if (status == SV_OK)
        status = digest_model(opened, digest, &error);
    if (status == SV_OK)
        status = sv_model_save(opened, TARGET, &options, &error);
    sv_model_destroy(opened);
    return status;
}

static sv_buffer contents;

static sv_status open_bytes(uint64_t *digest)
{
    sv_model *opened[2] = {nullptr, nullptr};
    sv_word rest = {contents.bytes, contents.length};
    sv_status status = sv_model_open_memory(rest.bytes, rest.length, &options, &opened[0], &error);
    if (status == SV_OK)
        status = sv_model_open_stream(read_piece, &rest, &options, &opened[1], &error);
    for (size_t i = 0; i < 2; i++) {
        if (status == SV_OK)
            status = digest_model(opened[i], digest, &error);
        sv_model_destroy(opened[i]);
    }
    return status;
}

TEST(saving_and_opening)
{
    static const char *const FORMATS[] = {"format sv",  "format sv queryOnly true",
                                          "format bin", "format vec",
                                          "format w2v", "format glove"};
    prepare("phrases 1 phraseThreshold 0");
    for (size_t i = 0; i < SV_COUNT_OF(FORMATS); i++) {
        options = *options_of("thread 1 lossy true %s", FORMATS[i]);
        sweep(FORMATS[i], save, ALLOCATES | WRITES);
        OK(sv_model_save(model, path = "saved", &options, &error));
        configure("format sv");
        sweep("  read and converted", convert, ALLOCATES | READS | WRITES);
        configure("format sv map true firstWords 5");
        sweep("  mapped and converted", convert, ALLOCATES | READS | WRITES);

        contents = read_file(path);
        sweep("  from memory and a stream", open_bytes, ALLOCATES | CALLS_BACK);
        write_packed(path, archive_write_set_format_raw, contents.bytes, contents.length);
        free(contents.bytes);
        configure("format sv");
        sweep("  compressed", convert, ALLOCATES | READS);
    }
    assert_int_equal(symlink(TARGET, "link.gz"), 0);
    sweep("together, and compressed", save_together, ALLOCATES | WRITES);
    OK(sv_model_save(model, path, options_of("format bin lossy true"), &error));
    configure("format sv encoding latin1");
    sweep("a .bin in another encoding", convert, ALLOCATES | READS | WRITES);
    without_nameless_files = true;
    sweep("by way of a named draft", save, ALLOCATES | WRITES);
    without_nameless_files = false;
}

static int save_until_killed(const void *nth)
{
    arm_fault(WRITING, BY_KILLING, *(const long *)nth);
    return sv_model_save(model, TARGET, &options, nullptr);
}

TEST(a_killed_save_leaves_the_old_file_or_the_new)
{
    prepare("bucket 40000 format bin");
    reset_target();
    const uint64_t right = attempt(save, WRITING, ONCE, 0).digest;
    long nth = 1;
    for (int ending; (ending = in_child(save_until_killed, &nth)) != SV_OK; nth++) {
        uint64_t digest = 0;
        assert_int_equal(ending, -SIGKILL);
        assert_true(digest_target(&digest) || digest == right);
        reset_target();
    }
    assert_true(nth > 8);
    /* Only between being given a name and taking the target's is a draft ever visible. */
    assert_in_range(count_files("out"), 1, 2);
    assert_int_equal(rename("out", "killed"), 0);
}

static uint64_t right_answers;

static sv_status ask(const sv_model *opened, uint64_t *digest, sv_error *its_error)
{
    SV_TRY(digest_queries(opened, 1, digest, its_error));
    SV_TRY(sv_model_visit_ngrams(opened, S("cat"), on_ngram, nullptr, its_error));
    SV_TRY(sv_model_evaluate(opened, "pairs", &options, on_score, digest, its_error));
    return sv_model_evaluate(opened, "analogies", &options, on_score, digest, its_error);
}

/* The model is fresh, so that what it makes on first use fails too. That must not harm it. */
static sv_status query(uint64_t *digest)
{
    sv_model *opened = nullptr;
    sheltered = true;
    OK(sv_model_open(path, &options, &opened, &error));
    sheltered = false;
    const sv_status status = ask(opened, digest, &error);
    if (status == SV_OK) {
        right_answers = *digest;
    } else {
        uint64_t again = 0;
        disarm_fault();
        assert_int_equal(ask(opened, &again, nullptr), SV_OK);
        assert_int_equal(again, right_answers);
    }
    sv_model_destroy(opened);
    return status;
}

TEST(queries)
{
    static const char *const CASES[][2] = {
        {"lowercase true splitPunctuation true phrases 1 phraseThreshold 0", "phrases.sv"},
        {"loss hs map true", "tree.bin"},
        {"loss softmax", "softmax.sv"},
        {"maxn 0", "bare.vec"}};
    write_file("pairs", S("cat dog 5\nbig small 2\nCats old 1\n"));
    write_file("analogies", S(": one\ncat dog big small\n: two\nthe a is sat\n"));
    for (size_t i = 0; i < SV_COUNT_OF(CASES); i++) {
        prepare(CASES[i][0]);
        OK(sv_model_save(model, path = CASES[i][1], &options, &error));
        sweep(path, query, ALLOCATES | READS | CALLS_BACK);
    }
}

static sv_status shrink(uint64_t *digest)
{
    sv_model *shrunk = nullptr;
    sv_shrink_info info = {.size = sizeof info};
    sv_status status =
        sv_model_shrink(model, &options, on_progress, nullptr, &shrunk, &info, &error);
    if (status == SV_OK)
        status = digest_model(shrunk, digest, &error);
    digest_bytes(digest, &info, sizeof info);
    sv_model_destroy(shrunk);
    return status;
}

TEST(shrinking)
{
    static const char *const VARIANTS[] = {"storage half", "storage int8 keepWords 9 keepNgrams 20",
                                           "storage pq", "pca 4", "size 3kB"};
    prepare("phrases 1 phraseThreshold 0");
    for (size_t i = 0; i < SV_COUNT_OF(VARIANTS); i++) {
        configure(VARIANTS[i]);
        sweep(VARIANTS[i], shrink, ALLOCATES);
    }
}

static sv_status refine(uint64_t *digest)
{
    sv_model *refined = nullptr;
    sv_status status = sv_model_refine(model, &options, &refined, &error);
    if (status == SV_OK)
        status = digest_queries(refined, 1, digest, &error);
    if (status == SV_OK)
        status = sv_model_save(refined, TARGET, &options, &error);
    sv_model_destroy(refined);
    return status;
}

/* Refining needs more words than the other scenarios have. */
TEST(refining)
{
    sv_buffer text = {};
    append(&text, "%s", SMALL_TEXT);
    for (int i = 0; i < 30; i++)
        append(&text, "%c%c ", 'a' + i % 6, 'k' + i / 6);
    configure("refine none sentence sif");
    sv_corpus_destroy(corpus);
    sv_model_destroy(model);
    corpus = corpus_of(text.bytes, &options);
    model = train_on_corpus(corpus, &options);
    free(text.bytes);
    configure("format bin");
    sweep("a plain model", refine, ALLOCATES);
    sweep("after training", train, ALLOCATES);

    sv_model_destroy(model);
    model = train_on_corpus(corpus, &options);
    assert_int_equal(sv_model_options(model)->refine, SV_REFINE_FULL);
    sweep("after training on", train_on_from, ALLOCATES);
    configure("format sv");
    sweep("a refined model", refine, ALLOCATES);
}

/* Only a model of many words is shared out among threads. */
static sv_status serve_on_threads(uint64_t *digest)
{
    sv_model *opened = nullptr;
    sv_model *shrunk = nullptr;
    sv_status status = sv_model_open(path, &options, &opened, &error);
    if (status == SV_OK)
        status = digest_queries(opened, 2, digest, &error);
    if (status == SV_OK)
        status = sv_model_shrink(opened, &options, on_progress, nullptr, &shrunk, nullptr, &error);
    if (status == SV_OK)
        status = sv_model_save(shrunk, TARGET, &options, &error);
    sv_model_destroy(shrunk);
    sv_model_destroy(opened);
    return status;
}

TEST(serving_on_threads)
{
    sv_buffer text = {};
    append(&text, "cat 1 2\ndog 2 1\nold 1 1\n");
    for (int i = 0; i < 4200; i++)
        append(&text, "%d %d %d\n", i, i % 7, i % 11);
    write_file(path = "many.glove", text.bytes, text.length);
    free(text.bytes);
    configure("thread 2 format vec");
    sweep("many words", serve_on_threads, ALLOCATES | STARTS_THREADS | READS | WRITES);
}

/* ---- Documents ---- */

static int32_t on_pairs(void *digest, const sv_pair *pairs, size_t count)
{
    digest_bytes(digest, pairs, count * sizeof *pairs);
    return strikes(CALLBACK);
}

static sv_status search_documents(sv_model *documents, uint64_t *digest)
{
    const sv_search search = {.size = sizeof search, .k = 2, .approximate = true};
    const sv_pairing pairing = {.size = sizeof pairing, .above = 0.5F};
    sv_match matches[2];
    SV_TRY(sv_model_build_index(documents, &options, on_progress, nullptr, &error));
    SV_TRY(sv_model_search_texts(documents, model, "the dog", (size_t[]){0, 7}, 1, &search, matches,
                                 2, &error));
    digest_bytes(digest, matches, sizeof matches);
    SV_TRY(sv_model_find_pairs(documents, &pairing, on_pairs, on_progress, digest, &error));
    return sv_model_save(documents, TARGET, &options, &error);
}

static sv_status embed(uint64_t *digest)
{
    const size_t offsets[] = {0, 3, 6};
    const sv_documents given = {
        sizeof given, path ? 1 : 2, path ? &path : nullptr, "catcat", offsets, "onetwo", offsets};
    sv_model *documents = nullptr;
    sv_status status =
        sv_model_embed(model, &given, &options, on_progress, nullptr, &documents, &error);
    if (status == SV_OK)
        status = search_documents(documents, digest);
    sv_model_destroy(documents);
    return status;
}

TEST(documents)
{
    prepare("spelling strict");
    configure("format sv keyField id");
    write_file(path = "documents.csv", S("id,text\na,the cat\nb,the cat\nc,old\n"));
    sweep("from a file", embed, ALLOCATES | READS | WRITES | CALLS_BACK);
    path = nullptr;
    sweep("from memory", embed, ALLOCATES | WRITES | CALLS_BACK);
}

/* ---- Classifiers ---- */

static const char LABELLED[] = "__label__a __label__c the cat\n__label__b a Dog, old\nnone\n";

static int32_t on_verdicts(void *digest, const sv_verdicts *verdicts)
{
    digest_bytes(digest, verdicts->matches,
                 verdicts->match_offsets[verdicts->count] * sizeof(sv_match));
    return strikes(CALLBACK);
}

static sv_status ask_classifier(const sv_model *classifier, uint64_t *digest)
{
    const sv_labelling labelling = {.size = sizeof labelling, .k = 2, .threads = 1};
    sv_match matches[2];
    sv_label_tally tallies[3];
    SV_TRY(sv_model_classify(classifier, "the dog", (size_t[]){0, 7}, 1, &labelling, matches, 2,
                             &error));
    digest_bytes(digest, matches, sizeof matches);
    SV_TRY(sv_model_classify_stream(classifier, read_piece, &(sv_word){S(LABELLED)}, nullptr,
                                    &labelling, on_verdicts, digest, &error));
    SV_TRY(sv_model_test(classifier, "labelled.jsonl", nullptr, &labelling, &(uint64_t){}, tallies,
                         3, &error));
    digest_bytes(digest, tallies, sizeof tallies);
    return SV_OK;
}

typedef struct lesson {
    sv_corpus *corpus;
    sv_trainer *trainer;
    sv_model *whole;
    sv_model *small;
} lesson;

static sv_status teach(lesson *self, uint64_t *digest)
{
    SV_TRY(sv_corpus_create(&options, &self->corpus, &error));
    SV_TRY(sv_corpus_add_memory(self->corpus, S(LABELLED), &error));
    SV_TRY(sv_corpus_add_file(self->corpus, "labelled.jsonl", &error));
    SV_TRY(sv_trainer_create(self->corpus, nullptr, &options, &self->trainer, &error));
    SV_TRY(sv_trainer_run(self->trainer, on_progress, nullptr, &error));
    SV_TRY(sv_trainer_snapshot(self->trainer, &self->whole, &error));
    SV_TRY(sv_model_quantize(self->whole, self->corpus, &options, nullptr, nullptr, &self->small,
                             &error));
    SV_TRY(ask_classifier(self->small, digest));
    return sv_model_save(self->small, TARGET, &options, &error);
}

static sv_status use_classifier(uint64_t *digest)
{
    lesson lesson = {};
    const sv_status status = teach(&lesson, digest);
    sv_model_destroy(lesson.small);
    sv_model_destroy(lesson.whole);
    sv_trainer_destroy(lesson.trainer);
    sv_corpus_destroy(lesson.corpus);
    return status;
}

/* With every option that it could vary set, it makes one trial however fast that is. */
static sv_status autotune(uint64_t *digest)
{
    sv_model *tuned = nullptr;
    double score = 0;
    const sv_status status = sv_corpus_autotune(corpus, nullptr, "labelled.jsonl", &options,
                                                nullptr, nullptr, &tuned, &score, &error);
    digest_bytes(digest, &score, sizeof score);
    sv_model_destroy(tuned);
    return status;
}

TEST(classifiers)
{
    static const char *const VARIANTS[] = {"loss softmax qout true", "loss hs",
                                           "loss ova lowercase true lossy true"};
    write_file("labelled.jsonl", S("{\"label\":[\"a\"],\"text\":\"cat\"}\n"));
    for (size_t i = 0; i < SV_COUNT_OF(VARIANTS); i++) {
        options = *options_of(
            SMALL "thread 1 model supervised wordNgrams 2 cutoff 20 format ftz %s", VARIANTS[i]);
        sweep(VARIANTS[i], use_classifier, ALLOCATES | READS | WRITES | CALLS_BACK);
    }
    configure("model supervised wordNgrams 2 maxn 0 lr 1 epoch 2 dsub 2 autotune-modelsize 20kB");
    sv_corpus_destroy(corpus);
    corpus = corpus_of(LABELLED, &options);
    sweep("autotuning", autotune, ALLOCATES | READS);
}

RUN_TESTS(T(classifiers), T(documents), T(reading_a_corpus), T(training),
          T(a_failed_finish_can_be_tried_again), T(continued_training), T(training_in_a_cluster),
          T(checkpoints), T(saving_and_opening), T(a_killed_save_leaves_the_old_file_or_the_new),
          T(queries), T(shrinking), T(refining), T(serving_on_threads))
