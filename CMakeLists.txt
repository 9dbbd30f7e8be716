cmake_minimum_required(VERSION 4.4)
project(statefsck VERSION 0.1.0 LANGUAGES CXX)

# Clang builds only the sanitized variants, with GCC's standard library.
set(min_version_GNU 16)
set(min_version_Clang 22)
if(NOT CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL "${min_version_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "statefsck requires GCC ${min_version_GNU}, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to GCC's g++.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fno-plt -DNDEBUG")
# The libraries' headers cost more to parse than our code, so files are compiled in batches.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
option(STATEFSCK_WERROR "Treat warnings as errors" OFF)
if(STATEFSCK_WERROR)
  add_compile_options(-Werror)
endif()

set(STATEFSCK_SANITIZE "" CACHE STRING "With Clang: address (with undefined, and ready to fuzz) or thread")
if(STATEFSCK_SANITIZE)
  string(REPLACE "address" "address,undefined,fuzzer-no-link" sanitizers ${STATEFSCK_SANITIZE})
  add_compile_options(-O1 -gline-tables-only -DNDEBUG -DSTATEFSCK_SANITIZED -Wno-deprecated-declarations -D_GLIBCXX_ASSERTIONS
                      -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${sanitizers})
endif()

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(leveldb REQUIRED)
find_package(LibArchive REQUIRED)
find_package(mimalloc REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
set(Protobuf_USE_STATIC_LIBS ON) # Decoding makes many small calls into it.
find_package(Protobuf REQUIRED)
find_package(pugixml REQUIRED)
find_package(RapidJSON REQUIRED)
find_package(Snappy REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET liblz4 liblzf libzstd)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

set(protos
  formats/hdfs/transfer.proto formats/node.proto formats/plan/plan.proto formats/yarn/options.proto
  formats/yarn/records.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${generated}/\\1.pb.cc" OUTPUT_VARIABLE proto_sources)
list(TRANSFORM proto_sources REPLACE "cc$" "h" OUTPUT_VARIABLE proto_headers)
add_custom_command(
  OUTPUT ${proto_sources} ${proto_headers}
  COMMAND protobuf::protoc --cpp_out=${generated} ${protos}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${protos})
add_library(messages STATIC ${proto_sources})
set_target_properties(messages PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(messages SYSTEM PUBLIC ${generated})
target_link_libraries(messages PUBLIC protobuf::libprotobuf)

add_library(dependencies INTERFACE)
target_include_directories(dependencies INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(
  dependencies
  INTERFACE messages Boost::filesystem CURL::libcurl fmt::fmt leveldb::leveldb LibArchive::LibArchive
            nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::codecs PkgConfig::deflate
            PkgConfig::isal PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash pugixml::pugixml
            Snappy::snappy spdlog::spdlog Threads::Threads)

# Everything but the command line, for the program and the tests.
add_library(statefsck_library STATIC)
target_link_libraries(statefsck_library PUBLIC dependencies)
add_executable(statefsck)
target_link_libraries(statefsck PRIVATE statefsck_library)

# Makes `directory` a target, named with "_" for "/". The targets are object libraries without
# dependencies on each other, so that they compile in parallel.
function(add_module directory)
  if(NOT ARGN)
    return()
  endif()
  string(REPLACE / _ target ${directory})
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${directory}/)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE dependencies)
  if(directory STREQUAL src/cli)
    target_link_libraries(statefsck PRIVATE ${target})
  else()
    target_link_libraries(statefsck_library PRIVATE ${target})
  endif()
endfunction()
include(cmake/modules.cmake)
if(STATEFSCK_SANITIZE)
  # RapidJSON 1.1 adds to a null pointer to learn that its empty buffer must grow.
  target_compile_options(src_reports PRIVATE -fno-sanitize=pointer-overflow)
endif()

set(html ${PROJECT_SOURCE_DIR}/src/reports/html)
file(READ ${html}/page.css page_style)
file(READ ${html}/page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${html}/page.css ${html}/page.js)
configure_file(${html}/assets.h.in ${generated}/src/reports/html/assets.h @ONLY)

target_link_libraries(src_cli PRIVATE CLI11::CLI11)
if(NOT STATEFSCK_SANITIZE)
  # It replaces malloc, though nothing names it. A plan is made of many small messages.
  target_link_libraries(statefsck PRIVATE -Wl,--push-state,--no-as-needed mimalloc -Wl,--pop-state)
endif()
target_compile_definitions(src_cli PRIVATE STATEFSCK_VERSION="${PROJECT_VERSION}")
# Parsing the command line takes no time, and optimising its templates takes a lot.
target_compile_options(src_cli PRIVATE $<$<CONFIG:Release>:-O1>)
include(cmake/install.cmake)

option(STATEFSCK_TESTS "Build the tests and the benchmark, which need more packages" OFF)
if(STATEFSCK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
