/*
 * Loads the library as a plug-in, trains and unloads it, three times over. The header gives only
 * the types, and nothing is linked: cc reload.c $(pkg-config --cflags subvec) -ldl
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subvec.h>

/* Calls a function by name, with the type that the header gives it. */
#define CALL(name, ...) ((typeof(&(name)))find(library, #name))(__VA_ARGS__)

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return function;
}

static int train(void *library, const char *path, const char *a, const char *b)
{
    sv_error error = {.size = sizeof error};
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    float cosine = 0;
    const int failed =
        CALL(sv_corpus_create, nullptr, &corpus, &error) ||
        CALL(sv_corpus_add_file, corpus, path, &error) ||
        CALL(sv_trainer_create, corpus, nullptr, nullptr, &trainer, &error) ||
        CALL(sv_trainer_run, trainer, nullptr, nullptr, &error) ||
        CALL(sv_trainer_finish, trainer, &model, &error) ||
        CALL(sv_model_similarity, model, a, strlen(a), b, strlen(b), &cosine, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%.3f\n", cosine);

    CALL(sv_model_destroy, model);
    CALL(sv_trainer_destroy, trainer);
    CALL(sv_corpus_destroy, corpus);
    return failed;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return fputs("usage: reload LIBRARY TEXT WORD WORD\n", stderr), 2;
    int failed = 0;
    for (int round = 0; !failed && round < 3; round++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        if (!library)
            return fprintf(stderr, "%s\n", dlerror()), 1;
        failed = train(library, argv[2], argv[3], argv[4]);
        dlclose(library);
        puts(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
    }
    return failed;
}
