add_library(ascendcl SHARED
  aclnn/arguments.cpp aclnn/executor.cpp aclnn/launches.cpp operator_arguments.cpp
  shmem.cpp survey.cpp
  matmul/block_product.cpp matmul/calls.cpp matmul/local_inputs.cpp matmul/pipeline.cpp matmul/product.cpp
  matmul/shared_buffers.cpp matmul/tiling.cpp matmul/tiling_choice.cpp
  data_types.cpp devices.cpp errors.cpp launch.cpp memory.cpp platform.cpp process.cpp profiling.cpp streams.cpp
  binaries.cpp configuration.cpp cpu_mode.cpp descriptions.cpp graphs.cpp host_faults.cpp hosting.cpp logs.cpp
  pinned_memory.cpp stream_order.cpp
  high_level/filling.cpp high_level/formula.cpp high_level/math.cpp high_level/normalization.cpp
  high_level/reduction.cpp high_level/scratch.cpp high_level/softmax.cpp high_level/sorting.cpp high_level/tiles.cpp)
target_include_directories(ascendcl SYSTEM PUBLIC ../include)
target_link_libraries(ascendcl PRIVATE npu_device npu_common Threads::Threads backtrace)
# These see the inside of a core, whose layout depends on the processor.
set_source_files_properties(matmul/calls.cpp matmul/local_inputs.cpp matmul/pipeline.cpp matmul/product.cpp
  matmul/block_product.cpp matmul/shared_buffers.cpp
  PROPERTIES COMPILE_OPTIONS "-march=${ASCTUNE_CPU};-Wno-psabi" SKIP_PRECOMPILE_HEADERS ON)
# GCC's libbacktrace keeps its header among GCC's own.
if(CMAKE_CXX_COMPILER_TARGET)
  set(target_option --target=${CMAKE_CXX_COMPILER_TARGET})
endif()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${target_option} -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace_library OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(REPLACE_FILENAME backtrace_library include OUTPUT_VARIABLE backtrace_headers)
target_compile_options(ascendcl PRIVATE -idirafter${backtrace_headers})
target_precompile_headers(ascendcl PRIVATE <fmt/format.h> <atomic> <map> <memory> <mutex> <set> <vector>)
# The library registers an exit handler, so it must stay loaded.
target_link_options(ascendcl PRIVATE LINKER:-Bsymbolic-functions,--as-needed,-z,nodelete)
set_target_properties(ascendcl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/lib64)
