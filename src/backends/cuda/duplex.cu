// The two kernels of duplex.h.
#include "backends/cuda/copy.cuh"
#include "backends/cuda/duplex.h"

namespace
{

struct uploader : copier {
    pf_upload_meter *meter;

    __device__ __forceinline__ void add_for_warp(uint32_t &counter, uint32_t amount) const
    {
        if (thread % warp_size == 0)
            atomicAdd(&counter, amount);
    }

    __device__ __forceinline__ void begin_round(uint32_t bytes_per_thread) const
    {
        add_for_warp(meter->bytes, bytes_per_thread * warp_size);
    }
};

// It waits only for warps that have started, and those wait for nothing.
struct downloader : copier {
    const volatile pf_upload_meter *meter;
    float pace;
    uint32_t round_is_due = meter->bytes; // at this reading of the meter

    // The warps take turns within a round, so that their writes do not come in one burst.
    __device__ __forceinline__ void begin_round(uint32_t bytes_per_thread)
    {
        const float cost_per_thread = pace * bytes_per_thread;
        const uint32_t threads_before = thread / warp_size * warp_size;
        const uint32_t turn = round_is_due + uint32_t(cost_per_thread * threads_before);
        round_is_due += uint32_t(cost_per_thread * threads);

        uint32_t uploaded = meter->bytes;
        while (int32_t(uploaded - turn) < 0) {
            if (meter->running_warps == 0) {
                round_is_due = uploaded; // so the next upload does not pay for this round
                return;
            }
            uploaded = meter->bytes;
        }
    }
};

} // namespace

extern "C" __global__ void pf_upload(pf_duplex_args args)
{
    uploader own = {{}, args.meter};
    own.add_for_warp(args.meter->running_warps, 1);
    copy_image(args.copy, own);
    own.add_for_warp(args.meter->running_warps, ~0U);
}

extern "C" __global__ void pf_download(pf_duplex_args args)
{
    downloader own = {{}, args.meter, args.pace};
    copy_image(args.copy, own);
}
