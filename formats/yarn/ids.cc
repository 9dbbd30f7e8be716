#include "formats/yarn/ids.h"

#include <fmt/compile.h>

#include <limits>
#include <utility>

namespace statefsck::yarn {
namespace {

// Parses the "_"-separated numbers of an id.
class IdReader {
 public:
  IdReader(std::string_view text, std::string_view prefix)
      : remaining_(text), ok_(Consume(remaining_, prefix)) {}

  // The RM zero-pads the number to `width` digits.
  template <typename Integer>
  Integer Read(size_t width) {
    if (!std::exchange(is_first_, false)) ok_ = ok_ && Consume(remaining_, "_");
    // Fast path: the number has only digits, and too few to overflow.
    const size_t max_digits =
        std::min<size_t>(remaining_.size(), std::numeric_limits<Integer>::digits10);
    size_t size = 0;
    Integer parsed = 0;
    for (; size < max_digits && remaining_[size] >= '0' && remaining_[size] <= '9'; ++size)
      parsed = parsed * 10 + (remaining_[size] - '0');
    if (size > 0 && (size == remaining_.size() || remaining_[size] == '_')) {
      is_exact_ = is_exact_ && (size == width || (size > width && remaining_[0] != '0'));
      remaining_.remove_prefix(size);
      return parsed;
    }
    const std::string_view text = remaining_.substr(0, remaining_.find('_'));
    remaining_.remove_prefix(text.size());
    const std::optional<Integer> value = ParseJavaInteger<Integer>(text);
    ok_ = ok_ && value;
    is_exact_ = is_exact_ && value && text == fmt::format("{:0{}}", *value, width);
    return value.value_or(0);
  }

  bool Finish(bool* is_exact) const {
    const bool is_complete = ok_ && remaining_.empty();
    if (is_exact != nullptr) *is_exact = is_complete && is_exact_;
    return is_complete;
  }

 private:
  std::string_view remaining_;
  bool ok_;
  bool is_first_ = true;
  bool is_exact_ = true;
};

}  // namespace

std::optional<AppId> ParseAppId(std::string_view text, bool* is_exact) {
  IdReader in(text, "application_");
  const AppId id{in.Read<int64_t>(1), in.Read<int32_t>(4)};
  return in.Finish(is_exact) ? std::optional(id) : std::nullopt;
}

std::optional<AttemptId> ParseAttemptId(std::string_view text, bool* is_exact) {
  IdReader in(text, "appattempt_");
  const AttemptId id{{in.Read<int64_t>(1), in.Read<int32_t>(4)}, in.Read<int32_t>(6)};
  return in.Finish(is_exact) ? std::optional(id) : std::nullopt;
}

bool IsReservationId(std::string_view text) {
  // Java's split() drops empty parts at the end.
  while (text.ends_with('_')) text.remove_suffix(1);
  return Consume(text, "reservation_") && ParseJavaInteger<int64_t>(ConsumeUntil(text, '_')) &&
         ParseJavaInteger<int64_t>(text);
}

std::string ToString(AppId id) {
  return fmt::format(FMT_COMPILE("application_{}_{:04}"), int64_t{id.cluster_time}, id.number);
}

std::string ToString(AttemptId id) {
  return fmt::format(FMT_COMPILE("appattempt_{}_{:04}_{:06}"), int64_t{id.app.cluster_time},
                     id.app.number, id.number);
}

void AssignId(AppId id, pb::AppId& field) {
  field.Clear();
  field.set_number(id.number);
  field.set_cluster_time(id.cluster_time);
}

void AssignId(AttemptId id, pb::AttemptId& field) {
  field.Clear();
  AssignId(id.app, *field.mutable_app());
  field.set_number(id.number);
}

}  // namespace statefsck::yarn
