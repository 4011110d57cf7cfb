/* Drives a target with no fuzzing engine: its seeds, what fuzzing once found, and mutations. */
#include "fuzz.h"

#include <glob.h>

enum {
    MUTATIONS = 2000
};

static size_t seed_count;

static sv_buffer read_seed(size_t index)
{
    char path[32];
    (void)snprintf(path, sizeof path, "seed-%zu", index);
    return read_file(path);
}

TEST(seeds_are_accepted)
{
    seed_count = write_seeds(".");
    assert_true(seed_count > 0);
    for (size_t i = 0; i < seed_count; i++) {
        sv_buffer seed = read_seed(i);
        if (!try_bytes(seed.bytes, seed.length))
            fail_msg("seed %zu: %s", i, error.message);
        free(seed.bytes);
    }
}

static void mutate(sv_buffer *input, sv_random *random)
{
    static const char EDGES[] = "\0\x01\x7F\x80\xFF\n 9-";
    const uint32_t length = (uint32_t)input->length;
    const uint32_t at = sv_random_below(random, length);
    const uint32_t from = sv_random_below(random, length);
    const uint32_t kind = sv_random_below(random, 8);
    if (kind == 0)
        input->length = at + 1;
    else if (kind == 1)
        memmove(input->bytes + at, input->bytes + from, sv_min(8, length - sv_max(at, from)));
    else if (kind < 5)
        input->bytes[at] = EDGES[sv_random_below(random, sizeof EDGES - 1)];
    else
        input->bytes[at] = (char)(input->bytes[at] ^ 1 << sv_random_below(random, 8));
}

TEST(mutations_do_no_harm)
{
    size_t accepted_count = 0;
    for (size_t i = 0; seed_count > 0 && i < MUTATIONS; i++) {
        sv_random random = sv_random_stream(1, i);
        sv_buffer input = read_seed(i % seed_count);
        for (uint32_t left = 1 + sv_random_below(&random, 4); left > 0; left--)
            mutate(&input, &random);
        accepted_count += try_bytes(input.bytes, input.length);
        free(input.bytes);
    }
    /* Otherwise the mutations would be missing one side of the parser. */
    assert_in_range(accepted_count, 1, MUTATIONS - 1);

    /* Inputs that once made a target abort. */
    glob_t found = {};
    (void)glob(FOUND, 0, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        sv_buffer input = read_file(found.gl_pathv[i]);
        try_bytes(input.bytes, input.length);
        free(input.bytes);
    }
    globfree(&found);
}

RUN_TESTS(T(seeds_are_accepted), T(mutations_do_no_harm))
