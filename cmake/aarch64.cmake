# Cross-compiles for aarch64 against the libraries that scripts/fetch-arm64-libraries unpacks, and runs tests in qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(ASCTUNE_CPU armv8.2-a CACHE STRING "")

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/aarch64/root/usr)
set(CMAKE_PREFIX_PATH ${root} ${root}/lib/aarch64-linux-gnu ${root}/lib/aarch64-linux-gnu/cmake)
set(CMAKE_CXX_FLAGS_INIT "-isystem ${root}/include/aarch64-linux-gnu")
set(CMAKE_CROSSCOMPILING_EMULATOR
  qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${root}/lib/aarch64-linux-gnu)
