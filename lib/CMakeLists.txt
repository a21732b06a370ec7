# fmt is compiled in: loading it as a shared library takes longer than hashing a small tree.
if(fmt_VERSION_MAJOR EQUAL 9)
  add_library(fhash_fmt STATIC fmt.cpp)
  target_include_directories(fhash_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  # This inlines its one ceil(), for which libm would be loaded.
  target_compile_options(fhash_fmt PRIVATE -O1 -fno-trapping-math)
else()
  # What fmt.cpp must instantiate differs by version. Header-only mode is only slower to build.
  add_library(fhash_fmt INTERFACE)
  target_link_libraries(fhash_fmt INTERFACE fmt::fmt-header-only)
endif()

# fhash_layer(NAME [USES layer...] [ONLY] [LIBRARIES library...]) builds the folder NAME.
# It may include the layers that it USES and, unless ONLY is given, all that those may include.
# scripts/check-layers reads these calls and enforces that.
function(fhash_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer ONLY "" "USES;LIBRARIES")
  list(TRANSFORM layer_USES PREPEND fhash_)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(fhash_${name} STATIC ${sources})
  target_include_directories(fhash_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fhash_${name}
    PUBLIC ${layer_USES} fhash_fmt Threads::Threads PRIVATE ${layer_LIBRARIES})
  fhash_speed_up_build(fhash_${name})
  set(fhash_layers ${fhash_layers} ${name} PARENT_SCOPE)
endfunction()

fhash_layer(base LIBRARIES utf8proc)
fhash_layer(hash USES base kernels LIBRARIES sodium xxhash z)
fhash_layer(fs USES base LIBRARIES uring utf8proc)
fhash_layer(text USES fs LIBRARIES expat nlohmann_json::nlohmann_json sodium utf8proc)
fhash_layer(sign USES text hash LIBRARIES sodium)
fhash_layer(entry USES hash fs LIBRARIES xxhash)
fhash_layer(pipeline USES entry)
fhash_layer(walk USES pipeline sign text)
fhash_layer(manifest USES pipeline sign text LIBRARIES nlohmann_json::nlohmann_json xxhash)
fhash_layer(lists USES pipeline sign text LIBRARIES nlohmann_json::nlohmann_json)
fhash_layer(compare USES walk)
fhash_layer(parity USES pipeline)
fhash_layer(container USES walk LIBRARIES z ${CMAKE_DL_LIBS})
fhash_layer(debian USES compare container lists)
fhash_layer(baseline USES manifest parity debian LIBRARIES nlohmann_json::nlohmann_json xxhash)
fhash_layer(source USES baseline container)
# One for each job. None may include another.
fhash_layer(record USES source LIBRARIES nlohmann_json::nlohmann_json)
fhash_layer(verify USES source)
fhash_layer(repair USES source)
fhash_layer(missing USES source)
fhash_layer(copy USES source)
fhash_layer(dedup USES baseline LIBRARIES nlohmann_json::nlohmann_json xxhash)

# An older liburing has its own struct open_how, which clashes with the kernel's.
set_source_files_properties(fs/batch_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# libarchive is loaded at run time, which a static program cannot do.
target_include_directories(fhash_container SYSTEM PUBLIC ${archive_INCLUDE_DIR})
target_compile_definitions(fhash_container PRIVATE $<$<BOOL:${FHASH_STATIC}>:FHASH_STATIC>)

if(TARGET isal)
  target_link_libraries(fhash_parity PRIVATE isal)
  target_compile_definitions(fhash_parity PRIVATE FHASH_ISAL)
endif()

# Full optimisation takes half as long again to build, so it goes where the time is spent.
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
  foreach(layer base fs entry pipeline walk container manifest compare)
    target_compile_options(fhash_${layer} PRIVATE -O2)
  endforeach()
  foreach(layer text sign lists parity debian baseline source record verify repair missing copy dedup)
    target_compile_options(fhash_${layer} PRIVATE -O1)
  endforeach()
  set_source_files_properties(text/json_object.cpp manifest/entry_json.cpp dedup/chunker.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
endif()

# Optimising under a sanitizer takes longer than the tests do, except where each byte is touched
# and in the parser that is fuzzed most.
if(FHASH_SANITIZE)
  foreach(layer base hash lists)
    target_compile_options(fhash_${layer} PRIVATE -O1)
  endforeach()
  set_source_files_properties(dedup/chunker.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()

set(fhash_layers ${fhash_layers} PARENT_SCOPE)
