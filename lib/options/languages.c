/* The defaults that option language gives. docs/performance.md has what each was measured to do. */
#include "options/options.h"

#include <string.h>

typedef struct setting {
    int64_t language;
    const char *name;
    const char *value;
} setting;

static const setting SETTINGS[] = {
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

const char *sv_language_default(int64_t language, const sv_option_entry *entry)
{
    for (size_t i = 0; i < SV_COUNT_OF(SETTINGS); i++)
        if (SETTINGS[i].language == language && strcmp(SETTINGS[i].name, entry->name) == 0)
            return SETTINGS[i].value;
    return nullptr;
}
