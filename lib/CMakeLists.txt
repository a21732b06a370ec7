# Libraries that come without a CMake package on some distributions.
function(fhash_import name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

fhash_import(sodium sodium.h)
fhash_import(utf8proc utf8proc.h)
fhash_import(xxhash xxhash.h)
find_package(nlohmann_json 3.10 REQUIRED)

# One target for each layer. A layer sees only the layers that it names.
function(fhash_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(fhash_${name} STATIC ${sources})
  target_include_directories(fhash_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fhash_${name} ${ARGN})
endfunction()

fhash_layer(base PUBLIC Threads::Threads)
fhash_layer(hash PUBLIC fhash_base fhash_kernels)
fhash_layer(fs PUBLIC fhash_base)
fhash_layer(text PUBLIC fhash_fs PRIVATE nlohmann_json::nlohmann_json sodium utf8proc)
fhash_layer(sign PUBLIC fhash_text fhash_hash PRIVATE sodium)
fhash_layer(entry PUBLIC fhash_hash fhash_fs PRIVATE xxhash)
fhash_layer(pipeline PUBLIC fhash_hash fhash_fs)
fhash_layer(walk PUBLIC fhash_entry fhash_pipeline fhash_sign)
fhash_layer(manifest PUBLIC fhash_entry fhash_text PRIVATE nlohmann_json::nlohmann_json)
fhash_layer(lists PUBLIC fhash_entry fhash_text PRIVATE utf8proc)
fhash_layer(compare PUBLIC fhash_entry fhash_text)
fhash_layer(dedup PUBLIC fhash_walk PRIVATE xxhash)
fhash_layer(ops PUBLIC fhash_compare fhash_walk fhash_manifest fhash_lists)
