# Run by cpack on the finished packages. It has counted the program again for each link to it.
list(FILTER CPACK_PACKAGE_FILES INCLUDE REGEX "\\.deb$")
foreach(package ${CPACK_PACKAGE_FILES})
  set(tree "${package}.tree")
  execute_process(COMMAND dpkg-deb --raw-extract "${package}" "${tree}" COMMAND_ERROR_IS_FATAL ANY)

  # As deb-substvars(5) defines it: each file in whole KiB, and 1 for anything else.
  set(kibibytes 0)
  file(GLOB_RECURSE paths LIST_DIRECTORIES true RELATIVE "${tree}" "${tree}/*")
  list(FILTER paths EXCLUDE REGEX "^DEBIAN")
  foreach(path ${paths})
    set(bytes 1)
    if(NOT IS_SYMLINK "${tree}/${path}" AND NOT IS_DIRECTORY "${tree}/${path}")
      file(SIZE "${tree}/${path}" bytes)
    endif()
    math(EXPR kibibytes "${kibibytes} + (${bytes} + 1023) / 1024")
  endforeach()

  file(READ "${tree}/DEBIAN/control" control)
  string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${kibibytes}" control "${control}")
  file(WRITE "${tree}/DEBIAN/control" "${control}")
  execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip --build "${tree}" "${package}"
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE "${tree}")
endforeach()
