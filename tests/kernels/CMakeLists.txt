asctune_add_tests(kernel_tests LABEL system LIBRARIES toolkit_driver npu_common DEPENDS toolkit
  SOURCES faults_test.cpp ranks_test.cpp timing_test.cpp values_test.cpp)
