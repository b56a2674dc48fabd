# The objects are a target of their own so that tests can reach what the library hides.
add_library(perframe-objects OBJECT
    core/error.c
    core/format.c)
target_include_directories(perframe-objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(perframe-objects PRIVATE PF_VERSION="${PROJECT_VERSION}")

find_package(Threads REQUIRED)
target_link_libraries(perframe-objects PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(camera)

add_library(perframe SHARED)
target_link_libraries(perframe PRIVATE perframe-objects)
target_include_directories(perframe PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_target_properties(perframe PROPERTIES SOVERSION 0)
