cmake_minimum_required(VERSION 3.18...3.31)
project(textgauge LANGUAGES CXX)

option(TEXTGAUGE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/native/*.cpp)
# NOMINSIZE: nanobind optimises for size unless told otherwise.
nanobind_add_module(_native NOMINSIZE ${sources})
target_link_libraries(_native PRIVATE Threads::Threads)

if(NOT MSVC)
  # On arm64 compilers fuse a * b + c by default, which rounds otherwise and could break a tie.
  target_compile_options(_native PRIVATE -Wall -Wextra -ffp-contract=off)
endif()

if(TEXTGAUGE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(_native PRIVATE ${sanitizers})
  target_compile_definitions(_native PRIVATE _GLIBCXX_ASSERTIONS TEXTGAUGE_EXACT_SCRATCH)
  target_link_options(_native PRIVATE ${sanitizers})
endif()

install(TARGETS _native LIBRARY DESTINATION textgauge)
