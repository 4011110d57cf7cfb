/* Evaluation, on cases worked by hand and written in each of the ways that such files are. */
#include "support.h"

static const char MODEL[] = "east 1 0\nnorth 0 1\nwest -1 0\nsouth 0 -1\nParis 3 4\n";

typedef struct report {
    sv_score scores[4];
    size_t count;
} report;

static int32_t keep(void *user, const sv_score *score)
{
    report *report = user;
    report->scores[report->count++] = *score;
    return 0;
}

static sv_status evaluate(const char *text, report *report)
{
    sv_model *model = model_from(MODEL);
    write_file("exam", S(text));
    *report = (struct report){0};
    const sv_status status = sv_model_evaluate(model, "exam", NULL, keep, report, &error);
    sv_model_destroy(model);
    return status;
}

/*
 * Scores 1, 2.5, 2.5, 6 against cosines -1, 0, 0.6, 0.8: ranks 1, 2.5, 2.5, 4 against 1, 2, 3,
 * 4.
 */
TEST(pairs_in_every_layout)
{
    static const char *const files[] = {
        "east west 1\neast north 2.5\neast Paris 2.5\nnorth Paris 6\neast mars 9",
        "# people's "
        "judgements\r\nEAST\tWest\t1\r\neast\tnorth\t2.5\r\n\r\neast\tparis\t2."
        "5\r\nnorth\tPARIS\t6\r\neast\tmars\t9\r\n",
        "\xEF\xBB\xBFWord 1,Word 2,Human (mean)\neast,west,1\n\"east\",\"north\",2.5\neast, paris, "
        "2.5\nnorth,paris,6\neast,mars,9\n,,\n",
        "Word 1\tWord 2\tPOS\tscore\tconc\neast\twest\tN\t1\t7\neast\tnorth\tN\t2."
        "5\t3\neast\tparis\tN\t2.5\t1\nnorth\tparis\tN\t6\t2\neast\tmars\tN\t9\t0\n",
        "a;b;score\neast;west;1\neast;north;2,5\neast;paris;2,5\nnorth;paris;6\neast;mars;9\n",
        ",a,b,score\n0,east,west,1\n1,east,north,2.5\n2,east,paris,2.5\n3,north,paris,6\n4,east,"
        "mars,9\n",
    };
    for (size_t i = 0; i < SV_COUNT_OF(files); i++) {
        report report;
        OK(evaluate(files[i], &report));
        const sv_score score = report.scores[0];
        assert_true(report.count == 1 && score.kind == SV_SCORE_SIMILARITY &&
                    score.questions == 5 && score.answered == 4);
        NEAR(score.spearman, 4.5 / sqrt(4.5 * 5), 1e-9);
        NEAR(score.pearson, 4.1 / sqrt(13.5 * 1.96), 1e-6);
    }
}

TEST(analogies_by_section)
{
    report report;
    OK(evaluate(": turns\r\nEast West North South\r\neast north west paris\r\n: far\r\neast west "
                "mars venus\r\n",
                &report));
    static const uint64_t expected[][4] = {
        {SV_SCORE_SECTION, 2, 2, 1}, {SV_SCORE_SECTION, 1, 0, 0}, {SV_SCORE_ANALOGIES, 3, 2, 1}};
    assert_int_equal(report.count, 3);
    for (size_t i = 0; i < 3; i++) {
        const sv_score score = report.scores[i];
        assert_memory_equal(
            ((uint64_t[]){(uint64_t)score.kind, score.questions, score.answered, score.correct}),
            expected[i], sizeof expected[i]);
    }
}

TEST(a_bad_line_is_named_and_never_skipped)
{
    report report;
    FAILS(SV_ERROR_DATA, "line 3: 'east south high' is not two words and a score",
          evaluate("east west 1\neast north 2\neast south high\n", &report));
    FAILS(SV_ERROR_DATA, "line 3: 'a b c' is not four words",
          evaluate(": s\na b c d\na b c\n", &report));
    FAILS(SV_ERROR_DATA, "line 3: 'east,west,n/a'",
          evaluate("A title\na,b,score\neast,west,n/a\neast,north,1\n", &report));
    FAILS(SV_ERROR_DATA, "line 2", evaluate("east,west,1,0.1\neast,north,,0.2\n", &report));
    FAILS(SV_ERROR_DATA, "neither", evaluate("# nothing\n", &report));
}

RUN_TESTS(T(pairs_in_every_layout), T(analogies_by_section),
          T(a_bad_line_is_named_and_never_skipped))
