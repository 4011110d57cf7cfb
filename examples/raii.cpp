// Handles as unique_ptrs, and statuses as exceptions. Trains, and prints a word's neighbours:
// c++ -std=c++23 raii.cpp $(pkg-config --cflags --libs subvec)
#include <subvec.h>

#include <cstdio>
#include <memory>
#include <print>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace
{

template <typename Handle> using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

// Every call that can fail takes an sv_error last.
void call(auto function, auto &&...arguments)
{
    sv_error error{sizeof error, SV_OK, ""};
    if (function(arguments..., &error) != SV_OK)
        throw std::runtime_error(error.message);
}

Owned<sv_corpus> read_corpus(const char *path)
{
    Owned<sv_corpus> corpus(nullptr, sv_corpus_destroy);
    call(sv_corpus_create, nullptr, std::out_ptr(corpus));
    call(sv_corpus_add_file, corpus.get(), path);
    return corpus;
}

Owned<sv_model> train(const sv_corpus &corpus)
{
    Owned<sv_trainer> trainer(nullptr, sv_trainer_destroy);
    call(sv_trainer_create, &corpus, nullptr, nullptr, std::out_ptr(trainer));
    call(sv_trainer_run, trainer.get(), nullptr, nullptr);
    Owned<sv_model> model(nullptr, sv_model_destroy);
    call(sv_trainer_finish, trainer.get(), std::out_ptr(model));
    return model;
}

void print_neighbours(const sv_model &model, std::string_view word)
{
    sv_search search{};
    search.size = sizeof search;
    search.k = 5;
    std::vector<sv_match> matches(search.k);
    call(sv_model_neighbours, &model, word.data(), word.size(), &search, matches.data(),
         matches.size());
    for (const auto [id, score] : matches) {
        if (id == SV_NO_WORD)
            break;
        const char *text = nullptr;
        size_t length = 0;
        call(sv_vocab_word, sv_model_vocab(&model), id, &text, &length);
        std::println("{} {}", std::string_view(text, length), score);
    }
}

} // namespace

int main(int argc, char **argv)
{
    try {
        if (argc != 3)
            throw std::invalid_argument("usage: raii TEXT WORD");
        const auto model = train(*read_corpus(argv[1]));
        print_neighbours(*model, argv[2]);
    } catch (const std::exception &failure) {
        std::println(stderr, "{}", failure.what());
        return 1;
    }
}
