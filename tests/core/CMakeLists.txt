# An operation as a user would build it: it sees the public headers and nothing else.
add_library(accumulate-op STATIC accumulate/accumulate.c)
target_link_libraries(accumulate-op PUBLIC perframe)
perframe_embed_kernels(accumulate-op accumulate/accumulate.cu)

add_library(core-test-support STATIC
    fixture.c
    stereo.c)
target_link_libraries(core-test-support PUBLIC accumulate-op perframe-test-support ${CMAKE_DL_LIBS})

# Builds test_SUBJECT.c as the test core-SUBJECT. Further arguments go to perframe_add_test.
function(add_core_test subject)
    string(REPLACE _ - name core-${subject})
    perframe_add_test(${name} test_${subject}.c ${ARGN})
    target_link_libraries(test-${name} PRIVATE core-test-support)
endfunction()

add_core_test(graph)
add_core_test(options)
foreach(subject ports buffers running ledger)
    add_core_test(${subject} DEVICES cpu cuda)
endforeach()
add_core_test(choice DEVICES cuda)

if(NOT PERFRAME_HAVE_CUDA)
    perframe_register_test(core-cuda-driver cpu echo "[  SKIPPED ] built without the CUDA toolkit")
    return()
endif()

target_compile_definitions(accumulate-op PRIVATE HAVE_CUDA)
target_include_directories(core-test-support SYSTEM PUBLIC ${PERFRAME_CUDA_INCLUDE})

add_core_test(streams DEVICES cuda)
