# Every tool and library that the build needs, with its least version.
include(CheckCXXSourceCompiles)

function(fhash_require_version name found least)
  if(found VERSION_LESS least)
    message(FATAL_ERROR "fhash needs ${name} ${least} or later, and this is ${found}")
  endif()
endfunction()

# fhash_require(NAME LEAST CODE [INCLUDE_DIR]) stops unless CODE compiles.
function(fhash_require name least code)
  string(MAKE_C_IDENTIFIER "has ${name} ${least}" result)
  set(CMAKE_REQUIRED_INCLUDES ${ARGN})
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles("${code}" ${result})
  if(NOT ${result})
    unset(${result} CACHE)
    message(FATAL_ERROR "fhash needs ${name} ${least} or later")
  endif()
endfunction()

# fhash_import(NAME LEAST HEADER CONDITION) makes a target of a library that has no CMake package.
# CONDITION tests the header's version, or names something that came with the least one.
function(fhash_import name least header condition)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  fhash_require(lib${name} ${least} "#include <${header}>\nstatic_assert(${condition});"
                ${${name}_INCLUDE_DIR})
  add_library(${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  fhash_require_version(GCC ${CMAKE_CXX_COMPILER_VERSION} 11)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  fhash_require_version(Clang ${CMAKE_CXX_COMPILER_VERSION} 14)
endif()

if(fhash_assembly STREQUAL x86)
  enable_language(ASM_NASM)
  execute_process(COMMAND ${CMAKE_ASM_NASM_COMPILER} -v OUTPUT_VARIABLE nasm_version)
  string(REGEX MATCH "[0-9]+[.][0-9]+" nasm_version "${nasm_version}")
  # An older one cannot write the note that marks the kernels as fit for CET.
  fhash_require_version(NASM "${nasm_version}" 2.15)
elseif(fhash_assembly STREQUAL arm)
  enable_language(ASM)
  fhash_require(binutils 2.30 [[asm(".arch armv8.2-a+sha3");]])
endif()

fhash_require(glibc 2.30 "#include <dirent.h>\nstatic_assert(sizeof &getdents64);")
fhash_require("the headers of Linux" 5.8
  "#include <linux/stat.h>\nstatic_assert(STATX_ATTR_MOUNT_ROOT != 0);")

find_package(Threads REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(spdlog 1.9 REQUIRED)

fhash_import(cap 2 sys/capability.h "sizeof &cap_to_text")
fhash_import(expat 2 expat.h "XML_MAJOR_VERSION >= 2")
fhash_import(sodium 1.0.15 sodium.h "sizeof &sodium_base64_encoded_len")
fhash_import(uring 0.7 liburing.h "sizeof &io_uring_cq_eventfd_enabled")
fhash_import(utf8proc 2.2 utf8proc.h "sizeof &utf8proc_NFKC_Casefold")
# Before this version, XXH3 gave other digests.
fhash_import(xxhash 0.8 xxhash.h "XXH_VERSION_NUMBER >= 800")
fhash_import(z 1.2.9 zlib.h "sizeof &crc32_z")

# libarchive is loaded at run time, so only its header is needed. It reads zstd from this version.
find_path(archive_INCLUDE_DIR archive.h REQUIRED)
fhash_require(libarchive 3.3.3
  "#include <archive.h>\nstatic_assert(ARCHIVE_VERSION_NUMBER >= 3003003);" ${archive_INCLUDE_DIR})

# Debian has no static ISA-L. A build without it says so when it is asked for parity.
find_library(isal_LIBRARY isal)
if(FHASH_PARITY AND isal_LIBRARY)
  fhash_import(isal 2.19 isa-l/crc.h "sizeof &crc32_gzip_refl")
else()
  message(STATUS "Building without ISA-L, and so without parity")
endif()
