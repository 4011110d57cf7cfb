/* Messages between ranks, through the host's one collective operation. */
#ifndef SV_BASE_CLUSTER_H
#define SV_BASE_CLUSTER_H

#include "base/options.h"

/* A box for each rank, this one included. Zero is empty. */
typedef struct sv_mail {
    sv_cluster cluster;
    sv_buffer *outgoing;
    sv_buffer *incoming;
    uint64_t bytes_sent;

    const void **sources; /* the callback's arguments */
    void **destinations;
    size_t *sizes;
} sv_mail;

sv_status sv_mail_init(sv_mail *mail, const sv_cluster *cluster, sv_error *error);
void sv_mail_release(sv_mail *mail);

/* Empties each outgoing box into its rank's incoming one. */
sv_status sv_mail_swap(sv_mail *mail, sv_error *error);

/* Gives every rank the same bytes, so that `incoming` is alike everywhere. */
sv_status sv_mail_share(sv_mail *mail, const void *bytes, size_t length, sv_error *error);

/* Shares an array of numbers, and replaces each by its sum over the ranks. */
sv_status sv_mail_sum(sv_mail *mail, double *numbers, size_t count, sv_error *error);

/* Fails on every rank if any two differ in a stored option. */
sv_status sv_mail_agree_on_options(sv_mail *mail, const sv_options *options, sv_error *error);

sv_status sv_mail_fail_garbled(uint32_t rank, sv_error *error);

#endif
