/* Checking a run's options against each other, and choosing those that were left to the library. */
#ifndef SV_TRAIN_DEFAULTS_H
#define SV_TRAIN_DEFAULTS_H

#include "options/options.h"

sv_status sv_choose_defaults(sv_options *options, sv_error *error);

#endif
