/* Choosing the providers from the processor's features. */
#include "kernels/kernels.h"

#include "base/error.h"
#include "options/options.h"

typedef void (*provider_fn)(sv_kernels *kernels);

/* NULL if this processor lacks the instructions. */
static provider_fn vector_provider(int64_t choice)
{
    const bool any = choice == SV_AUTO;
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 =
        avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
    if (avx512 && (any || choice == SV_KERNELS_AVX512))
        return sv_kernels_use_avx512;
    if (avx2 && (any || choice == SV_KERNELS_AVX2))
        return sv_kernels_use_avx2;
#elif defined(__aarch64__)
    if (any || choice == SV_KERNELS_NEON)
        return sv_kernels_use_neon;
#endif
    (void)any;
    return nullptr;
}

sv_status sv_kernels_select(int64_t choice, sv_kernels *kernels, sv_error *error)
{
    sv_kernels_use_reference(kernels);
    if (choice == SV_KERNELS_REFERENCE)
        return SV_OK;
    sv_kernels_use_openblas(kernels);
    const provider_fn use_vectors = vector_provider(choice);
    if (use_vectors)
        use_vectors(kernels);
    else if (choice != SV_AUTO && choice != SV_KERNELS_OPENBLAS)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "option kernels: this processor lacks those instructions");
    return SV_OK;
}
