/* Prints a word's nearest neighbours. docs/installing.md says how to build it. */
#include <stdio.h>
#include <string.h>
#include <subvec.h>

int main(int argc, char **argv)
{
    sv_error error = {.size = sizeof error, .message = "usage: neighbours MODEL WORD"};
    sv_search search = {.size = sizeof search, .k = 5};
    sv_match best[5];
    sv_model *model = nullptr;
    int failed = argc != 3 || sv_model_open(argv[1], nullptr, &model, &error) ||
                 sv_model_neighbours(model, argv[2], strlen(argv[2]), &search, best, 5, &error);
    for (int i = 0; !failed && i < 5; i++) {
        const char *word = nullptr;
        size_t length = 0;
        if (sv_vocab_word(sv_model_vocab(model), best[i].id, &word, &length, nullptr) == SV_OK)
            printf("%.*s %.3f\n", (int)length, word, best[i].score);
    }
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    sv_model_destroy(model);
    return failed;
}
