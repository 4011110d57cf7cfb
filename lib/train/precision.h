/*
 * Whether a trainer's rows are floats or fixed point, and in what units.
 *
 * A run starts in fixed point if it can. When rows pass half of their range, training pauses and
 * their unit is doubled. If the unit would become too coarse, or a score or a single step nears its
 * limit, the run goes on in floats. The tables always have room for floats, so every change is made
 * in place. The pages that only floats would need are not touched until then.
 */
#ifndef SV_TRAIN_PRECISION_H
#define SV_TRAIN_PRECISION_H

#include "train/trainer.h"

sv_row_shape sv_float_shape(const sv_trainer *trainer);

/* The shape that a run starts in, unless it cannot hold a parent's rows exactly. */
sv_row_shape sv_first_shape(const sv_trainer *trainer);

/* Sets `allows_fixed`, on which all ranks agree, and `dither`. The loss must have been made. */
sv_status sv_precision_choose(sv_trainer *trainer, sv_error *error);

/* These three leave the workers out of date: see sv_trainer_restart. */

/* Says what form the rows have from now on, and changes none of them. */
void sv_precision_declare(sv_trainer *trainer, sv_row_shape shape);

/* Rewrites the rows in another form, each value to the nearest. */
void sv_precision_convert(sv_trainer *trainer, sv_row_shape shape);

/*
 * Turns floats into fixed point, in the `finest` units or else the first that give room. It does
 * nothing if a value would be rounded: what a parent or a checkpoint has learnt is kept to the bit.
 */
void sv_precision_narrow_if_exact(sv_trainer *trainer, sv_units finest);

/* At a pause, gives the rows more range if a worker of any rank has passed SV_CRAMPED_PEAK. */
sv_status sv_precision_make_room(sv_trainer *trainer, sv_error *error);

#endif
