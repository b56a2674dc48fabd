find_package(Threads REQUIRED)

perframe_add_test(pool test_pool.c)
target_link_libraries(test-pool PRIVATE perframe-objects)

perframe_add_test(pool-quota test_quota.c)
target_link_libraries(test-pool-quota PRIVATE perframe-objects)

perframe_add_test(pool-device test_device.c)
target_link_libraries(test-pool-device PRIVATE Threads::Threads)
