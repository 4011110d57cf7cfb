#include "base/cluster.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

sv_status sv_mail_init(sv_mail *mail, const sv_cluster *cluster, sv_error *error)
{
    const size_t ranks = cluster->ranks;
    *mail = (sv_mail){
        .cluster = *cluster,
        .outgoing = sv_allocate(ranks, sizeof(sv_buffer)),
        .incoming = sv_allocate(ranks, sizeof(sv_buffer)),
        .sources = sv_allocate(ranks, sizeof(void *)),
        .destinations = sv_allocate(ranks, sizeof(void *)),
        .sizes = sv_allocate(3 * ranks, sizeof(size_t)),
    };
    return sv_check_memory(mail->outgoing && mail->incoming && mail->sources &&
                               mail->destinations && mail->sizes,
                           "messages", error);
}

void sv_mail_release(sv_mail *mail)
{
    for (uint32_t rank = 0; mail->outgoing && mail->incoming && rank < mail->cluster.ranks;
         rank++) {
        free(mail->outgoing[rank].bytes);
        free(mail->incoming[rank].bytes);
    }
    free(mail->outgoing);
    free(mail->incoming);
    free(mail->sources);
    free(mail->destinations);
    free(mail->sizes);
    *mail = (sv_mail){0};
}

static sv_status call_host(sv_mail *mail, size_t *outgoing_sizes, size_t *incoming_sizes,
                           sv_error *error)
{
    const sv_cluster *cluster = &mail->cluster;
    outgoing_sizes[cluster->rank] = incoming_sizes[cluster->rank] = 0;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++)
        mail->bytes_sent += outgoing_sizes[rank];
    const int32_t result = cluster->exchange(cluster->user, mail->sources, outgoing_sizes,
                                             mail->destinations, incoming_sizes);
    if (result != 0)
        return sv_fail(error, SV_ERROR_CALLBACK, "the exchange callback returned %d", result);
    return SV_OK;
}

/* Sends the lengths, and then the messages. `common`, unless NULL, goes in place of each box. */
static sv_status deliver(sv_mail *mail, const void *common, size_t common_length, sv_error *error)
{
    const size_t ranks = mail->cluster.ranks;
    const uint32_t own = mail->cluster.rank;
    size_t *outgoing_sizes = mail->sizes;
    size_t *incoming_sizes = mail->sizes + ranks;
    size_t *length_sizes = mail->sizes + 2 * ranks;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        outgoing_sizes[rank] = common ? common_length : mail->outgoing[rank].length;
        length_sizes[rank] = sizeof(size_t);
        mail->sources[rank] = &outgoing_sizes[rank];
        mail->destinations[rank] = &incoming_sizes[rank];
    }
    incoming_sizes[own] = outgoing_sizes[own];
    SV_TRY(call_host(mail, length_sizes, length_sizes, error));

    for (uint32_t rank = 0; rank < ranks; rank++) {
        sv_buffer *box = &mail->incoming[rank];
        box->length = mail->outgoing[rank].length = 0;
        SV_TRY(sv_check_memory(sv_buffer_reserve(box, incoming_sizes[rank]), "messages", error));
        box->length = incoming_sizes[rank];
        mail->sources[rank] = common ? common : mail->outgoing[rank].bytes;
        mail->destinations[rank] = box->bytes;
    }
    if (incoming_sizes[own] > 0)
        memcpy(mail->destinations[own], mail->sources[own], incoming_sizes[own]);
    return call_host(mail, outgoing_sizes, incoming_sizes, error);
}

sv_status sv_mail_swap(sv_mail *mail, sv_error *error)
{
    return deliver(mail, NULL, 0, error);
}

sv_status sv_mail_share(sv_mail *mail, const void *bytes, size_t length, sv_error *error)
{
    return deliver(mail, length > 0 ? bytes : "", length, error);
}

sv_status sv_mail_sum(sv_mail *mail, double *numbers, size_t count, sv_error *error)
{
    SV_TRY(sv_mail_share(mail, numbers, count * sizeof *numbers, error));
    memset(numbers, 0, count * sizeof *numbers);
    for (uint32_t rank = 0; rank < mail->cluster.ranks; rank++) {
        if (mail->incoming[rank].length != count * sizeof *numbers)
            return sv_mail_fail_garbled(rank, error);
        for (size_t i = 0; i < count; i++)
            numbers[i] += ((const double *)mail->incoming[rank].bytes)[i];
    }
    return SV_OK;
}

sv_status sv_mail_agree_on_options(sv_mail *mail, const sv_options *options, sv_error *error)
{
    sv_options ours = *options;
    sv_options_adopt(&ours, &ours, SV_ROLE_STORED);
    sv_buffer text = {0};
    sv_status status = sv_options_write(&ours, &text, error);
    if (status == SV_OK)
        status = sv_mail_share(mail, text.bytes, text.length, error);
    free(text.bytes);
    SV_TRY(status);

    for (uint32_t rank = 0; rank < mail->cluster.ranks; rank++) {
        sv_options theirs = {0};
        char whose[32];
        (void)snprintf(whose, sizeof whose, "rank %u", rank);
        SV_TRY(sv_options_read(&theirs, mail->incoming[rank].bytes, mail->incoming[rank].length,
                               error));
        SV_TRY(sv_options_compare(&ours, &theirs, SV_ROLE_STORED, whose, error));
    }
    return SV_OK;
}

sv_status sv_mail_fail_garbled(uint32_t rank, sv_error *error)
{
    return sv_fail(error, SV_ERROR_STATE, "rank %u is out of step with this one", rank);
}
