add_library(ascendcl SHARED
  block_product.cpp shmem.cpp survey.cpp
  data_types.cpp devices.cpp errors.cpp launch.cpp memory.cpp platform.cpp process.cpp profiling.cpp streams.cpp
  high_level/filling.cpp high_level/formula.cpp high_level/math.cpp high_level/normalization.cpp
  high_level/reduction.cpp high_level/softmax.cpp high_level/sorting.cpp high_level/tiles.cpp)
target_include_directories(ascendcl SYSTEM PUBLIC ../include)
target_link_libraries(ascendcl PRIVATE npu_device npu_common Threads::Threads)
target_precompile_headers(ascendcl PRIVATE <fmt/format.h> <atomic> <map> <memory> <mutex> <set> <vector>)
# The library registers an exit handler, so it must stay loaded.
target_link_options(ascendcl PRIVATE LINKER:-Bsymbolic-functions,--as-needed,-z,nodelete)
set_target_properties(ascendcl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/lib64)
