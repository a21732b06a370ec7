file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_library(fhash_app STATIC ${sources})
target_compile_definitions(fhash_app PRIVATE FHASH_VERSION="${PROJECT_VERSION}")
list(TRANSFORM fhash_layers PREPEND fhash_ OUTPUT_VARIABLE layers)
target_link_libraries(fhash_app PRIVATE ${layers} CLI11::CLI11 cap)
fhash_speed_up_build(fhash_app)

# One unity file for each folder. CLI11 and spdlog keep a file each, so that no other code sees them.
set_target_properties(fhash_app PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(folder cli commands coreutils options reports terminal)
  file(GLOB group ${folder}/*.cpp)
  set_source_files_properties(${group} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_source_files_properties(cli/command_line.cpp terminal/console.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

# No hot loop is in app, so it is not worth the time that full optimisation takes.
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
  target_compile_options(fhash_app PRIVATE -Og)
  # This inlines the ceil() in spdlog's use of fmt, for which libm would be loaded.
  set_source_files_properties(terminal/console.cpp PROPERTIES
    COMPILE_OPTIONS "-O1;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
endif()

# The linker keeps the first copy of each template, so lib's fully optimised objects go first.
list(TRANSFORM layers REPLACE .+ "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_executable(fhash ${objects})
if(fmt_VERSION_MAJOR EQUAL 9)
  target_sources(fhash PRIVATE $<TARGET_OBJECTS:fhash_fmt>)
endif()
set_target_properties(fhash PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fhash PRIVATE fhash_app)

# spdlog is compiled in from its headers, and the C++ runtime is linked in: loading
# them as shared libraries takes longer than hashing a small tree.
get_target_property(spdlog_headers spdlog::spdlog INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(spdlog_definitions spdlog::spdlog INTERFACE_COMPILE_DEFINITIONS)
target_include_directories(fhash_app SYSTEM PRIVATE ${spdlog_headers})
if("SPDLOG_FMT_EXTERNAL" IN_LIST spdlog_definitions)
  target_compile_definitions(fhash_app PRIVATE SPDLOG_FMT_EXTERNAL)
endif()
if(FHASH_STATIC)
  target_link_options(fhash PRIVATE -static)
elseif(NOT FHASH_SANITIZE)
  target_link_options(fhash PRIVATE -static-libstdc++ -static-libgcc)
endif()
