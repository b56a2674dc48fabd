#include "variant.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static variant reference;
static variant_list opened;

/* The device is NULL if the processor lacks the level. */
static variant open_cpu(pf_simd simd, int threads)
{
    static const char *const level_names[] = {
        [PF_SIMD_NONE] = "none", [PF_SIMD_AVX2] = "avx2", [PF_SIMD_NEON] = "neon"};
    pf_device_options options;
    pf_device_defaults(&options, sizeof options);
    options.simd = simd;
    options.threads = threads;

    pf_error error;
    variant cpu = {.device = pf_device_open_with("cpu", &options, &error), .simd = simd};
    if (!cpu.device && error.status != PF_ERROR_NO_DEVICE)
        test_fail("%s", error.message);
    snprintf(cpu.name, sizeof cpu.name, "%s/%d", level_names[simd], threads);
    return cpu;
}

const variant *reference_variant(void)
{
    if (!reference.device)
        reference = open_cpu(PF_SIMD_NONE, 1);
    return &reference;
}

static void open_cpu_variants(const char *pattern)
{
    static const int thread_counts[] = {1, 2, 3, 7, 16};
    for (pf_simd simd = PF_SIMD_NONE; simd <= PF_SIMD_NEON; simd++) {
        for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
            const variant cpu = open_cpu(simd, thread_counts[i]);
            if (cpu.device && fnmatch(pattern, cpu.name, 0) == 0)
                opened.items[opened.count++] = cpu;
            else
                pf_device_close(cpu.device);
        }
    }
    if (opened.count == 0)
        test_fail("this machine has no variant that matches \"%s\"", pattern);
}

const variant_list *open_variants(const char *pattern)
{
    if (opened.count > 0)
        return &opened;
    if (pattern ? strcmp(pattern, "cuda") == 0 : test_device() != test_cpu()) {
        const variant gpu = {.name = "cuda", .device = test_cuda(), .is_gpu = true};
        opened.items[opened.count++] = gpu;
    } else {
        open_cpu_variants(pattern ? pattern : "*");
    }
    return &opened;
}

void close_variants(void)
{
    pf_device_close(reference.device);
    for (int i = 0; i < opened.count; i++) {
        if (!opened.items[i].is_gpu)
            pf_device_close(opened.items[i].device);
    }
}
