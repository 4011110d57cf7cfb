/* The evaluate command: a line of name=value for each file, and for each section of analogies. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>

static double percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

typedef struct scored_file {
    session *session;
    const char *path;
} scored_file;

static int32_t print_score(void *user, const sv_score *score)
{
    const scored_file *file = user;
    FILE *results = file->session->results;
    print_word(file->session, file->path, strlen(file->path));
    if (score->kind == SV_SCORE_SECTION) {
        (void)fputc(':', results);
        print_word(file->session, score->name, score->name_length);
    }
    if (score->kind == SV_SCORE_SIMILARITY)
        (void)fprintf(results, " spearman=%.2f pearson=%.2f", 100 * score->spearman,
                      100 * score->pearson);
    else
        (void)fprintf(results, " accuracy=%.2f correct=%" PRIu64,
                      percent(score->correct, score->answered), score->correct);
    (void)fprintf(results, " answered=%" PRIu64 " questions=%" PRIu64 " coverage=%.1f\n",
                  score->answered, score->questions, percent(score->answered, score->questions));
    return 0;
}

sv_status run_evaluate(session *session)
{
    TRY(open_model_undecoded(session, session->operands[0], &session->model));
    for (int i = 1; i < session->operand_count; i++) {
        scored_file file = {.session = session, .path = session->operands[i]};
        TRY(sv_model_evaluate(session->model, input_path(file.path), session->options, print_score,
                              &file, &session->error));
        TRY(deliver_results(session));
    }
    return SV_OK;
}
