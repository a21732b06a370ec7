# One target for each layer. A layer sees only the layers that it names.
function(fhash_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(fhash_${name} STATIC ${sources})
  target_include_directories(fhash_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fhash_${name} ${ARGN})
endfunction()

fhash_layer(base PUBLIC Threads::Threads)
fhash_layer(hash PUBLIC fhash_base fhash_kernels)
