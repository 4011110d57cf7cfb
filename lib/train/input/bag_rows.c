/* Reading a word's vector from its bag, and sending a change of the vector back to it. */
#include "train/input/bags.h"

enum {
    ROWS_PER_CALL = 64
};

void sv_bag_pull(const sv_bags *bags, const sv_row_map *map, uint32_t word, float *vector)
{
    const sv_row_shape shape = bags->shape;
    const sv_row_map places = *map;
    const sv_bag *bag = &bags->of_word[word];
    const sv_member *members = bags->members + bag->first;
    const float *rows[ROWS_PER_CALL];
    float shares[ROWS_PER_CALL];
    float so_far[SV_MOST_DIM];
    size_t count = 0;
    for (uint32_t i = 0; i < bag->count; i++) {
        if (count == ROWS_PER_CALL) {
            shape.kernels->sum_rows(vector, rows, shares, count, shape.width);
            rows[0] = memcpy(so_far, vector, shape.width * sizeof *vector);
            shares[0] = 1;
            count = 1;
        }
        rows[count] = sv_row_map_find(&places, members[i].row);
        shares[count++] = members[i].pull;
    }
    shape.kernels->sum_rows(vector, rows, shares, count, shape.width);
}

void sv_bag_push(const sv_bags *bags, const sv_row_map *map, uint32_t word, float scale,
                 const float *change)
{
    const sv_bag *bag = &bags->of_word[word];
    const sv_row_map places = *map;
    for (size_t done = 0; done < bag->count; done += ROWS_PER_CALL) {
        const sv_member *members = bags->members + bag->first + done;
        const size_t count = sv_min(ROWS_PER_CALL, bag->count - done);
        float *rows[ROWS_PER_CALL];
        float shares[ROWS_PER_CALL];
        for (size_t i = 0; i < count; i++) {
            rows[i] = sv_row_map_find(&places, members[i].row);
            shares[i] = scale * members[i].push;
        }
        bags->shape.kernels->add_to_rows(rows, shares, count, change, bags->shape.width);
    }
}
