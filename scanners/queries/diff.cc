#include "scanners/queries/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "formats/text.h"

namespace statefsck {
namespace {

std::optional<std::string> GetText(const Field* field) {
  if (field == nullptr) return std::nullopt;
  if (const auto* number = std::get_if<int64_t>(&field->value)) return std::to_string(*number);
  if (const auto* flag = std::get_if<bool>(&field->value)) return *flag ? "true" : "false";
  if (const auto* group = std::get_if<Field::Group>(&field->value))
    return "(" + FormatCount(group->size(), "field") + ")";
  return std::get<std::string>(field->value);
}

void CompareFields(const Field::Group& a, const Field::Group& b, const std::string& prefix,
                   std::vector<FieldDifference>& differences) {
  std::map<std::pair<std::string_view, int>, std::array<const Field*, 2>> pairs;
  for (const Field::Group* operand : {&a, &b}) {
    int index = 0;
    for (const Field& field : *operand) {
      index = &field != operand->data() && (&field - 1)->name == field.name ? index + 1 : 0;
      pairs[{field.name, index}].at(operand == &a ? 0 : 1) = &field;
    }
  }
  for (const auto& [key, pair] : pairs) {
    const auto [field_a, field_b] = pair;
    if (field_a != nullptr && field_b != nullptr && *field_a == *field_b) continue;
    const std::string name = (field_a != nullptr ? field_a : field_b)->repeated
                                 ? fmt::format("{}{}[{}]", prefix, key.first, key.second)
                                 : prefix + std::string(key.first);
    const auto get_group = [](const Field* field) {
      return field != nullptr ? std::get_if<Field::Group>(&field->value) : nullptr;
    };
    if (get_group(field_a) != nullptr && get_group(field_b) != nullptr) {
      CompareFields(*get_group(field_a), *get_group(field_b), name + ".", differences);
    } else {
      differences.push_back({name, GetText(field_a), GetText(field_b)});
    }
  }
}

}  // namespace

std::vector<RecordPair> FindDifferingRecords(const RecordDigestSet& a, const RecordDigestSet& b) {
  const auto hash = [](const RecordDigest* digest) { return std::hash<std::string>()(digest->id); };
  const auto is_same_record = [](const RecordDigest* x, const RecordDigest* y) {
    return x->id == y->id && x->kind == y->kind;
  };
  std::unordered_multimap<const RecordDigest*, bool, decltype(hash), decltype(is_same_record)>
      unmatched(b.records.size());
  for (const RecordDigest& record : b.records) unmatched.emplace(&record, false);
  std::vector<RecordPair> pairs;
  for (const RecordDigest& record : a.records) {
    const auto counterpart = unmatched.extract(&record);
    if (!counterpart || counterpart.key()->hash != record.hash ||
        counterpart.key()->value != record.value)
      pairs.emplace_back(&record, counterpart ? counterpart.key() : nullptr);
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): `pairs` is sorted below.
  for (const auto& [record, unused] : unmatched) pairs.emplace_back(nullptr, record);
  std::ranges::sort(pairs, {}, [](const RecordPair& pair) {
    const RecordDigest& digest = *(pair.first != nullptr ? pair.first : pair.second);
    return std::tie(digest.kind, digest.id, digest.path);
  });
  return pairs;
}

std::vector<FieldDifference> FindDifferingFields(const Field::Group& a, const Field::Group& b) {
  std::vector<FieldDifference> differences;
  CompareFields(a, b, "", differences);
  return differences;
}

}  // namespace statefsck
