/* The commands that embed documents, search them by new text, and find their near-duplicates. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>

sv_status run_embed(session *session)
{
    sv_error *error = &session->error;
    if (session->input_count == 0 || !session->output)
        return fail(session, SV_ERROR_OPTION, "usage: subvec embed %s", session->command->usage);
    const char *output = output_path(session->output);
    TRY(require_native_output(session, session->output));
    TRY(sv_options_check_save(session->options, output, error));
    TRY(check_apart(session, output, session->operands[0]));
    for (size_t i = 0; i < session->input_count; i++) {
        TRY(check_apart(session, output, session->inputs[i]));
        session->inputs[i] = input_path(session->inputs[i]);
    }
    TRY(open_model_undecoded(session, session->operands[0], &session->source));
    const sv_documents documents = {
        .size = sizeof documents, .count = session->input_count, .paths = session->inputs};
    TRY(sv_model_embed(session->source, &documents, session->options, nullptr, nullptr,
                       &session->model, error));
    session->mapped_count = 0; /* The new model stands alone. */
    const sv_status status = sv_model_save(session->model, output, session->options, error);
    if (status != SV_OK)
        return rescue(session, status);
    remark(session, "Embedded %" PRIu32 " documents",
           sv_vocab_size(sv_model_vocab(session->model)));
    return SV_OK;
}

static sv_status answer_texts(session *session, batch batch)
{
    sv_search search;
    sv_match *matches = nullptr;
    TRY(prepare_search(session, batch.count, &search, &matches));
    TRY(sv_model_search_texts(session->model, session->source, batch.text, batch.offsets,
                              batch.count, &search, matches, batch.count * search.k,
                              &session->error));
    for (size_t query = 0; query < batch.count; query++, matches += search.k) {
        if (matches[0].id == SV_NO_WORD)
            remark(session, "Line %zu has no usable words, or no document has any",
                   batch.earlier + query + 1);
        TRY(print_ranking(session, matches, search.k));
    }
    return SV_OK;
}

sv_status run_search(session *session)
{
    TRY(open_served_model(session, session->operands[0], &session->source));
    TRY(open_served_model(session, session->operands[1], &session->model));
    TRY(answer_texts(session, (batch){})); /* This checks the models before anything is typed. */
    return answer_input(
        session, (query_form){.ends_at_return = true, .prompt = "Text? ", .answer = answer_texts});
}

typedef struct pair_printer {
    progress_bar bar; /* first, so that progress_bar_draw can take the same pointer */
    session *session;
    sv_status status;
    sv_error cause;
} pair_printer;

/* A tab in a key would shift the columns. */
static sv_status print_column(session *session, uint32_t id)
{
    const char *key = nullptr;
    size_t length = 0;
    TRY(sv_vocab_word(sv_model_vocab(session->model), id, &key, &length, &session->error));
    for (size_t i = 0; i < length; i++)
        print_word(session, key[i] == '\t' ? "?" : key + i, 1);
    (void)putc_unlocked('\t', session->results);
    return SV_OK;
}

static sv_status print_pair(session *session, sv_pair pair)
{
    char text[64];
    size_t length = 0;
    TRY(print_column(session, pair.first));
    TRY(print_column(session, pair.second));
    TRY(sv_vector_format(&pair.cosine, 1, 6, text, sizeof text, &length, &session->error));
    (void)fwrite(text, 1, length - 1, session->results); /* without the space after the number */
    return end_line(session);
}

static int32_t print_pairs(void *user, const sv_pair *pairs, size_t count)
{
    pair_printer *self = user;
    for (size_t i = 0; i < count && self->status == SV_OK; i++)
        self->status = print_pair(self->session, pairs[i]);
    self->cause = self->session->error;
    return self->status;
}

sv_status run_pairs(session *session)
{
    const sv_pairing pairing = {.size = sizeof pairing,
                                .above = (float)session->above,
                                .recall = (float)session->recall,
                                .limit = (uint32_t)session->limit,
                                .threads = sv_options_threads(session->options)};
    pair_printer self = {.bar = progress_bar_make(session), .session = session};
    self.bar.on_terminal &= !session->results_on_terminal;
    TRY(open_model(session, session->operands[0], &session->model));
    const sv_status status = sv_model_find_pairs(session->model, &pairing, print_pairs,
                                                 progress_bar_draw, &self, &session->error);
    progress_bar_erase(&self.bar);
    if (self.status == SV_OK)
        return status;
    session->error = self.cause;
    return self.status;
}
