# Found when PyTorch is not installed. See ../WithoutPyTorch.cmake.
message(STATUS "asctune: PyTorch is not installed; only targets that do not use it can be built")
