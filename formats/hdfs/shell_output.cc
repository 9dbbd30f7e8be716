#include "formats/hdfs/shell_output.h"

#include "formats/text.h"

namespace statefsck::hdfs {
namespace {

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view ConsumeWord(std::string_view& text) {
  text = TrimWhitespace(text);
  return ConsumeUntil(text, ' ');
}

// Returns `text` without its "hdfs://host:port" prefix.
std::string StripUriAuthority(std::string_view text) {
  if (const size_t scheme = text.find("://");
      scheme != std::string_view::npos && !text.starts_with('/')) {
    text.remove_prefix(std::min(text.find('/', scheme + 3), text.size()));
  }
  return std::string(text);
}

// "-rw-r--r--   1 yarn hadoop   23 2027-01-02 16:33 /path"
bool ReadListingLine(std::string_view line, ShellOutput& output) {
  const std::string_view mode = ConsumeWord(line);
  if (mode.size() < 10 || mode.size() > 11 ||
      mode.find_first_not_of("-drwxtT+") != std::string_view::npos)
    return false;
  Metadata metadata;
  if (const auto replication = ParseInteger<int>(ConsumeWord(line)))
    metadata.set_replication(*replication);
  metadata.set_owner(std::string(ConsumeWord(line)));
  metadata.set_group(std::string(ConsumeWord(line)));
  // With -h the size is rounded, and followed by a unit.
  const auto length = ParseInteger<uint64_t>(ConsumeWord(line));
  if (ConsumeWord(line).size() == 1) {
    ConsumeWord(line);
  } else if (length) {
    metadata.set_length(*length);
  }
  if (!Contains(ConsumeWord(line), ":") || TrimWhitespace(line).empty()) return false;
  uint32_t bits = 0;
  for (const char letter : mode.substr(1, 9))
    bits = bits << 1 | (letter != '-' && letter != 'T' ? 1 : 0);
  metadata.set_mode(bits);
  HdfsPathStatus& path_status = output.paths[StripUriAuthority(TrimWhitespace(line))];
  path_status.directory = mode[0] == 'd';
  path_status.metadata.MergeFrom(metadata);
  return true;
}

// Parses a line of fsck output. Returns the status of the path that it names, or null. Without
// -files, fsck prints a dot for each healthy file.
HdfsPathStatus* ReadFsckLine(std::string_view line, ShellOutput& output) {
  if (line.starts_with("blk_")) {
    const size_t path = line.find('/');
    if (path == std::string_view::npos) return nullptr;
    HdfsPathStatus& path_status = output.paths[std::string(line.substr(path))];
    path_status.damaged = true;
    return &path_status;
  }
  line.remove_prefix(std::min(line.find_first_not_of('.'), line.size()));
  if (!line.starts_with('/')) return nullptr;
  if (ConsumeSuffix(line, " <dir>")) {
    output.paths[std::string(line)].directory = true;
    return &output.paths[std::string(line)];
  }
  for (const std::string_view marker : {": CORRUPT ", ": MISSING "}) {
    if (Contains(line, marker) && !Contains(line, " bytes, "))
      return &output.paths[std::string(line.substr(0, line.find(marker)))];
  }
  const size_t bytes = line.find(" bytes, ");
  if (bytes == std::string_view::npos) return nullptr;
  const size_t space = line.rfind(' ', bytes - 1);
  const auto length = ParseInteger<uint64_t>(line.substr(space + 1, bytes - space - 1));
  if (!length) return nullptr;
  HdfsPathStatus& path_status = output.paths[std::string(line.substr(0, space))];
  path_status.metadata.set_length(*length);
  path_status.open = path_status.open || Contains(line, "OPENFORWRITE");
  return &path_status;
}

}  // namespace

bool ShellOutput::Add(std::string_view text) {
  bool is_recognized = false;
  HdfsPathStatus* file = nullptr;
  while (!text.empty()) {
    std::string_view line = TrimWhitespace(ConsumeUntil(text, '\n'));
    if (HdfsPathStatus* parsed_status = ReadFsckLine(line, *this)) {
      file = parsed_status;
      file->damaged = file->damaged || Contains(line, " MISSING ") || Contains(line, " CORRUPT ");
    } else if (line.ends_with("MISSING!") ||
               ((line.starts_with("MISSING ") || line.starts_with("CORRUPT ")) &&
                Contains(line, " blocks of total size"))) {
      if (file != nullptr) file->damaged = true;
    } else if (line.starts_with("Live datanodes (")) {
      dead_datanodes = dead_datanodes.value_or(0);
    } else if (Consume(line, "Dead datanodes (")) {
      dead_datanodes = std::max(dead_datanodes.value_or(0),
                                ParseInteger<int>(ConsumeUntil(line, ')')).value_or(1));
    } else if (line.starts_with("Safe mode is ON")) {
      safe_mode = true;
    } else if (!ReadListingLine(line, *this) && !line.starts_with("The filesystem under path") &&
               !line.starts_with("get: ")) {
      continue;
    }
    is_recognized = true;
  }
  return is_recognized;
}

}  // namespace statefsck::hdfs
