#include "accumulate_math.h"

// A block takes a row.
extern "C" __global__ void accumulate_rows(accumulate_args args)
{
    const pf_step_scope scope(args.step);
    const unsigned long long end = pf_device_clock() + args.delay_us * 1000ULL;
    while (pf_device_clock() < end) {
    }
    for (int x = threadIdx.x; x < args.sum.width; x += blockDim.x)
        accumulate_pixel(&args, x, blockIdx.x);
}
