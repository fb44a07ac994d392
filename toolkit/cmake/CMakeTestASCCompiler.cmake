# The compiler is the toolkit's own, so a trial build would only cost time.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
