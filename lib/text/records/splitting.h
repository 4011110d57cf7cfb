/* From a record's values to tokens. */
#ifndef SV_TEXT_RECORDS_SPLITTING_H
#define SV_TEXT_RECORDS_SPLITTING_H

#include "text/records/records.h"
#include "text/tokens.h"

/*
 * Appends the record's sentences. A value of a field of labels becomes one token, with the prefix
 * that `tokens` has for labels. Returns false if memory runs out.
 */
bool sv_tokens_add_record(sv_tokens *tokens, const sv_record *record, const sv_fields *fields);

#endif
