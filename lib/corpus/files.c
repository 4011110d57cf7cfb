/* Reading raw text from wherever it is: folders, archives, other encodings, and a rank's part. */
#include "base/error.h"
#include "corpus/corpus.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/packing.h"
#include "io/unpack.h"
#include "text/records/contents.h"

#include <sys/stat.h>
#include <unistd.h>

static sv_status add_contents(void *context, sv_source *bytes, const char *name, sv_error *error)
{
    sv_corpus *corpus = context;
    sv_contents contents = {};
    sv_records *records = &contents.records;
    sv_status status = sv_contents_open(&contents, bytes, name, &corpus->options,
                                        sv_tags_for_training(&corpus->options), error);
    if (status == SV_OK)
        status = records->format ? sv_corpus_add_records(corpus, records, name, false, error)
                                 : sv_corpus_add_utf8(corpus, &records->input.source, name, error);
    sv_contents_close(&contents);
    return status;
}

static sv_status add_source(sv_corpus *corpus, sv_source *source, const char *name, sv_error *error)
{
    SV_TRY(sv_corpus_check_open(corpus, error));
    const sv_status status = sv_unpack(source, name, add_contents, corpus, error);
    corpus->broken = status != SV_OK;
    return status;
}

/* Adds a whole file. In a shared corpus the ranks take files in turn, and skip the others. */
static sv_status add_if_ours(void *corpus, const char *path, sv_error *error)
{
    if (!sv_corpus_take_turn(corpus))
        return SV_OK;
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    const sv_status status = add_source(corpus, &file.source, path, error);
    sv_file_source_close(&file);
    return status;
}

/*
 * The ranks share a plain file by cutting it into stripes, which are ranges of bytes. This finds
 * where one starts: at the next line end if there is one nearby, and otherwise at the next space.
 */
static sv_status find_stripe(const sv_file_source *file, uint64_t size, uint64_t stripe,
                             uint64_t stripes, uint64_t *start, sv_error *error)
{
    char window[16 << 10];
    *start = stripe == stripes ? size : size / stripes * stripe;
    if (*start == 0)
        return SV_OK;
    while (*start < size) {
        const size_t length = sv_min(sizeof window, size - *start);
        if (!sv_file_read_at(file->file, window, length, *start))
            return sv_fail_system(error, "read", file->path);
        const char *cut = memchr(window, '\n', length);
        cut = cut ? cut : memchr(window, ' ', length);
        *start += cut ? (size_t)(cut - window) : length;
        if (cut)
            break;
    }
    return SV_OK;
}

static sv_status add_stripe(sv_corpus *corpus, sv_file_source *file, uint64_t size, uint64_t stripe,
                            uint64_t stripes, sv_error *error)
{
    uint64_t start = 0;
    uint64_t end = 0;
    SV_TRY(find_stripe(file, size, stripe, stripes, &start, error));
    SV_TRY(find_stripe(file, size, stripe + 1, stripes, &end, error));
    if (lseek(file->file, (off_t)start, SEEK_SET) < 0)
        return sv_fail_system(error, "read", file->path);
    file->left = end - sv_min(start, end);
    const sv_status status = sv_corpus_add_utf8(corpus, &file->source, file->path, error);
    if (status != SV_OK)
        sv_error_locate(error, "%s, from byte %llu", file->path, (unsigned long long)start);
    return status;
}

/* Each rank gets many stripes, so that in a sorted file none has a topic to itself. */
static uint64_t count_stripes(const sv_cluster *cluster, uint64_t size)
{
    enum {
        MOST_EACH = 32,
        SHORTEST = 4096
    };
    return cluster->ranks * sv_max(1, sv_min(MOST_EACH, size / cluster->ranks / SHORTEST));
}

/*
 * Adds this rank's part of a regular file. Only plain UTF-8 text can be read from the middle, so a
 * compressed or encoded file goes whole to one rank. Where a record starts may depend on all that
 * comes before it, so every rank cuts a file of records into blocks, and parses its share of them.
 */
static sv_status add_part(sv_corpus *corpus, sv_file_source *file, sv_contents *contents,
                          uint64_t size, sv_error *error)
{
    const sv_cluster *cluster = &corpus->comm.cluster;
    const uint64_t stripes = count_stripes(cluster, size);
    char head[SV_PACKING_HEAD_BYTES];
    const size_t length = sv_min(sizeof head, size);
    if (!sv_file_read_at(file->file, head, length, 0))
        return sv_fail_system(error, "read", file->path);
    if (sv_packing_of(head, length) != SV_PACKING_NONE)
        return add_if_ours(corpus, file->path, error);

    sv_status status = sv_contents_open(contents, &file->source, file->path, &corpus->options,
                                        sv_tags_for_training(&corpus->options), error);
    if (status == SV_OK && contents->records.format) {
        contents->records.cutter.block_bytes = sv_min(SV_BLOCK_BYTES, 1 + size / stripes);
        status = sv_corpus_add_records(corpus, &contents->records, file->path, true, error);
    }
    if (status != SV_OK && status != SV_ERROR_IO)
        sv_error_locate(error, "%s", file->path);
    if (status != SV_OK || contents->records.format)
        return status;

    if (contents->decoder.declared)
        return add_if_ours(corpus, file->path, error);
    for (uint64_t stripe = cluster->rank; stripe < stripes; stripe += cluster->ranks)
        SV_TRY(add_stripe(corpus, file, size, stripe, stripes, error));
    return SV_OK;
}

sv_status sv_corpus_add_file(sv_corpus *corpus, const char *path, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(path, error);
    SV_TRY(sv_corpus_check_open(corpus, error));
    struct stat kind;
    if (stat(path, &kind) != 0)
        return sv_fail_system(error, "open", path);
    if (S_ISDIR(kind.st_mode)) {
        const sv_status status = sv_visit_files(path, add_if_ours, corpus, error);
        corpus->broken = status != SV_OK;
        return status;
    }
    if (!corpus->is_shared || !S_ISREG(kind.st_mode))
        return add_if_ours(corpus, path, error);
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    sv_contents contents = {};
    const sv_status status = add_part(corpus, &file, &contents, (uint64_t)kind.st_size, error);
    corpus->broken = status != SV_OK;
    sv_contents_close(&contents);
    sv_file_source_close(&file);
    return status;
}

sv_status sv_corpus_add_memory(sv_corpus *corpus, const char *text, size_t length, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(text, error);
    sv_memory_source memory = sv_memory_source_make(text, length);
    return add_source(corpus, &memory.source, "the text", error);
}

sv_status sv_corpus_add_stream(sv_corpus *corpus, sv_read_fn read, void *user, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(read, error);
    sv_callback_source callback = sv_callback_source_make(read, user);
    return add_source(corpus, &callback.source, "the text", error);
}
