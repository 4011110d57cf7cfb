/*
 * Work that ends in a digest of its results, to be compared with that of an undisturbed run. It
 * makes no assertions, so it may run on any thread or in a child.
 */
#ifndef TESTS_DIGEST_H
#define TESTS_DIGEST_H

#include "base/error.h"
#include "support.h"

extern const char SMALL_TEXT[];
#define SMALL "dim 8 bucket 200 minCount 1 epoch 2 t 0 "

void digest_bytes(uint64_t *digest, const void *bytes, size_t length);
sv_status digest_model(const sv_model *model, uint64_t *digest, sv_error *error);

/* Every query that the model supports, on the words of SMALL_TEXT. */
sv_status digest_queries(const sv_model *model, uint32_t threads, uint64_t *digest,
                         sv_error *error);

/* Runs the trainer to its end. */
sv_status digest_run(sv_trainer *trainer, sv_progress_fn progress, uint64_t *digest,
                     sv_error *error);
sv_status digest_training(const char *text, const sv_options *options, uint64_t *digest,
                          sv_error *error);

/*
 * Does the work in a child, and gives its exit status, or the negative of the signal that
 * ended it.
 */
int in_child(int (*work)(const void *context), const void *context);

#endif
