/* sv_model_evaluate: reads a file of questions and scores the model on them. */
#include "base/error.h"
#include "query/evaluation.h"

static sv_status score_file(sv_evaluation *self, sv_file_source *file, sv_error *error)
{
    SV_TRY(sv_questions_read(&self->questions, &file->source, file->path, &self->options, error));
    const sv_status status = self->questions.are_analogies ? sv_evaluate_analogies(self, error)
                                                           : sv_evaluate_pairs(self, error);
    if (status == SV_ERROR_NOT_FOUND)
        sv_error_locate(error, "%s", file->path);
    return status;
}

sv_status sv_model_evaluate(const sv_model *model, const char *path, const sv_options *options,
                            sv_score_fn report, void *user, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(path, error);
    SV_REQUIRE(report, error);
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    sv_evaluation self = {.model = model,
                          .options = sv_options_or_defaults(options),
                          .report = report,
                          .user = user,
                          .limit = sv_vocab_size(model->vocab)};
    const sv_status status = score_file(&self, &file, error);
    sv_questions_release(&self.questions);
    sv_wording_release(&self.wording);
    sv_vocab_destroy(self.folded);
    sv_normaliser_release(&self.folder);
    sv_file_source_close(&file);
    return status;
}
