#include "model/tree.h"

#include "base/error.h"

/*
 * Huffman's algorithm with two queues in place of a heap: words are sorted by falling count, and
 * inner nodes are made in order of rising count. If the words are in another order, as option
 * keepIds can leave them, the tree is still valid but its paths are somewhat longer.
 */
static sv_status link_all(sv_tree *tree, const sv_vocab *vocab, uint64_t *counts, sv_error *error)
{
    const uint32_t words = tree->word_count;
    for (uint32_t id = 0; id < words; id++) {
        SV_TRY(sv_vocab_count(vocab, id, &counts[id], error));
        /* Words with a count of zero would form one long chain. */
        if (counts[id] == 0)
            counts[id] = 1;
    }
    uint32_t words_left = words;
    uint32_t oldest = words;
    for (uint32_t made = words; made + 1 < 2 * words; made++) {
        for (uint32_t side = 0; side < 2; side++) {
            const bool take_word =
                words_left > 0 && (oldest == made || counts[words_left - 1] < counts[oldest]);
            const uint32_t child = take_word ? --words_left : oldest++;
            counts[made] += counts[child];
            tree->links[child] = 2 * (made - words) + side;
        }
    }
    return SV_OK;
}

sv_status sv_tree_make(sv_tree *tree, const sv_vocab *vocab, sv_error *error)
{
    const size_t places = 2 * (size_t)sv_vocab_size(vocab);
    *tree = (sv_tree){.links = sv_allocate(places, sizeof *tree->links),
                      .word_count = sv_vocab_size(vocab)};
    uint64_t *counts = sv_allocate(places, sizeof *counts);
    const sv_status status = tree->links && counts ? link_all(tree, vocab, counts, error)
                                                   : sv_fail_memory(error, "the tree of words");
    free(counts);
    if (status != SV_OK)
        sv_tree_release(tree);
    return status;
}

void sv_tree_release(sv_tree *tree)
{
    free(tree->links);
    *tree = (sv_tree){};
}
