/* Trains a model and saves it: cc train.c $(pkg-config --cflags --libs subvec) */
#include <stdio.h>
#include <subvec.h>

static int32_t show_progress(void *user, const sv_progress *progress)
{
    fprintf(user, "%3.0f%%  loss %.3f\n", 100 * progress->fraction, progress->loss);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc % 2 == 0)
        return fputs("usage: train TEXT MODEL [OPTION VALUE]...\n", stderr), 2;
    sv_error error = {.size = sizeof error};
    sv_options *options = nullptr;
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;

    sv_status status = sv_options_create(&options, &error);
    for (int i = 3; status == SV_OK && i < argc; i += 2)
        status = sv_options_set(options, argv[i], argv[i + 1], &error);
    const int failed = status || sv_options_check_save(options, argv[2], &error) ||
                       sv_corpus_create(options, &corpus, &error) ||
                       sv_corpus_add_file(corpus, argv[1], &error) ||
                       sv_corpus_finish(corpus, nullptr, &error) ||
                       sv_trainer_create(corpus, nullptr, options, &trainer, &error) ||
                       sv_trainer_run(trainer, show_progress, stdout, &error) ||
                       sv_trainer_finish(trainer, &model, &error) ||
                       sv_model_save(model, argv[2], options, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);

    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    sv_options_destroy(options);
    return failed;
}
