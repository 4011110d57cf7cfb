/* fastText's Huffman tree, for the hierarchical softmax. Inner node i has output row i. */
#ifndef SV_MODEL_TREE_H
#define SV_MODEL_TREE_H

#include "corpus/vocab.h"

typedef struct sv_tree {
    /*
     * The tree's places are numbered with the words first, and then the inner nodes. Each place but
     * the root has a link: twice the number of its parent node, plus 1 if it is the right child.
     */
    uint32_t *links;
    uint32_t word_count;
} sv_tree;

sv_status sv_tree_make(sv_tree *tree, const sv_vocab *vocab, sv_error *error);
void sv_tree_release(sv_tree *tree);

/* A place on the way from a word to the root, which is the last node and has no link. */
typedef struct sv_climb {
    uint32_t place; /* among the links */
    uint32_t node;
    bool from_right;
} sv_climb;

/* Moves up to the parent. Returns false at the root. */
static inline bool sv_tree_climb(const sv_tree *tree, sv_climb *climb)
{
    if (climb->place >= 2 * tree->word_count - 2)
        return false;
    const uint32_t link = tree->links[climb->place];
    *climb =
        (sv_climb){.place = tree->word_count + link / 2, .node = link / 2, .from_right = link % 2};
    return true;
}

#endif
