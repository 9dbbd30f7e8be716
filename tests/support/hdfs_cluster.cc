#include "tests/support/hdfs_cluster.h"

#include "tests/support/oracle.h"

namespace statefsck::test {

HdfsCluster::HdfsCluster(const ArgumentList& features)
    : daemon_(ArgumentList{GetServerPath("hdfs/cluster"), temporary_directory_ / "cluster"} +
              features),
      info_(daemon_.ReceiveResponse()) {}

Json HdfsCluster::SendCommand(const std::string& command, Json fields) {
  fields["do"] = command;
  Json reply = daemon_.SendRequest(fields);
  if (reply.contains("harness_error")) throw Error("{}: {}", command, reply.dump());
  return reply;
}

std::string HdfsCluster::RunHdfsShell(const ArgumentList& arguments) {
  const Json reply = SendCommand("shell", {{"args", arguments}});
  // fsck exits 1 if it finds corruption, and -get if it skips a file.
  if (reply["exit"] != 0 && arguments[0] != "fsck" && arguments[0] != "-get")
    throw Error("{}", reply.dump());
  return reply["out"];
}

void HdfsCluster::LoadStore(const std::string& directory) {
  RunHdfsShell({"-rm", "-r", "-f", "-skipTrash", "/rmstore"});
  SendCommand("put", {{"local", directory + "/FSRMStateRoot"}, {"path", "/rmstore/FSRMStateRoot"}});
}

}  // namespace statefsck::test
