# What `cmake --install` and `cpack` deliver.
include(GNUInstallDirs)

install(TARGETS fhash)

# Under these names fhash acts as the GNU program. They stay off PATH until a user puts them there.
set(links ${PROJECT_BINARY_DIR}/libexec/fhash)
set(staged_links ${PROJECT_BINARY_DIR}/packaging/links)
file(MAKE_DIRECTORY ${links} ${staged_links})
file(RELATIVE_PATH installed_program
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/fhash ${CMAKE_INSTALL_FULL_BINDIR}/fhash)
foreach(name sha256sum sha224sum sha384sum sha512sum sha1sum md5sum b2sum)
  file(CREATE_LINK ../../fhash ${links}/${name} SYMBOLIC)
  file(CREATE_LINK ${installed_program} ${staged_links}/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${staged_links}/ DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/fhash)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/manpages/*.[1-8])
foreach(page ${pages})
  string(REGEX MATCH ".$" section ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()

set(completions ${CMAKE_CURRENT_LIST_DIR}/completions)
install(FILES ${completions}/fhash.bash RENAME fhash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completions}/fhash.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

file(GLOB rules CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/rules/*.rules)
install(FILES ${rules} DESTINATION ${CMAKE_INSTALL_DATADIR}/fhash)

# These depend on the prefix, which `cmake --install --prefix` and cpack choose after configuring.
configure_file(${CMAKE_CURRENT_LIST_DIR}/install_for_prefix.cmake.in
               packaging/install_for_prefix.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/packaging/install_for_prefix.cmake)

install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fhash developers")
set(CPACK_PACKAGE_DESCRIPTION
    "fhash hashes file trees, verifies them against signed manifests and other
tools' checksum lists, and finds duplicate files and chunks.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/cpack/compress_pages.cmake)
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/cpack/correct_installed_size.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
if(NOT FHASH_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # It is loaded at run time, so dpkg-shlibdeps does not see it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13 | libarchive13t64")
endif()
include(CPack)
