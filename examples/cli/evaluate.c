/* The evaluate command: a line of name=value for each file, and for each section of analogies. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>

static double percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

static int32_t print_score(void *user, const sv_score *score)
{
    const char *path = user;
    print_word(path, strlen(path));
    if (score->kind == SV_SCORE_SECTION) {
        putchar(':');
        print_word(score->name, score->name_length);
    }
    if (score->kind == SV_SCORE_SIMILARITY)
        printf(" spearman=%.2f pearson=%.2f", 100 * score->spearman, 100 * score->pearson);
    else
        printf(" accuracy=%.2f correct=%" PRIu64, percent(score->correct, score->answered),
               score->correct);
    printf(" answered=%" PRIu64 " questions=%" PRIu64 " coverage=%.1f\n", score->answered,
           score->questions, percent(score->answered, score->questions));
    return 0;
}

sv_status run_evaluate(session *session)
{
    TRY(open_model_undecoded(session, session->operands[0], &session->model));
    for (int i = 1; i < session->operand_count; i++)
        TRY(sv_model_evaluate(session->model, session->operands[i], session->options, print_score,
                              session->operands[i], &session->error));
    return SV_OK;
}
