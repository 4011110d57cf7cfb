/* Drives a target from libFuzzer. The last argument is the corpus folder, or an input to replay. */
#include "fuzz.h"

#include <sys/stat.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    struct stat last;
    const char *path = (*argv)[*argc - 1];
    write_seeds(stat(path, &last) == 0 && S_ISDIR(last.st_mode) ? path : nullptr);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    try_bytes(bytes, length);
    return 0;
}
