# The objects are a target of their own so that tests can reach what the library hides.
add_library(perframe-objects OBJECT
    core/builder.c
    core/choice.c
    core/device.c
    core/error.c
    core/format.c
    core/frame.c
    core/frame_memory.c
    core/frame_ports.c
    core/graph.c
    core/ledger.c
    core/options.c
    core/pipeline.c
    core/plan_lower.c
    core/plan_memory.c
    core/plan_order.c
    core/type.c
    os/linux.c
    os/linux_cgroup.c
    os/linux_threads.c)
target_include_directories(perframe-objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(perframe-objects PRIVATE PF_VERSION="${PROJECT_VERSION}")

find_package(Threads REQUIRED)
target_link_libraries(perframe-objects PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

target_sources(perframe-objects PRIVATE
    backends/list.c
    backends/cpu/cpu.c
    backends/cpu/job.c
    backends/cpu/pool.c)

if(PERFRAME_HAVE_CUDA)
    target_sources(perframe-objects PRIVATE
        backends/cuda/device.c
        backends/cuda/driver.c
        backends/cuda/executor.c
        backends/cuda/launch_graph.c
        backends/cuda/run.c
        backends/cuda/timeline.c)
    target_compile_definitions(perframe-objects PRIVATE PF_HAVE_CUDA)
    target_include_directories(perframe-objects SYSTEM PUBLIC ${PERFRAME_CUDA_INCLUDE})
    perframe_embed_kernels(perframe-objects backends/cuda/transfer.cu)
else()
    target_sources(perframe-objects PRIVATE backends/cuda/absent.c)
endif()

add_subdirectory(camera)

target_sources(perframe-objects PRIVATE
    ops/list.c
    ops/vision/vision.c
    ops/vision/clahe/clahe.c
    ops/vision/clahe/clahe_c.c
    ops/vision/detect/detect.c
    ops/vision/detect/peaks.c
    ops/vision/detect/score_c.c
    ops/vision/detect/select_c.c
    ops/vision/detect/sort.c
    ops/vision/detect/subpixel_c.c
    ops/vision/flow/flow.c
    ops/vision/flow/flow_c.c
    ops/vision/narrow/narrow.c
    ops/vision/narrow/narrow_c.c
    ops/vision/pyramid/pyramid.c
    ops/vision/pyramid/pyramid_c.c
    ops/vision/remap/lens_map.c
    ops/vision/remap/remap.c
    ops/vision/remap/remap_c.c
    ops/vision/track/lower_following.c
    ops/vision/track/lower_matching.c
    ops/vision/track/lower_renewing.c
    ops/vision/track/outlier_c.c
    ops/vision/track/residual_c.c
    ops/vision/track/track.c
    ops/vision/track/track_c.c)

include(simd/VectorKernels.cmake)
perframe_add_vector_kernels(perframe-objects
    ops/vision/clahe/clahe_simd.c
    ops/vision/detect/fast_simd.c
    ops/vision/detect/select_simd.c
    ops/vision/detect/tensor_simd.c
    ops/vision/flow/flow_simd.c
    ops/vision/narrow/narrow_simd.c
    ops/vision/pyramid/pyramid_simd.c
    ops/vision/remap/remap_simd.c
    ops/vision/track/cull_simd.c
    ops/vision/track/residual_simd.c)

perframe_embed_kernels(perframe-objects
    ops/vision/clahe/clahe.cu
    ops/vision/detect/score.cu
    ops/vision/detect/select.cu
    ops/vision/detect/subpixel.cu
    ops/vision/flow/flow.cu
    ops/vision/narrow/narrow.cu
    ops/vision/pyramid/pyramid.cu
    ops/vision/remap/remap.cu
    ops/vision/track/outlier.cu
    ops/vision/track/residual.cu
    ops/vision/track/track.cu)

add_library(perframe SHARED)
target_link_libraries(perframe PRIVATE perframe-objects)
target_include_directories(perframe PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_target_properties(perframe PROPERTIES SOVERSION 0)
