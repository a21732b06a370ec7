find_package(Catch2 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(fhash_test_support OBJECT ${support})
target_include_directories(fhash_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fhash_test_support PUBLIC fhash_hash Catch2::Catch2 OpenSSL::Crypto)
# Optimising Catch2's macros takes far longer than running them.
target_compile_options(fhash_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(fhash_test_pch OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(fhash_test_pch PRIVATE fhash_test_support)
target_precompile_headers(fhash_test_pch PRIVATE support/catch.hpp ${fhash_standard_headers})

# fhash_unit_tests(NAME layer...) makes the program NAME_tests from the layers' folders.
function(fhash_unit_tests name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  list(TRANSFORM ARGN PREPEND fhash_ OUTPUT_VARIABLE layers)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE fhash_test_support ${layers})
  target_precompile_headers(${name}_tests REUSE_FROM fhash_test_pch)
  if(FHASH_SANITIZE)
    set(selection "~[long]")
  endif()
  add_test(NAME ${name} COMMAND ${name}_tests ${selection})
endfunction()

# The tests of kernels and hash run long, so they are programs of their own, for ctest to run at once.
include(kernels/tests.cmake)
fhash_unit_tests(hash hash)
set(other_layers ${fhash_layers})
list(REMOVE_ITEM other_layers hash)
fhash_unit_tests(lib ${other_layers})

# Compiled in every build, so that it cannot go stale; linked only where libFuzzer is.
list(TRANSFORM fhash_layers PREPEND fhash_ OUTPUT_VARIABLE libraries)
add_library(fuzz_targets OBJECT fuzz/parsers.cpp)
target_link_libraries(fuzz_targets PUBLIC fhash_app ${libraries})
if(FHASH_FUZZ)
  foreach(target fhash_base fhash_text fhash_sign fhash_entry fhash_walk fhash_manifest fhash_lists
                 fhash_container fhash_debian fhash_baseline fhash_app fuzz_targets)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

# Whole commands, as users run them. Each file is a suite, so that ctest can run several at once.
if(NOT FHASH_SANITIZE)
  add_library(short_io MODULE preload/short_io.cpp)
  add_library(smb_rename MODULE preload/smb_rename.cpp)
endif()
find_program(PYTEST NAMES pytest pytest-3 REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS cli/test_*.py)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME cli/${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${suite})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT
    "FHASH=$<TARGET_FILE:fhash>;FHASH_SANITIZE=${FHASH_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
endforeach()
