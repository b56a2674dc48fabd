find_package(Threads REQUIRED)

add_library(vision-test-support STATIC
    clip.c
    ground_truth.c
    run.c
    scene.c
    tracker.c)
target_link_libraries(vision-test-support PUBLIC perframe-test-support Threads::Threads)

foreach(subject remap levels pyramid detect flow track stereo measures hints
        placement ransac real_data real_odometry)
    string(REPLACE _ - name vision-${subject})
    perframe_add_test(${name} test_${subject}.c DEVICES cpu cuda)
    target_link_libraries(test-${name} PRIVATE vision-test-support)
endforeach()
