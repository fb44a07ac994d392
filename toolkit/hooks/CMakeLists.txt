# Every process of a build or a run loads it, so it needs nothing but the C library.
add_library(asctune_hooks MODULE calls.cpp watch.cpp)
target_compile_options(asctune_hooks PRIVATE -fno-exceptions -fno-threadsafe-statics -fno-sanitize=all)
target_link_options(asctune_hooks PRIVATE -nostdlib++ -fno-sanitize=all LINKER:--as-needed)
set_target_properties(asctune_hooks PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/lib64)
