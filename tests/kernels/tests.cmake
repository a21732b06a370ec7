fhash_unit_tests(kernels kernels)

if(FHASH_ASM)
  enable_language(ASM_NASM)
  set(firmware ${CMAKE_CURRENT_BINARY_DIR}/firmware.rom)
  add_custom_command(
    OUTPUT ${firmware}
    COMMAND ${CMAKE_ASM_NASM_COMPILER} -f bin -o ${firmware} ${CMAKE_CURRENT_LIST_DIR}/x86/firmware.asm
    DEPENDS kernels/x86/firmware.asm)
  target_sources(kernels_tests PRIVATE
    kernels/x86/bochs_test.cpp kernels/x86/registers_test.cpp kernels/x86/registers.asm ${firmware})
  target_compile_definitions(kernels_tests PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:FHASH_FIRMWARE=\"${firmware}\">")
endif()
