find_package(GTest REQUIRED)

# Tests spend their time in statefsck and in the servers, so they are compiled for a quick build.
function(add_test_code target)
  cmake_parse_arguments(arg "LIBRARY" "" "SOURCES;LINKS" ${ARGN})
  if(arg_LIBRARY)
    add_library(${target} STATIC ${arg_SOURCES})
  else()
    add_executable(${target} ${arg_SOURCES})
  endif()
  target_link_libraries(${target} PUBLIC ${arg_LINKS})
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_test_code(test_support LIBRARY
  SOURCES support/app_defects.cc support/corruption_kinds.cc support/defects.cc support/files.cc
    support/hdfs_cluster.cc support/large_store.cc support/oracle.cc support/process.cc
    support/proxy.cc support/random_corruption.cc support/read_fault_proxy.cc
    support/secret_defects.cc support/spark_store.cc support/storage_defects.cc
    support/store_defects.cc support/temporary_store.cc support/zookeeper_server.cc
  LINKS statefsck_library)
target_compile_definitions(
  test_support
  PUBLIC STATEFSCK_PROGRAM="$<TARGET_FILE:statefsck>"
         STATEFSCK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
         STATEFSCK_SERVERS="${PROJECT_BINARY_DIR}/servers")
add_dependencies(test_support statefsck)

add_test_code(quick_tests
  SOURCES formats/properties_test.cc formats/protobuf_salvage_test.cc formats/redaction_test.cc
    formats/replies_test.cc formats/sidecar_test.cc formats/text_test.cc scanners/archive_test.cc
    scanners/check_test.cc scanners/configuration_test.cc scanners/defects_test.cc
    scanners/evidence_test.cc scanners/finding_types_test.cc scanners/leveldb_test.cc
    scanners/malformed_input_test.cc scanners/spark_test.cc scanners/zookeeper_test.cc
    repair/convergence_test.cc repair/copies_test.cc repair/copy_access_test.cc
    repair/interruption_test.cc repair/liveness_test.cc repair/loss_grade_test.cc
    repair/parallel_planning_test.cc repair/plan_executor_test.cc repair/planner_test.cc
    repair/prune_test.cc repair/resume_test.cc commands/commands_test.cc commands/input_test.cc
    commands/query_commands_test.cc commands/reports_test.cc commands/suggestions_test.cc
    commands/terminal_test.cc fuzz/corpus_test.cc fuzz/targets.cc
  LINKS test_support GTest::gmock_main)

# Each shard keeps its JVMs for all of its cases.
find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED) # Writes what our own client must read.
add_test_code(conformance_tests
  SOURCES conformance/defects_test.cc conformance/hdfs_test.cc conformance/live_daemon_test.cc
    conformance/lost_reply_test.cc conformance/matrix_test.cc conformance/prune_copy_test.cc
    conformance/random_corruption_test.cc conformance/read_failure_test.cc conformance/spark_test.cc
    conformance/zookeeper_acl_test.cc conformance/zookeeper_client_test.cc
    conformance/zookeeper_files_test.cc
  LINKS test_support GTest::gmock_main ${ZOOKEEPER_LIBRARY})
target_compile_definitions(conformance_tests PRIVATE THREADED) # Declares its calls that wait.
foreach(suite conformance quick)
  foreach(shard 0 1)
    add_test(NAME ${suite}-${shard} COMMAND ${suite}_tests --gtest_brief=1)
    set_tests_properties(${suite}-${shard} PROPERTIES TIMEOUT 20000 ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endforeach()

add_library(failing_writes MODULE repair/failing_writes.cc)
target_compile_definitions(quick_tests PRIVATE STATEFSCK_FAILING_WRITES="$<TARGET_FILE:failing_writes>")
target_compile_options(failing_writes PRIVATE -fno-sanitize=all)
target_link_options(failing_writes PRIVATE -fno-sanitize=all)
add_dependencies(quick_tests failing_writes)

if(STATEFSCK_SANITIZE STREQUAL "address")
  add_executable(statefsck_fuzz fuzz/entry.cc fuzz/targets.cc)
  target_link_libraries(statefsck_fuzz PRIVATE test_support -fsanitize=fuzzer)
else()
  add_test_code(fuzz_entry LIBRARY SOURCES fuzz/entry.cc LINKS test_support) # For the linter.
endif()

add_test_code(statefsck_bench SOURCES bench/bench.cc bench/peers.cc bench/sweep.cc bench/timing.cc LINKS test_support)
target_compile_options(statefsck_bench PRIVATE -O1)
