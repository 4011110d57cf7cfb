/* Following the fields' paths into one JSON record. */
#ifndef SV_TEXT_RECORDS_JSON_FIELDS_H
#define SV_TEXT_RECORDS_JSON_FIELDS_H

#include "text/records/format.h"

#include <json-c/json.h>

/* In a file without objects, a record is its own text, unless fields are chosen by position. */
sv_status sv_json_add_fields(sv_parse *parse, json_object *record, bool has_objects,
                             sv_error *error);

#endif
