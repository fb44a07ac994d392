# The installed tree and its packages. The program finds the toolkit at ../lib/asctune, so the tree can be moved.
install(TARGETS asctune DESTINATION bin)
install(DIRECTORY ${ASCTUNE_TOOLKIT_DIR} DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY examples skills DESTINATION share/asctune USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE PATTERN *_asctune EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/asctune)
install(FILES README.md README.zh-CN.md CHANGELOG.md LICENSE DESTINATION share/doc/asctune)

add_custom_command(OUTPUT completion.bash COMMAND asctune --completion > completion.bash DEPENDS asctune)
add_custom_target(completion ALL DEPENDS completion.bash)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION share/bash-completion/completions RENAME asctune)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The asctune maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Checks, profiles and tunes Ascend C operators")
set(CPACK_PACKAGE_DESCRIPTION "It works on a card, or on a virtual NPU that runs unmodified kernels on the CPU.")
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Users' programs are compiled by the clang that the toolkit's plugins were built for.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, lld-19, llvm-19, g++, diffutils")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy, cmake, make")
include(CPack)
