/* Setting up the input layer, and the work on its whole cache. */
#include "train/input/input.h"

#include "base/error.h"

/* Only merging needs to know how often the rows of the bags are used. */
static const float *count_row_uses(sv_input *input, const sv_input_setup *setup)
{
    const sv_bags *bags = &input->bags;
    float *uses = sv_arena_take(&input->memory, bags->row_count, sizeof *uses);
    if (!uses)
        return nullptr;
    for (uint32_t word = 0; word < sv_vocab_size(setup->model->vocab); word++) {
        const sv_bag bag = bags->of_word[word];
        for (uint32_t i = 0; i < bag.count; i++)
            uses[bags->members[bag.first + i].row] += setup->word_uses[word];
    }
    return uses;
}

static sv_parameters make_cache_table(sv_input *input, sv_hot_end hot_end)
{
    const size_t row_size = sv_padded_stride(input->shape.dim) * sizeof(float);
    return (sv_parameters){.rows =
                               sv_arena_take_unset(&input->memory, input->cache.count, row_size),
                           .count = input->cache.count,
                           .uses = input->cache.uses,
                           .hot_end = hot_end,
                           .is_cache = true};
}

sv_status sv_input_init(sv_input *input, const sv_input_setup *setup,
                        sv_parameters tables[SV_PARAMETERS_COUNT], sv_error *error)
{
    const sv_options *options = &setup->model->options;
    const uint32_t word_count = sv_vocab_size(setup->model->vocab);
    const bool tiled = options->schedule == SV_SCHEDULE_TILED;
    *input =
        (sv_input){.options = options,
                   .shape = setup->shape,
                   .parent = setup->parent,
                   .has_bags = sv_options_have_subwords(options) && options->model != SV_CLASSIFIER,
                   .bags.shape = setup->shape};
    if (!input->has_bags) {
        tables[SV_INPUT_ROWS] = (sv_parameters){.count = setup->input_count,
                                                .uses = setup->word_uses,
                                                .hot_end = tiled ? SV_HOT_FIRST : SV_HOT_NOWHERE};
        return SV_OK;
    }
    SV_TRY(sv_bags_init(&input->bags, setup->model, setup->parent, setup->threads, error));
    sv_cache_init(&input->cache, &input->memory, word_count, setup->word_uses,
                  tiled ? sv_max(setup->copies, 1) : 0);
    tables[SV_INPUT_ROWS] =
        (sv_parameters){.count = input->bags.row_count,
                        .kind = SV_BAG_ROWS,
                        .uses = setup->copies > 0 ? count_row_uses(input, setup) : nullptr};
    tables[SV_CACHED_ROWS] = make_cache_table(input, SV_HOT_FIRST);
    tables[SV_CACHE_BASE_ROWS] = make_cache_table(input, SV_HOT_NOWHERE);
    return sv_check_memory(!input->memory.failed, "the subword cache", error);
}

void sv_input_release(sv_input *input)
{
    sv_bags_release(&input->bags);
    sv_arena_release(&input->memory);
}

void sv_input_compose(const sv_input *input, const sv_row_map *rows, uint32_t word, float *vector)
{
    if (input->has_bags)
        sv_bag_pull(&input->bags, rows, &input->bags.of_word[word], vector);
    else
        sv_row_read(input->shape, sv_row_map_peek(rows, word), 1, vector);
}

void sv_input_fill_cache(const sv_input *input, const sv_row_map maps[SV_PARAMETERS_COUNT],
                         size_t first, size_t end)
{
    /* This only reads the bags, so it has no need of a copy of them. */
    sv_row_map direct[SV_PARAMETERS_COUNT];
    memcpy(direct, maps, sizeof direct);
    direct[SV_INPUT_ROWS].sparse = nullptr;
    for (uint32_t row = (uint32_t)first; row < end; row++)
        sv_composed_pull(sv_cache_row(maps, row), &input->bags, direct,
                         &input->bags.of_word[input->cache.words[row]]);
}

void sv_input_flush_cache(const sv_input *input, const sv_row_map maps[SV_PARAMETERS_COUNT],
                          float saturation_per_use, sv_random random)
{
    for (uint32_t row = 0; row < input->cache.count; row++) {
        const uint32_t word = input->cache.words[row];
        sv_cache_sync(input->cache.of_word[word], &input->bags, maps, &input->bags.of_word[word],
                      saturation_per_use, (uint32_t)sv_random_next(&random));
    }
}
