/* Shorthand for the built-in operations' descriptors. */
#ifndef PF_OPS_OP_SUPPORT_H
#define PF_OPS_OP_SUPPORT_H

#include "core/type.h"
#include "core/util.h"

#include <perframe/op.h>

/* Starts a pf_option for a field of an options struct. */
#define PF_FIELD(options, field, kind) \
    .name = #field, .type = (kind), .offset = offsetof(options, field)

#define PF_OPTIONS(struct_name, table) \
    .options = (table), .option_count = PF_COUNT(table), .options_size = sizeof(struct_name)

/* Defines NAME_module, the kernels of NAME.cu. */
#ifdef PF_HAVE_CUDA
#define PF_CUDA_MODULE(name)                              \
    extern const unsigned long long pf_##name##_fatbin[]; \
    static const pf_cuda_module name##_module = {pf_##name##_fatbin}
#else
#define PF_CUDA_MODULE(name) static const pf_cuda_module name##_module = {NULL}
#endif

/* A function from a *_simd.c file. A build without them never has a vector level to lower for. */
#ifdef PF_HAVE_SIMD
#define PF_IF_SIMD(function) function
#else
#define PF_IF_SIMD(function) NULL
#endif

static inline bool pf_lowers_to_vectors(const pf_builder *builder)
{
    return pf_builder_simd(builder) != PF_SIMD_NONE;
}

#endif
