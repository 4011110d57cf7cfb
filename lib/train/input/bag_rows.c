/* Reading a word's vector from its bag, and sending a change of the vector back to it. */
#include "train/input/bags.h"

enum {
    ROWS_PER_CALL = 64
};

void sv_bag_pull(const sv_bags *bags, const sv_row_map *map, const sv_bag *bag, float *vector)
{
    const sv_row_shape shape = bags->shape;
    const sv_row_map places = *map;
    const float scale = shape.units.of[SV_BAG_ROWS] / shape.units.of[SV_INPUTS];
    for (size_t done = 0; done < bag->count; done += ROWS_PER_CALL) {
        const sv_member *members = bags->members + bag->first + done;
        const size_t count = sv_min(ROWS_PER_CALL, bag->count - done);
        const sv_row *rows[ROWS_PER_CALL];
        float shares[ROWS_PER_CALL];
        float more[SV_MOST_DIM];
        for (size_t i = 0; i < count; i++) {
            rows[i] = sv_row_map_find(&places, members[i].row);
            shares[i] = scale * members[i].pull;
        }
        shape.rows->sum_rows(done == 0 ? vector : more, rows, shares, count, shape.width);
        if (done > 0)
            sv_add_scaled(shape, vector, 1, more);
    }
}

void sv_bag_push(const sv_bags *bags, const sv_row_map *map, const sv_bag *bag, float scale,
                 const float *change, uint32_t random)
{
    const sv_row_shape shape = bags->shape;
    const float *dither = sv_dither_at(shape, random);
    scale *= shape.units.of[SV_INPUTS] / shape.units.of[SV_BAG_ROWS];
    const sv_row_map places = *map;
    for (size_t done = 0; done < bag->count; done += ROWS_PER_CALL) {
        const sv_member *members = bags->members + bag->first + done;
        const size_t count = sv_min(ROWS_PER_CALL, bag->count - done);
        sv_row *rows[ROWS_PER_CALL];
        float shares[ROWS_PER_CALL];
        for (size_t i = 0; i < count; i++) {
            rows[i] = sv_row_map_find(&places, members[i].row);
            shares[i] = scale * members[i].push;
        }
        shape.rows->add_to_rows(rows, shares, count, change, dither, shape.width, map->peak);
    }
}
