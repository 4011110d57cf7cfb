/*
 * The copies of the parameters under local SGD, and merging them. The tables themselves hold what
 * was last agreed, and change only in a merge.
 *
 * A thread's copy is sparse: it holds a row only from its first use to its next merge, so that
 * neither the memory nor the work of merging grows with the number of threads. Copies are whole if
 * they are few, and so is any copy of a dense table.
 */
#ifndef SV_TRAIN_SYNC_COPIES_H
#define SV_TRAIN_SYNC_COPIES_H

#include "train/sync/cadence.h"

/* Zero is empty. */
typedef struct sv_copies {
    const sv_sync_setup *setup;
    sv_row_map (*maps)[SV_PARAMETERS_COUNT]; /* for each copy in this process */
    sv_cadence cadence;

    /* In a cluster, the sums for the rows of a batch that this rank adds up, and their message. */
    float *sums;
    bool *has_sum;
    sv_buffer message;
    sv_arena memory;
} sv_copies;

/* Keeps the setup. Release the copies even if this fails. */
sv_status sv_copies_init(sv_copies *copies, const sv_sync_setup *setup, sv_error *error);
void sv_copies_release(sv_copies *copies);

/* One merge. */
typedef struct sv_merge {
    const sv_due_row *rows;
    size_t count;
    float saturation_per_use;
    sv_peaks *peaks; /* of the thread that is merging */
} sv_merge;

void sv_copies_prefetch(const sv_copies *copies, sv_due_row due);

/* Takes `change` into `sum`, which holds others' changes to the same row unless `is_first`. */
void sv_fold_change(sv_row_shape shape, float *sum, bool is_first, const float *change,
                    float saturation);

/* Gives the merged change of the copies in this process, or false if none has used the row. */
bool sv_copies_fold(const sv_copies *copies, sv_due_row due, float saturation_per_use, float *sum);

/* Adds a merged change to the agreed row, and to the whole copies. */
void sv_copies_apply(const sv_copies *copies, sv_due_row due, const float *sum, sv_peaks *peaks);

/* Outside a cluster, every thread calls this, and merges its share of the rows. */
void sv_copies_merge_share(const sv_copies *copies, sv_merge merge, uint32_t thread);

/* ranks.c: in a cluster, the calling thread of every rank calls this. */
enum {
    SV_ROWS_FOR_A_RANK = 512 /* in a batch */
};
sv_status sv_copies_merge_ranks(sv_copies *copies, sv_merge merge, sv_error *error);

/* After a merge, has a sparse copy let go of the rows, so that it copies them afresh. */
void sv_copies_drop(const sv_copies *copies, sv_merge merge, uint32_t copy);

#endif
