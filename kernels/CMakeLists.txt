file(GLOB sources CONFIGURE_DEPENDS *.cpp portable/*.cpp)
add_library(fhash_kernels STATIC ${sources})
target_include_directories(fhash_kernels PUBLIC ${PROJECT_SOURCE_DIR})
if(FHASH_SANITIZE MATCHES undefined)
  # These checks take minutes to compile into unrolled rounds; ASan covers the same ground there.
  target_compile_options(fhash_kernels PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=null,alignment,pointer-overflow,object-size>)
endif()
if(FHASH_SANITIZE OR (CMAKE_CROSSCOMPILING_EMULATOR AND CMAKE_BUILD_TYPE STREQUAL Debug))
  # Unoptimised rounds take longer to check or emulate than optimised ones take to compile.
  target_compile_options(fhash_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endif()

if(fhash_assembly)
  file(GLOB assembly CONFIGURE_DEPENDS ${fhash_assembly}/*.asm ${fhash_assembly}/*.S)
  file(GLOB macros CONFIGURE_DEPENDS ${fhash_assembly}/*.inc)
  target_sources(fhash_kernels PRIVATE ${assembly})
  # Not every generator follows NASM's includes.
  set_source_files_properties(${assembly} PROPERTIES OBJECT_DEPENDS "${macros}")
  target_compile_definitions(fhash_kernels PUBLIC FHASH_ASM)
endif()
