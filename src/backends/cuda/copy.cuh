// Copying an image with many threads, in rounds.
#pragma once

#include "core/copy.h"

constexpr int warp_size = 32;

// One of the threads that share a copy. A type derived from it can watch or delay its rounds.
struct copier {
    uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t threads = gridDim.x * blockDim.x;

    __device__ __forceinline__ void begin_round(uint32_t /* bytes_per_thread */) const
    {
    }
};

// Several loads are in flight before the first store, since each takes a trip over the bus.
template <typename Word, typename Copier>
__device__ __forceinline__ void copy_words(pf_view from, pf_view to, uint32_t words_per_row,
                                           uint32_t rows, Copier &own)
{
    constexpr int batch = 4;
    const uint32_t count = words_per_row * rows;
#pragma unroll 1
    for (uint32_t first = own.thread; first < count; first += batch * own.threads) {
        own.begin_round(batch * sizeof(Word));
        Word words[batch];
        Word *targets[batch];
#pragma unroll
        for (int i = 0; i < batch; i++) {
            const uint32_t index = first + i * own.threads;
            const uint32_t row = rows == 1 ? 0 : index / words_per_row;
            const uint32_t column = index - row * words_per_row;
            targets[i] = reinterpret_cast<Word *>(pf_view_row(to, row)) + column;
            if (index < count)
                words[i] = reinterpret_cast<const Word *>(pf_view_row(from, row))[column];
        }
#pragma unroll
        for (int i = 0; i < batch; i++) {
            if (first + i * own.threads < count)
                *targets[i] = words[i];
        }
    }
}

// Moves as much of each row as whole words cover, and the rest as bytes.
template <typename Word, typename Copier>
__device__ __forceinline__ void copy_rows(pf_copy_args copy, Copier &own)
{
    const uint32_t words = copy.row_size / sizeof(Word);
    copy_words<Word>(copy.from, copy.to, words, copy.rows, own);
    copy.from.data += words * sizeof(Word);
    copy.to.data += words * sizeof(Word);
    if (copy.row_size % sizeof(Word))
        copy_words<uint8_t>(copy.from, copy.to, copy.row_size % sizeof(Word), copy.rows, own);
}

template <typename Copier>
__device__ __forceinline__ void copy_plane(const pf_copy_args &copy, Copier &own)
{
    if (pf_copy_is_aligned(copy, sizeof(uint4)))
        copy_rows<uint4>(copy, own);
    else if (pf_copy_is_aligned(copy, sizeof(uint32_t)))
        copy_rows<uint32_t>(copy, own);
    else
        copy_rows<uint8_t>(copy, own);
}

template <typename Copier>
__device__ __forceinline__ void copy_image(const pf_copy_args &copy, Copier &own)
{
    copy_plane(copy, own);
    if (copy.has_half_rows)
        copy_plane(pf_copy_of_half_rows(copy), own);
}
