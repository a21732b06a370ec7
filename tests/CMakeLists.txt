find_package(Catch2 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(fhash_test_support OBJECT ${support})
target_include_directories(fhash_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fhash_test_support PUBLIC fhash_hash Catch2::Catch2 OpenSSL::Crypto)

# One Catch2 program for each layer, from the folder of the same name.
function(fhash_unit_tests layer)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  # Optimising Catch2's macros takes far longer than running them.
  target_compile_options(${layer}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_libraries(${layer}_tests PRIVATE fhash_test_support fhash_${layer})
  if(FHASH_SANITIZE)
    set(selection "~[long]")
  endif()
  add_test(NAME ${layer} COMMAND ${layer}_tests ${selection})
endfunction()
target_compile_options(fhash_test_support PRIVATE -O0)

include(kernels/tests.cmake)
fhash_unit_tests(base)
fhash_unit_tests(hash)

# Compiled in every build, so that it cannot go stale; linked only where libFuzzer is.
add_library(fuzz_targets OBJECT fuzz/parsers.cpp)
target_link_libraries(fuzz_targets PUBLIC fhash_ops)
if(FHASH_FUZZ)
  foreach(target fhash_base fhash_text fhash_sign fhash_entry fhash_walk fhash_manifest fhash_lists
                 fuzz_targets)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

# Whole commands, as users run them. Each file is a suite, so that ctest can run several at once.
if(NOT FHASH_SANITIZE)
  add_library(short_io MODULE preload/short_io.cpp)
endif()
find_program(PYTEST NAMES pytest pytest-3 REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS cli/test_*.py)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME cli/${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${suite})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT
    "FHASH=$<TARGET_FILE:fhash>;FHASH_SANITIZE=${FHASH_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
endforeach()
