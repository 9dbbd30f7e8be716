# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)

set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(MAKE_DIRECTORY ${manuals})
add_custom_command(
  TARGET statefsck POST_BUILD
  COMMAND statefsck man >${manuals}/statefsck.1
  COMMAND statefsck completion bash >${manuals}/statefsck
  COMMAND statefsck completion fish >${manuals}/statefsck.fish)

install(TARGETS statefsck)

# The program needs a newer C++ runtime than Debian 12 has, so it is installed with the compiler's.
set(runtime_destination lib/statefsck)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/runtime)
separate_arguments(compiler_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
foreach(soname libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${compiler_flags} -print-file-name=${soname} OUTPUT_VARIABLE library
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${library} library)
  cmake_path(GET library PARENT_PATH runtime_directory)
  set_property(TARGET statefsck APPEND PROPERTY BUILD_RPATH ${runtime_directory})
  list(APPEND CMAKE_BUILD_RPATH ${runtime_directory}) # For the tests.
  add_custom_command(TARGET statefsck POST_BUILD COMMAND ${CMAKE_STRIP} --strip-unneeded -o runtime/${soname} ${library})
  install(FILES ${PROJECT_BINARY_DIR}/runtime/${soname} DESTINATION ${runtime_destination})
endforeach()
set_target_properties(statefsck PROPERTIES INSTALL_RPATH $ORIGIN/../${runtime_destination})
install(DIRECTORY licenses/gcc-runtime DESTINATION ${CMAKE_INSTALL_DOCDIR}/libraries)

install(FILES ${manuals}/statefsck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manuals}/statefsck DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manuals}/statefsck.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The statefsck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fsck for the recovery state of YARN ResourceManagers and Spark Masters")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/runtime)
set(CPACK_STRIP_FILES ON)
include(CPack)
