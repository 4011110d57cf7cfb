/*
 * Defaults that depend on other options: fastText's for a classifier, and those of each language.
 * docs/performance.md has what the languages' were measured to do.
 */
#include "options/options.h"

#include <string.h>

typedef struct setting {
    int64_t choice; /* of a model or a language */
    const char *name;
    const char *value;
} setting;

/* Word n-grams do for a classifier what phrases would. */
static const setting BY_MODEL[] = {
    {SV_CLASSIFIER, "loss", "softmax"}, {SV_CLASSIFIER, "minCount", "1"},
    {SV_CLASSIFIER, "minn", "0"},       {SV_CLASSIFIER, "maxn", "0"},
    {SV_CLASSIFIER, "phrases", "0"},    {SV_CLASSIFIER, "label", "__label__"},
};

static const setting BY_LANGUAGE[] = {
    {SV_ENGLISH, "lowercase", "true"},
    {SV_ENGLISH, "splitPunctuation", "true"},

    /*
     * Most words are two syllables, each of which is also common in other words. So the threshold
     * is low, and the strongest pair must win for chance pairs not to take their syllables.
     */
    {SV_VIETNAMESE, "lowercase", "true"},
    {SV_VIETNAMESE, "splitPunctuation", "true"},
    {SV_VIETNAMESE, "phrases", "1"},
    {SV_VIETNAMESE, "phraseThreshold", "0.15"},
    {SV_VIETNAMESE, "phraseOrder", "strongest"},
    {SV_VIETNAMESE, "minn", "1"},
    {SV_VIETNAMESE, "maxn", "4"},
    {SV_VIETNAMESE, "ws", "2"},
    /* Nearly any slip in a syllable makes another real one. */
    {SV_VIETNAMESE, "spelling", "strict"},

    {SV_CHINESE, "lowercase", "true"},
    {SV_CHINESE, "splitPunctuation", "true"},
    {SV_CHINESE, "splitHan", "true"},
    {SV_CHINESE, "phrases", "2"},
    {SV_CHINESE, "phraseThreshold", "0.35"},
    {SV_CHINESE, "phraseOrder", "strongest"},
    {SV_CHINESE, "minn", "1"},
    {SV_CHINESE, "maxn", "3"},
};

static const char *find(const setting *settings, size_t count, int64_t choice, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (settings[i].choice == choice && strcmp(settings[i].name, name) == 0)
            return settings[i].value;
    return nullptr;
}

const char *sv_language_default(int64_t language, const sv_option_entry *entry)
{
    return find(BY_LANGUAGE, SV_COUNT_OF(BY_LANGUAGE), language, entry->name);
}

const char *sv_preset_default(const sv_options *options, const sv_option_entry *entry)
{
    const char *value = find(BY_MODEL, SV_COUNT_OF(BY_MODEL), options->model, entry->name);
    return value ? value : sv_language_default(options->language, entry);
}
