# Builds only the part of llama.cpp that evo loads, and optimises it less, which saves CI some minutes.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
