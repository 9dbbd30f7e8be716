#include "scanners/sources/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <unordered_map>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/io/decompression_buffer.h"
#include "scanners/io/file.h"
#include "scanners/sources/memory.h"

namespace statefsck {
namespace {

constexpr int64_t kTarBlockSize = 512;

// libarchive converts a name that is flagged as UTF-8 to the thread's locale, and drops a name that
// the locale cannot represent.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale() : previous_(uselocale(GetUtf8Locale())) {}
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;
  ~ScopedUtf8Locale() { uselocale(previous_); }

 private:
  static locale_t GetUtf8Locale() {
    static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t previous_;
};

class ArchiveReader {
 public:
  ArchiveReader(std::string_view bytes, const std::string& path,
                std::initializer_list<int (*)(archive*)> supports)
      : bytes_(bytes), path_(path) {
    for (const auto support : supports) support(get());
    opened_ = archive_read_open_memory(get(), bytes.data(), bytes.size()) == ARCHIVE_OK;
  }

  archive* get() const { return reader_.get(); }
  bool IsOpened() const { return opened_; }
  bool IsTar() const {
    return (archive_format(get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  }

  // Returns null at EOF. ARCHIVE_WARN concerns only the encoding of a name.
  archive_entry* Next() const {
    archive_entry* member = nullptr;
    const int status = archive_read_next_header(get(), &member);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF) Fail();
    return status == ARCHIVE_EOF ? nullptr : member;
  }

  // A non-sparse tar member is borrowed from the archive. Any other is copied to `buffer`.
  std::string_view ReadMember(archive_entry* member, DecompressionBuffer& buffer) {
    const auto size = static_cast<size_t>(std::max<int64_t>(archive_entry_size(member), 0));
    if (IsTar() && archive_entry_sparse_count(member) == 0) {
      const auto offset = static_cast<size_t>(archive_filter_bytes(get(), 0));
      if (offset <= bytes_.size() && size <= bytes_.size() - offset)
        return bytes_.substr(offset, size);
    }
    buffer.RequireCapacity(size);
    while (true) {
      const la_ssize_t count = archive_read_data(get(), chunk_.data(), chunk_.size());
      if (count < 0) Fail();
      if (count == 0) return buffer.FinishItem();
      buffer.AppendBytes({chunk_.data(), static_cast<size_t>(count)});
    }
  }

  [[noreturn]] void Fail() const {
    const char* cause = archive_error_string(get());
    throw Error("the archive {} is truncated or damaged: {}", path_,
                cause != nullptr ? cause : "it has no end mark");
  }

 private:
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  std::string_view bytes_;
  const std::string& path_;
  std::string chunk_ = std::string(size_t{64} << 10, '\0');
  bool opened_;
};

// Returns nullopt for macOS metadata entries (__MACOSX and ._*).
std::optional<std::string> NormalizeMemberPath(const char* name, const std::string& archive_path) {
  if (name == nullptr) throw Error("{} holds an entry whose name cannot be decoded", archive_path);
  std::string path;
  int depth = 0;
  for (std::string_view rest = name; !rest.empty();) {
    const std::string_view part = ConsumeUntil(rest, '/');
    if (part == "__MACOSX" || part.starts_with("._")) return std::nullopt;
    if (part == ".." || ++depth > kMaxPathDepth) {
      throw Error("{} holds a path that leads out of it or is too deep: {}", archive_path,
                  TruncateUtf8(name, 200));
    }
    if (part != "." && !part.empty()) path.append(path.empty() ? "" : "/").append(part);
  }
  return path;
}

std::string EncodeMemberMetadata(archive_entry* member) {
  Metadata metadata;
  metadata.set_uid(archive_entry_uid(member));
  metadata.set_gid(archive_entry_gid(member));
  // An archive is untrusted, and no record needs a set-id bit.
  metadata.set_mode(archive_entry_mode(member) & ~06000U);
  return metadata.SerializeAsString();
}

// A tar reader stops at the end-of-archive marker, and would miss a truncated compressed stream.
std::shared_ptr<const Blob> DecompressArchive(const std::shared_ptr<const Blob>& file,
                                              const std::string& path) {
  ArchiveReader stream(file->GetBytes(), path,
                       {archive_read_support_filter_xz, archive_read_support_filter_zstd,
                        archive_read_support_filter_bzip2, archive_read_support_format_raw});
  if (!stream.IsOpened() && !file->GetBytes().empty()) stream.Fail();
  archive_entry* raw_entry = archive_filter_count(stream.get()) > 1 ? stream.Next() : nullptr;
  if (raw_entry == nullptr) return file;
  const auto buffer = std::make_shared<DecompressionBuffer>(path, file->GetBytes().size());
  return std::make_shared<Blob>(stream.ReadMember(raw_entry, *buffer), buffer);
}

}  // namespace

std::shared_ptr<const Source> OpenArchive(const std::shared_ptr<const Blob>& file,
                                          size_t compressed_size, const std::string& path) {
  const std::shared_ptr<const Blob> decompressed = DecompressArchive(file, path);
  const std::string_view bytes = decompressed->GetBytes();
  const ScopedUtf8Locale locale;
  // Only the seekable zip reader requires the central directory, which a truncated file lacks.
  ArchiveReader reader(bytes, path,
                       {archive_read_support_format_tar, archive_read_support_format_zip_seekable});
  if (!reader.IsOpened()) {
    if (bytes.starts_with("PK\3\4")) reader.Fail();
    return nullptr;
  }
  const auto buffer = std::make_shared<DecompressionBuffer>(path, compressed_size);
  auto files = std::make_shared<MemorySource>(Backend::kFileSystem);
  files->BorrowFrom({decompressed, buffer});
  std::unordered_map<std::string, std::string_view> contents;
  while (archive_entry* member = reader.Next()) {
    std::optional<std::string> name = NormalizeMemberPath(archive_entry_pathname(member), path);
    if (!name || name->empty()) continue;
    buffer->ChargeMemory(2 * (sizeof(Entry) + name->size()));
    const std::string metadata = EncodeMemberMetadata(member);
    Entry entry{
        .path = *name, .type = ToNodeType(archive_entry_mode(member)), .metadata = metadata};
    if (const char* original = archive_entry_hardlink(member)) {
      const auto found = contents.find(NormalizeMemberPath(original, path).value_or(""));
      if (found == contents.end())
        throw Error("{} lacks the file that {} is a hard link to", path, *name);
      buffer->ChargeMemory(found->second.size());
      entry.type = NODE_FILE;
      entry.data = found->second;
    } else if (entry.type == NODE_FILE) {
      entry.data = reader.ReadMember(member, *buffer);
    } else if (const char* target = archive_entry_symlink(member)) {
      buffer->AppendBytes(target);
      entry.data = buffer->FinishItem();
    }
    const auto owner =
        entry.type == NODE_FILE ? ParseSidecarName(GetBaseName(*name)) : std::nullopt;
    const std::string owner_path = owner ? JoinPath(GetParentPath(*name), *owner) : "";
    files->Add(owner ? Entry{.path = owner_path, .sidecar = entry.data} : entry);
    if (entry.type == NODE_FILE) contents[std::move(*name)] = *entry.data;
  }
  // libarchive accepts a tar that is truncated between two members.
  if (reader.IsTar() &&
      (std::ssize(bytes) % kTarBlockSize != 0 ||
       std::ssize(bytes) - archive_read_header_position(reader.get()) < 2 * kTarBlockSize)) {
    reader.Fail();
  }
  files->Finalize();
  return files;
}

}  // namespace statefsck
