fhash_unit_tests(kernels kernels)

if(fhash_assembly STREQUAL x86)
  enable_language(ASM_NASM)
  set(firmware ${CMAKE_CURRENT_BINARY_DIR}/firmware.rom)
  add_custom_command(
    OUTPUT ${firmware}
    COMMAND ${CMAKE_ASM_NASM_COMPILER} -f bin -o ${firmware} ${CMAKE_CURRENT_LIST_DIR}/x86/firmware.asm
    DEPENDS kernels/x86/firmware.asm)
  target_sources(kernels_tests PRIVATE
    kernels/x86/bochs_test.cpp kernels/assembly/registers_test.cpp kernels/x86/registers.asm
    ${firmware})
  target_compile_definitions(kernels_tests PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:FHASH_FIRMWARE=\"${firmware}\">")
elseif(fhash_assembly STREQUAL arm)
  enable_language(ASM)
  target_sources(kernels_tests PRIVATE kernels/assembly/registers_test.cpp kernels/arm/registers.S)
  add_test(NAME kernel_objects COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CURRENT_LIST_DIR}/arm/check-objects
      ${CMAKE_ASM_COMPILER} ${CMAKE_OBJDUMP} ${CMAKE_READELF} $<TARGET_OBJECTS:fhash_kernels>)
endif()

# For scripts/test-arm. Every build knows of it, so that clang-tidy does.
add_library(hide_hwcaps MODULE EXCLUDE_FROM_ALL preload/hide_hwcaps.cpp)
target_link_libraries(hide_hwcaps PRIVATE ${CMAKE_DL_LIBS})
