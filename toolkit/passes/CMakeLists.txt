# Clang supplies LLVM's symbols when it loads the plugin, and is not built with sanitizers.
add_library(asctune_passes MODULE
  address_spaces.cpp front_end.cpp language_rules.cpp mark_arguments.cpp plain_code_generation.cpp scalar_types.cpp
  authorship.cpp bfloat16.cpp bounds.cpp branch_coverage.cpp checks.cpp emit.cpp fold_logarithms.cpp isolate.cpp
  kernels.cpp loop_iterations.cpp parameters.cpp plugin.cpp raw_access.cpp scalar_work.cpp shadows.cpp sites.cpp
  storage.cpp survey.cpp thread_accesses.cpp thread_stack.cpp thread_steps.cpp thread_stops.cpp threads.cpp undefined.cpp variables.cpp
  warp_steps.cpp)
target_include_directories(asctune_passes SYSTEM PRIVATE ${llvm_root}/include)
target_compile_definitions(asctune_passes PRIVATE NDEBUG)
target_compile_options(asctune_passes PRIVATE -O1 -fno-sanitize=all -fno-exceptions)
target_link_options(asctune_passes PRIVATE -fno-sanitize=all)
target_precompile_headers(asctune_passes PRIVATE llvm.h)
set_target_properties(asctune_passes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/lib64)
