#pragma once

#include "formats/yarn/protobuf_salvage.h"
#include "scanners/yarn/inventory.h"

namespace statefsck::yarn {

// Turns entries into summaries, for one thread. It reuses its messages, so that decoding a record
// rarely allocates.
class Summarizer {
 public:
  // Allocates the summaries in `pool`.
  Summarizer(const Layout& layout, Release release, ArenaPool& pool);

  void Add(const Entry& entry);

  // Unsorted.
  Inventory& GetInventory() { return inventory_; }

 private:
  template <typename Summary>
  void AddTo(Table<Summary>& table, const Entry& entry, const PathInfo& path_info);

  std::optional<ParseError> Decode(std::string_view bytes, App& app);
  std::optional<ParseError> Decode(std::string_view bytes, Attempt& attempt);
  std::optional<ParseError> Decode(std::string_view bytes, Token& token);
  std::optional<ParseError> Decode(std::string_view bytes, Reservation& reservation);
  static std::optional<ParseError> Decode(std::string_view bytes, Version& version);
  static std::optional<ParseError> Decode(std::string_view bytes, Counter& counter);
  static std::optional<ParseError> Decode(std::string_view bytes, Key& key);
  static std::optional<ParseError> Decode(std::string_view bytes, ProxyCaRecord& part);
  static std::optional<ParseError> Decode(std::string_view bytes, AmKeys& keys);

  std::string_view Keep(std::string_view text) { return arena_.Keep(text); }
  // For free text, which reports print.
  std::string_view CopyRedacted(std::string_view text);
  // For text that many records have in common.
  std::string_view InternText(std::string_view text);

  Inventory inventory_;
  Arena arena_;
  Release release_;
  const std::string_view* last_acl_ = nullptr;
  std::array<std::string_view, 1024> recent_;
  pb::App app_;
  pb::Attempt attempt_;
  pb::Token token_;
};

}  // namespace statefsck::yarn
