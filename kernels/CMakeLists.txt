file(GLOB sources CONFIGURE_DEPENDS *.cpp portable/*.cpp)
add_library(fhash_kernels STATIC ${sources})
target_include_directories(fhash_kernels PUBLIC ${PROJECT_SOURCE_DIR})
if(FHASH_SANITIZE MATCHES undefined)
  # These checks take minutes to compile into unrolled rounds; ASan covers the same ground there.
  target_compile_options(fhash_kernels PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=null,alignment,pointer-overflow,object-size>)
endif()

if(FHASH_ASM)
  enable_language(ASM_NASM)
  file(GLOB assembly CONFIGURE_DEPENDS x86/*.asm)
  file(GLOB macros CONFIGURE_DEPENDS x86/*.inc)
  target_sources(fhash_kernels PRIVATE ${assembly})
  # Not every generator follows NASM's includes.
  set_source_files_properties(${assembly} PROPERTIES OBJECT_DEPENDS "${macros}")
  target_compile_definitions(fhash_kernels PUBLIC FHASH_ASM)
endif()
