find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_executable(fhash ${sources})
set_target_properties(fhash PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(fhash PRIVATE FHASH_VERSION="${PROJECT_VERSION}")
target_link_libraries(fhash PRIVATE fhash_ops fhash_dedup CLI11::CLI11)

# spdlog and fmt are compiled in from their headers, and the C++ runtime is linked in: loading
# the three as shared libraries takes longer than hashing a small tree.
get_target_property(spdlog_headers spdlog::spdlog INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(spdlog_definitions spdlog::spdlog INTERFACE_COMPILE_DEFINITIONS)
target_include_directories(fhash SYSTEM PRIVATE ${spdlog_headers})
if("SPDLOG_FMT_EXTERNAL" IN_LIST spdlog_definitions)
  target_compile_definitions(fhash PRIVATE SPDLOG_FMT_EXTERNAL FMT_HEADER_ONLY)
endif()
if(FHASH_STATIC)
  target_link_options(fhash PRIVATE -static)
elseif(NOT FHASH_SANITIZE)
  target_link_options(fhash PRIVATE -static-libstdc++ -static-libgcc)
endif()
