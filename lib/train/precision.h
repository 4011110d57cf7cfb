/*
 * Whether a trainer's rows are floats or fixed point, and in what units.
 *
 * A run starts in fixed point if it can. When a table's values pass half of their range, training
 * pauses and the table's unit is doubled. If the unit would become too coarse, or a score or a
 * single step nears its limit, the run goes on in floats. The tables always have room for floats,
 * so every change is made in place. The pages that only floats would need are not touched until
 * then.
 */
#ifndef SV_TRAIN_PRECISION_H
#define SV_TRAIN_PRECISION_H

#include "train/trainer.h"

sv_row_shape sv_float_shape(const sv_trainer *trainer);

/* For a run from nothing. */
sv_row_shape sv_first_shape(const sv_trainer *trainer);

/* Sets the trainer's `allows_fixed` and `dither`, once it has a loss. All ranks get the same
 * answer. */
sv_status sv_precision_choose(sv_trainer *trainer, sv_error *error);

/* These three leave the workers out of date: see sv_trainer_restart. */

/* Says what form the rows have from now on, and changes none of them. */
void sv_precision_declare(sv_trainer *trainer, sv_row_shape shape);

/* Rewrites the rows in another form, each value to the nearest. */
void sv_precision_convert(sv_trainer *trainer, sv_row_shape shape);

/*
 * Turns floats into fixed point, in the finest units that suit them, but no finer than
 * `finest`. It does so only if that is allowed and
 * would lose nothing: what a parent or a checkpoint had learnt must be kept to the bit.
 */
void sv_precision_narrow_if_exact(sv_trainer *trainer, sv_units finest);

/* At a pause, gives the rows more range if any worker of any rank has found them cramped. */
sv_status sv_precision_make_room(sv_trainer *trainer, sv_error *error);

#endif
