#include "support.h"

#include <dirent.h>
#include <ftw.h>
#include <unistd.h>

sv_error error = {.size = sizeof error};

static char scratch_folder[] = "/tmp/subvec-test-XXXXXX";
static sv_options *latest_options;

void check_status(sv_status actual, sv_status expected, const char *message_part, const char *file,
                  int line)
{
    if (actual == expected && (actual == SV_OK || strstr(error.message, message_part)))
        return;
    print_error("expected status %d with '%s', got %d: %s\n", expected, message_part, actual,
                actual == SV_OK ? "" : error.message);
    _fail(file, line);
}

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not within %g of %.9g\n", what, actual, tolerance, expected);
    _fail(file, line);
}

int enter_scratch_folder(void **)
{
    return !mkdtemp(scratch_folder) || chdir(scratch_folder) != 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

int remove_scratch_folder(void **)
{
    sv_options_destroy(latest_options);
    return nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void *allocate(size_t count, size_t size)
{
    void *memory = sv_allocate(count, size);
    if (!memory)
        abort();
    return memory;
}

void append(sv_buffer *text, const char *format, ...)
{
    enum {
        LONGEST = 1024
    };
    assert_true(sv_buffer_reserve(text, LONGEST));
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text->bytes + text->length, LONGEST, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, LONGEST - 1);
    text->length += (size_t)length;
}

void write_file(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "wb");
    require(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

sv_buffer read_file(const char *path)
{
    enum {
        STEP = 1 << 16
    };
    FILE *file = fopen(path, "rb");
    require(file);
    sv_buffer contents = {};
    do {
        require(sv_buffer_reserve(&contents, STEP));
        contents.length += fread(contents.bytes + contents.length, 1, STEP, file);
    } while (!feof(file) && !ferror(file));
    contents.bytes[contents.length] = '\0';
    assert_int_equal(fclose(file), 0);
    return contents;
}

size_t count_files(const char *folder)
{
    DIR *listing = opendir(folder);
    require(listing);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

const sv_options *options_of(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    sv_options_destroy(latest_options);
    OK(sv_options_create(&latest_options, &error));
    char *rest = nullptr;
    for (char *name = strtok_r(text, " ", &rest); name; name = strtok_r(nullptr, " ", &rest))
        OK(sv_options_set(latest_options, name, strtok_r(nullptr, " ", &rest), &error));
    return latest_options;
}

sv_corpus *corpus_of(const char *text, const sv_options *options)
{
    sv_corpus *corpus = nullptr;
    OK(sv_corpus_create(options, &corpus, &error));
    OK(sv_corpus_add_memory(corpus, S(text), &error));
    return corpus;
}

sv_model *train_on_corpus(const sv_corpus *corpus, const sv_options *options)
{
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_finish(trainer, &model, &error));
    sv_trainer_destroy(trainer);
    return model;
}

sv_model *train_on(const char *text, const sv_options *options)
{
    sv_corpus *corpus = corpus_of(text, options);
    sv_model *model = train_on_corpus(corpus, options);
    sv_corpus_destroy(corpus);
    return model;
}

sv_model *model_from(const char *text)
{
    sv_model *model = nullptr;
    OK(sv_model_open_memory(S(text), nullptr, &model, &error));
    return model;
}

sv_model *reopen(const sv_model *model, const char *path, const sv_options *options)
{
    sv_model *opened = nullptr;
    OK(sv_model_save(model, path, options, &error));
    OK(sv_model_open(path, options, &opened, &error));
    return opened;
}

list list_of(const char *strings)
{
    list list = {.count = 1};
    for (size_t length = 0; *strings; strings++) {
        if (*strings == '|')
            list.count++;
        else
            list.text[length++] = *strings;
        list.offsets[list.count] = length;
    }
    return list;
}

uint32_t id_of(const sv_vocab *vocab, const char *word)
{
    uint32_t id = 0;
    OK(sv_vocab_find(vocab, S(word), &id, &error));
    return id;
}

uint64_t count_of(const sv_vocab *vocab, const char *word)
{
    const uint32_t id = id_of(vocab, word);
    uint64_t count = 0;
    if (id != SV_NO_WORD)
        OK(sv_vocab_count(vocab, id, &count, &error));
    return count;
}

static size_t floats_in(const sv_model *model)
{
    return (size_t)sv_vocab_size(sv_model_vocab(model)) * sv_model_dim(model);
}

float *matrix_of(const sv_model *model, sv_matrix matrix)
{
    float *rows = allocate(floats_in(model), sizeof *rows);
    OK(sv_model_rows(model, matrix, 0, sv_vocab_size(sv_model_vocab(model)), rows, floats_in(model),
                     &error));
    return rows;
}

void vector_of(const sv_model *model, const char *word, float *vector)
{
    OK(sv_model_word_vector(model, S(word), vector, sv_model_dim(model), nullptr, &error));
}

bool same_matrix(const sv_model *a, const sv_model *b, sv_matrix matrix)
{
    void *left = matrix_of(a, matrix);
    void *right = matrix_of(b, matrix);
    const bool same =
        floats_in(a) == floats_in(b) && memcmp(left, right, floats_in(a) * sizeof(float)) == 0;
    free(left);
    free(right);
    return same;
}

double cosine(const float *a, const float *b, size_t dim)
{
    double ab = 0;
    double aa = 0;
    double bb = 0;
    for (size_t d = 0; d < dim; d++) {
        ab += (double)a[d] * b[d];
        aa += (double)a[d] * a[d];
        bb += (double)b[d] * b[d];
    }
    return ab / sqrt(aa * bb);
}
