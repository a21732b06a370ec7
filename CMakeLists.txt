cmake_minimum_required(VERSION 3.22)
project(fhash VERSION 2.0.0 LANGUAGES CXX
        DESCRIPTION "File integrity and deduplication on multi-lane SHA-256")

option(FHASH_ASM "Build the assembly kernels, if there are any for this processor" ON)
option(FHASH_PARITY "Use ISA-L for parity, if it is found" ON)
option(FHASH_STATIC "Link one static binary" OFF)
option(FHASH_TESTS "Build the tests" OFF)
option(FHASH_UNITY "Compile each folder as one file: a faster first build, slower rebuilds" OFF)
option(FHASH_WERROR "Treat compiler warnings as errors" OFF)
option(FHASH_FUZZ "Instrument the parsers for libFuzzer; needs Clang and a sanitizer" OFF)
set(FHASH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

# The folder of kernels/ to assemble, if any. A 64-bit kernel may be running a 32-bit system.
set(fhash_assembly "")
if(FHASH_ASM AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(fhash_assembly x86)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(fhash_assembly arm)
  endif()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_FILE_OFFSET_BITS=64)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-sign-conversion;-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in every "literal" + std::string (GCC bug 105329).
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
  # With a precompiled header, the same false alarm comes under two more names.
  set(pch_options -Wno-stringop-overflow -Wno-array-bounds)
endif()
if(FHASH_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()
if(FHASH_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${FHASH_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${FHASH_SANITIZE})
endif()
if(FHASH_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()

include(scripts/dependencies.cmake)

# Most of a file's compile time goes to the standard library's headers and templates. A unity build
# pays that once for each folder, and a precompiled header saves the parsing.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(fhash_standard_headers
  <algorithm> <array> <atomic> <charconv> <chrono> <condition_variable> <deque> <functional> <map>
  <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map> <variant> <vector>)
# ccache does not cache what uses a precompiled header, and sanitizer options differ by target.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT FHASH_SANITIZE)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(fhash_pch OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(fhash_pch PRIVATE Threads::Threads)
  target_precompile_headers(fhash_pch PRIVATE ${fhash_standard_headers})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13
     AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # -O2 implies these and -O1 does not, and the header serves only files that agree on them.
    set(pch_options -munroll-only-small-loops -mvzeroupper)
    target_compile_options(fhash_pch PRIVATE ${pch_options})
  endif()
endif()

function(fhash_speed_up_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FHASH_UNITY})
  if(TARGET fhash_pch)
    target_precompile_headers(${target} REUSE_FROM fhash_pch)
    target_compile_options(${target} PRIVATE ${pch_options})
  endif()
endfunction()

add_subdirectory(kernels)
add_subdirectory(lib)
add_subdirectory(app)
include(scripts/packaging.cmake)
add_subdirectory(scripts/benchmark)
if(FHASH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
