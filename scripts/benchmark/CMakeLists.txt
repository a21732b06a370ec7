# The peers' libraries are optional, and their driver is built only when asked for by name.
find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
find_library(ipsec_mb_LIBRARY IPSec_MB)
find_library(rhash_LIBRARY rhash)

if(OpenSSL_FOUND AND ipsec_mb_LIBRARY AND rhash_LIBRARY)
  add_executable(peer_kernels EXCLUDE_FROM_ALL peer_kernels.cpp)
  set_target_properties(peer_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(peer_kernels PRIVATE
    fhash_hash OpenSSL::Crypto ${ipsec_mb_LIBRARY} ${rhash_LIBRARY})
endif()

add_executable(read_tree EXCLUDE_FROM_ALL read_tree.cpp)
set_target_properties(read_tree PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(read_tree PRIVATE fhash_fs)
