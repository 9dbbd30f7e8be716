# Every source directory, in dependency order. A directory may include only itself and directories
# above it in this file; tests/include_order.sh enforces that.

add_module(formats checksum.cc compression.cc digest.cc redaction.cc text.cc time.cc)
add_module(formats/hadoop checksum_file.cc)
add_module(formats/java scala.cc stream.cc)
add_module(formats/leveldb coding.cc record_log.cc table.cc)
add_module(formats/zookeeper
  acl.cc exports.cc jute.cc log.cc protocol.cc snapshot.cc transaction.cc tree.cc)
add_module(formats/hdfs shell_output.cc transfer.cc)
add_module(formats/yarn
  credentials.cc daemon_log.cc delegation.cc ids.cc protobuf_salvage.cc proxy_ca.cc release.cc
  writable.cc)
add_module(formats/spark codec.cc record.cc release.cc)
add_module(formats/plan envelope.cc)

add_module(scanners/core arena.cc blob.cc finding.cc parallel.cc source.cc)
add_module(scanners/io connection.cc decompression_buffer.cc file.cc)
add_module(scanners/config hadoop_properties.cc namenodes.cc)
add_module(scanners/sources
  archive.cc directory.cc memory.cc overlay.cc revision_history.cc storage.cc subtree_cache.cc)
add_module(scanners/leveldb database_files.cc database_source.cc memory_env.cc)
add_module(scanners/zookeeper
  data_directory.cc ensemble.cc history.cc replay.cc server_source.cc session.cc tree_source.cc)
add_module(scanners/hdfs
  block_reader.cc client.cc datanodes.cc evidence_overlay.cc hdfs_source.cc listing.cc)
add_module(scanners/discovery backup_series.cc storage_candidate.cc store.cc)
add_module(scanners/queries diff.cc id_list.cc selection.cc statistics.cc timeline.cc)
add_module(scanners/yarn
  app_rules.cc app_view.cc configuration.cc daemon_identity.cc entry_rules.cc fields.cc
  filesystem_layout.cc inventory.cc inventory_summary.cc layout.cc leveldb_layout.cc log_rules.cc
  queue_files.cc queues.cc record_digests.cc record_validation.cc records.cc rows.cc rule_context.cc
  rules.cc scan.cc secret_rules.cc store_kind.cc store_rules.cc summarizer.cc znode_rules.cc
  zookeeper_layout.cc)
add_module(scanners/spark configuration.cc inventory.cc layout.cc records.cc rules.cc)

add_module(repair/io file_writer.cc)
add_module(repair/core change.cc masked_acl.cc plan.cc plan_builder.cc progress.cc)
add_module(repair/journal journal_directory.cc plan_file.cc unfinished_run.cc)
add_module(repair/targets
  directory_target.cc hdfs_target.cc leveldb_target.cc liveness.cc remote_lock.cc target.cc
  zookeeper_files_target.cc zookeeper_server_target.cc)
add_module(repair/execution
  copy_access.cc hdfs_script.cc local_copy.cc plan_executor.cc remote_copy.cc staged_directory.cc)
add_module(repair/yarn
  app_repair.cc app_resolution.cc app_salvage.cc convert.cc directory_repair.cc epoch_repair.cc
  parallel_planning.cc permission_repair.cc planner.cc prune.cc repair_context.cc secret_repair.cc
  write_guard.cc)
add_module(repair/spark convert.cc planner.cc write_guard.cc)

add_module(src/context context.cc selectors.cc store_filter.cc)
add_module(src/reports
  json.cc junit.cc markdown.cc prometheus.cc report.cc table.cc terminal.cc text.cc)
add_module(src/reports/html charts.cc page.cc)
add_module(src/drivers driver.cc spark.cc yarn.cc)
add_module(src/registry registry.cc)
add_module(src/commands
  apply.cc check.cc confirmation.cc copy.cc diff.cc explain.cc list.cc list_raw.cc plan_workflow.cc
  prune.cc repair.cc show.cc stats.cc timeline.cc undo.cc)
add_module(src/cli allocation.cc command_line.cc main.cc manual.cc)
