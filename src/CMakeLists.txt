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
    core/plan_ports.c
    core/tensor.c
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
        backends/cuda/cufft.c
        backends/cuda/device.c
        backends/cuda/driver.c
        backends/cuda/executor.c
        backends/cuda/haul.c
        backends/cuda/interop.c
        backends/cuda/launch_graph.c
        backends/cuda/run.c
        backends/cuda/timeline.c)
    target_compile_definitions(perframe-objects PRIVATE PF_HAVE_CUDA)
    target_include_directories(perframe-objects SYSTEM PUBLIC ${PERFRAME_CUDA_INCLUDE})
    perframe_embed_kernels(perframe-objects backends/cuda/duplex.cu backends/cuda/transfer.cu)
else()
    target_sources(perframe-objects PRIVATE backends/cuda/absent.c)
endif()

add_subdirectory(backends/gl)
add_subdirectory(camera)

include(simd/VectorKernels.cmake)

# perframe_add_family(TARGET SOURCES...) starts a part of the library in a folder of its own. It is a
# target of its own because kernels and vector flags only attach to a target of the calling folder.
function(perframe_add_family target)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    if(PERFRAME_HAVE_CUDA)
        target_compile_definitions(${target} PRIVATE PF_HAVE_CUDA)
    endif()
    target_sources(perframe-objects INTERFACE $<TARGET_OBJECTS:${target}>)
endfunction()

target_sources(perframe-objects PRIVATE ops/list.c)
perframe_add_folders(ops)

add_library(perframe SHARED)
target_link_libraries(perframe PRIVATE perframe-objects)
target_include_directories(perframe PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_target_properties(perframe PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
