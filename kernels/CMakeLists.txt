file(GLOB sources CONFIGURE_DEPENDS *.cpp portable/*.cpp)
add_library(fhash_kernels STATIC ${sources})
target_include_directories(fhash_kernels PUBLIC ${PROJECT_SOURCE_DIR})
