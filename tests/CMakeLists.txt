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
fhash_unit_tests(hash)

# Whole commands, as users run them.
find_program(PYTEST NAMES pytest pytest-3 REQUIRED)
add_test(NAME cli COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(cli PROPERTIES ENVIRONMENT
  "FHASH=$<TARGET_FILE:fhash>;FHASH_SANITIZE=${FHASH_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
