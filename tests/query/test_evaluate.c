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

static sv_status evaluate_with(const char *vectors, const char *settings, const char *text,
                               report *report)
{
    sv_model *model = model_from(vectors);
    write_file("questions", S(text));
    *report = (struct report){0};
    const sv_status status =
        sv_model_evaluate(model, "questions", options_of("%s", settings), keep, report, &error);
    sv_model_destroy(model);
    return status;
}

static sv_status evaluate(const char *text, report *report)
{
    return evaluate_with(MODEL, "", text, report);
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
        "N east west 1\nN east north 2.5\nV east Paris 2.5\nN north Paris 6\nN east mars 9",
        "east\twest\t1\neast\tnorth\t2.5\neast\tParis\t2.5\nnorth\tParis\t6\n\"\teast\t9",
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
    FAILS(SV_ERROR_DATA, "line 2",
          evaluate("a,b,score,SD\neast,north,,0.2\neast,west,1,0.1\n", &report));
    FAILS(SV_ERROR_DATA, "line 1", evaluate("east,west,9x\neast,north,1\nwest,north,2\n", &report));
    FAILS(SV_ERROR_DATA, "line 2: a quotation mark is never closed",
          evaluate("east,west,1\n\"east,north,2\nwest,north,3\n", &report));
    FAILS(SV_ERROR_DATA, "line 1",
          evaluate("east,west,about 9.5\neast,north,1\nwest,north,2\n", &report));
    FAILS(SV_ERROR_DATA, "line 1",
          evaluate("east,west,#DIV/0!\neast,north,1\nwest,north,2\n", &report));
    FAILS(SV_ERROR_DATA, "line 1", evaluate("east,4,9\nwest,3,1\n", &report));
    FAILS(SV_ERROR_DATA, "neither", evaluate("# nothing\n", &report));
}

/* The cosines of a with b, c and d fall, so the right column always has a Spearman of 1. */
static const char FAN[] = "a 1 0\nb 1 1\nc 0 1\nd -1 1\n7 1 0\n8 1 1\n9 0 1\n6 -1 1\n";

static void assert_in_order(const char *settings, const char *text)
{
    report report;
    OK(evaluate_with(FAN, settings, text, &report));
    assert_true(report.scores[0].questions == 3 && report.scores[0].answered == 3);
    NEAR(report.scores[0].spearman, 1, 1e-9);
}

TEST(the_score_is_found_among_other_columns)
{
    static const char *const files[] = {
        "Word1,Word2,1,2,3,Average Score\na,b,1,9,9,6.3\na,c,2,5,5,4\na,d,3,0,0,1\n",
        "Word 1,Word 2,Human (mean),1,2\na,b,9,9,9\na,c,5,1,9\na,d,1,2,0\n",
        "a:b:3.5:n:n\na:c:2:n:n\na:d:0.5:n:v\n",
        ",similarity,word1,word2\n0,6.8,a,b\n1,4,a,c\n2,1,a,d\n3,,,\n",
        "3.9 a -- b\n2.0 a -- c\n0.4 a -- d\n",
        "a-n b-n 49\na-n c-v 30\na-n d-j 2\n",
        "POS,x,y,SD(SimLex),SimLex999,conc(w1)\nN,a,b,1,9,1\nN,a,c,2,5,2\nV,a,d,3,1,3\n",
        "Word1\tWord2\tSim1\tSim2\tSTD\na\tb\t6\t10\t1\na\tc\t3\t5\t2\na\td\t2\t3.33\t3\n",
        ",0,1,2\n0,a,b,3\n1,a,c,2\n2,a,d,1\n",
        "word1,word2,rating1,rater2,overall_mean\na,b,1,9,5\na,c,2,5,3.5\na,d,3,0,1.5\n",
        "x\ty\trater\tmean\n1\ta\tb\t1\t9\n2\ta\tc\t2\t5\n3\ta\td\t3\t1\n",
        "WORD1 WORD2 AVG_SCORE STD SCORES\na b 9 1 8 9\na c 5 2 5 6\na d 1 3 0 2\n",
        "7,8,3\n7,9,2\n7,6,1\n",
        "a\tb\t3\na c 2\na\td  1\n",
        "a b 8,5\na c 8,25\na d 1\n",
        "x,y,score,note\na,b,3,\"two\nlines, \"\"quoted\"\"\"\na,c,2,\na,d,1,ok\n",
    };
    for (size_t i = 0; i < SV_COUNT_OF(files); i++)
        assert_in_order("", files[i]);
}

TEST(an_ambiguous_score_must_be_named)
{
    static const char RATERS[] = "Word1,Word2,1,2\na,b,1,9\na,c,2,5\na,d,3,0\n";
    static const char BARE[] = "n a b 1 9\nv a c 2 5\nn a d 3 0\n";
    report report;
    FAILS(SV_ERROR_DATA, "column '1' or in column '2'; set option scoreColumn",
          evaluate_with(FAN, "", RATERS, &report));
    FAILS(SV_ERROR_DATA, "3 columns could hold the words", evaluate_with(FAN, "", BARE, &report));
    FAILS(SV_ERROR_DATA, "column 4 or in column 5",
          evaluate_with(FAN, "wordColumns 2,3", BARE, &report));
    FAILS(SV_ERROR_DATA, "'rating' or in column 'mean_x'",
          evaluate_with(FAN, "", "x,y,rating,mean_x\na,b,1,9\na,c,2,5\na,d,3,0\n", &report));
    FAILS(SV_ERROR_OPTION, "'mean' is neither a heading",
          evaluate_with(FAN, "scoreColumn mean", RATERS, &report));
    FAILS(SV_ERROR_DATA, "'score' or in column 'score.1'",
          evaluate_with(FAN, "", "x,y,score,score.1\na,b,1,9\na,c,2,5\na,d,3,0\n", &report));
    FAILS(SV_ERROR_DATA, "line 2",
          evaluate_with(FAN, "", "x,y,mean,r1\na,b,NA,9\na,c,NA,5\n", &report));
    assert_in_order("scoreColumn 2 wordColumns 1,2", RATERS);
    assert_in_order("scoreColumn 5 wordColumns 2,3", BARE);
}

TEST(a_file_with_no_answerable_question_is_an_error)
{
    report report;
    FAILS(SV_ERROR_NOT_FOUND, "such as 'mars', that the model lacks",
          evaluate("east mars 1\nvenus west 2\n", &report));
    FAILS(SV_ERROR_NOT_FOUND, "'south', that is not among the model's first 3",
          evaluate_with(MODEL, "analogyWords 3", "east west north south\n", &report));
    assert_int_equal(report.count, 0);
}

/* The rarer "man" would lead to "wrong". The best match is a form of "king", and then "Queen". */
TEST(analogies_ignore_case)
{
    static const char CASED[] = "Man 1 0 0\nwoman 0 1 0\nking 1 0 1\nqueen 0 0 -1\nman 0 1 0\n"
                                "KING -0.3 1 0.7\nQueen -0.3 1 0.8\nwrong 1 0 1.1\n";
    report report;
    OK(evaluate_with(CASED, "", "man woman king queen\n", &report));
    assert_true(report.scores[0].answered == 1 && report.scores[0].correct == 1);
}

RUN_TESTS(T(the_score_is_found_among_other_columns), T(an_ambiguous_score_must_be_named),
          T(a_file_with_no_answerable_question_is_an_error), T(analogies_ignore_case),
          T(pairs_in_every_layout), T(analogies_by_section),
          T(a_bad_line_is_named_and_never_skipped))
