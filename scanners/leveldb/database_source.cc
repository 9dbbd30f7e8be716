#include "scanners/leveldb/database_source.h"

#include "scanners/core/error.h"
#include "scanners/core/parallel.h"

namespace statefsck::ldb {
namespace {

void RequireOk(const leveldb::Status& status) {
  if (!status.ok()) throw Error("cannot read the LevelDB database: {}", status.ToString());
}

// Returns the exclusive upper bound of the keys under `path`; empty for the root.
std::string GetUpperBoundKey(std::string_view path) {
  return path.empty() ? "" : std::string(path) + '0';
}

}  // namespace

std::shared_ptr<const Source> DatabaseSource::TryOpen(const SourceDirectory& directory,
                                                      std::vector<std::string> split_keys,
                                                      leveldb::Status& status) {
  std::shared_ptr<DatabaseSource> source(new DatabaseSource(directory));
  source->database_ = source->env_.OpenDatabase(status);
  std::ranges::sort(split_keys);
  source->split_keys_ = std::move(split_keys);
  return source->database_ ? source : nullptr;
}

void DatabaseSource::Scan(const std::string& first, const std::string& end,
                          const std::function<void(const Entry&)>& visit) const {
  leveldb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<leveldb::Iterator> it(database_->NewIterator(options));
  for (it->Seek(first); it->Valid() && (end.empty() || it->key().compare(end) < 0); it->Next()) {
    visit({.path = {it->key().data(), it->key().size()},
           .type = NODE_FILE,
           .data = std::string_view(it->value().data(), it->value().size())});
  }
  RequireOk(it->status());
}

void DatabaseSource::Walk(std::string_view root, const Visitor& visit) const {
  std::vector<std::string> bounds = {std::string(root)};
  for (auto key = std::ranges::upper_bound(split_keys_, root);
       key != split_keys_.end() && key->starts_with(root); ++key) {
    if (IsWithin(*key, root)) bounds.push_back(*key);
  }
  bounds.push_back(GetUpperBoundKey(root));
  ParallelFor(bounds.size() - 1, 1, [&](int worker, size_t i) {
    Scan(bounds[i], bounds[i + 1], [&](const Entry& entry) {
      if (IsWithin(entry.path, root)) visit(worker, entry);
    });
  });
}

Node DatabaseSource::ReadNode(std::string_view path) const {
  Node node;
  const leveldb::Status status =
      database_->Get({}, {path.data(), path.size()}, node.mutable_data());
  if (status.IsNotFound()) return {};
  RequireOk(status);
  node.set_type(NODE_FILE);
  return node;
}

ChildList DatabaseSource::ListChildren(std::string_view path) const {
  std::vector<Child> children;
  Scan(path.empty() ? "" : std::string(path) + '/', GetUpperBoundKey(path),
       [&](const Entry& entry) {
         if (GetParentPath(entry.path) == path)
           children.push_back({std::string(GetBaseName(entry.path)), NODE_FILE});
       });
  return children;
}

}  // namespace statefsck::ldb
