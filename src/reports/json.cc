// docs/report.schema.json specifies this output.
#include <fmt/format.h>
#include <rapidjson/filewritestream.h>
#include <rapidjson/prettywriter.h>

#include "formats/text.h"
#include "formats/time.h"
#include "repair/core/plan.h"
#include "src/reports/report.h"
#include "src/reports/table.h"

namespace statefsck {
namespace {

template <typename Writer>
class JsonWriter {
 public:
  template <typename Stream>
  explicit JsonWriter(Stream& stream) : writer_(stream) {}

  void Value(std::string_view text) {
    if (IsPlainAscii(text)) return WriteString(text);
    WriteString(ReplaceInvalidUtf8(text));
  }
  void Value(const std::string& text) { Value(std::string_view(text)); }
  void Value(const char* text) { Value(std::string_view(text)); }
  void Value(bool flag) { writer_.Bool(flag); }
  void Value(std::integral auto number) { writer_.Int64(static_cast<int64_t>(number)); }
  void Value(std::monostate /*null*/) { writer_.Null(); }
  void Value(Time time) {
    TimeText text;
    time.ms > 0 ? WriteString(FormatTime(time.ms, text)) : Value(std::monostate());
  }
  template <typename ValueType>
  void Value(const std::optional<ValueType>& value) {
    value ? Value(*value) : Value(std::monostate());
  }
  // Writes an object whose members are added by calling `add_members`.
  void Value(const std::invocable auto& add_members) {
    writer_.StartObject();
    add_members();
    writer_.EndObject();
  }

  void Add(std::string_view key, const auto& value) {
    Value(key);
    Value(value);
  }
  void AddUnlessEmpty(std::string_view key, const std::string& text) {
    if (!text.empty()) Add(key, text);
  }
  void AddOrNull(std::string_view key, const std::string& text) {
    text.empty() ? Add(key, std::monostate()) : Add(key, text);
  }
  void AddArray(std::string_view key, const auto& items, const auto& write) {
    Value(key);
    writer_.StartArray();
    for (const auto& item : items) write(item);
    writer_.EndArray();
  }
  void AddObjects(std::string_view key, const auto& items, const auto& add_members) {
    AddArray(key, items, [&](const auto& item) { Value([&] { add_members(item); }); });
  }

  Writer& GetWriter() { return writer_; }

 private:
  void WriteString(std::string_view text) {
    writer_.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
  }

  Writer writer_;
};

class JsonReporter : public Reporter {
 public:
  JsonReporter() { out_.GetWriter().SetIndent(' ', 2); }

  void PrintStores(std::span<const StoreReport> reports) override {
    PrintDocument([&] {
      out_.AddObjects("stores", reports, [&](const StoreReport& report) { AddStore(report); });
      out_.Add("summary", [&] {
        for (const auto& [verdict, count] : CountVerdicts(reports))
          out_.Add(ToString(verdict), count);
      });
    });
  }

  void PrintWriteReport(const WriteReport& report) override {
    PrintDocument([&] {
      out_.Add("run", [&] {
        out_.Add("location", report.location);
        out_.Add("result", report.what);
        out_.Add("changes", report.changes);
        out_.Add("journal", report.journal);
        out_.Add("advice", report.advice);
        out_.Add("epoch_kept", report.epoch_kept);
      });
    });
  }

  void PrintDetails(std::span<const RecordDetail> details) override {
    PrintDocument([&] {
      out_.AddObjects("records", details, [&](const RecordDetail& detail) {
        out_.Add("kind", detail.kind);
        out_.Add("id", detail.id);
        out_.Add("path", detail.path);
        out_.Add("size", detail.size);
        if (detail.revision_info) {
          out_.Add("version", detail.revision_info->number);
          out_.Add("time", Time{detail.revision_info->time});
          out_.Add("deleted", detail.revision_info->deleted);
        }
        out_.AddOrNull("damage", detail.damage);
        out_.Add("offset", detail.error_offset);
        out_.Add("fields", [&] { AddFields(detail.fields); });
      });
    });
  }

  void PrintFindingTypes(std::span<const FindingCategory> categories) override {
    std::vector<const FindingType*> types;
    for (const FindingCategory& category : categories)
      std::ranges::copy(category.types, std::back_inserter(types));
    PrintDocument([&] {
      out_.AddObjects("findings", types, [&](const FindingType* type) {
        out_.Add("id", type->id);
        out_.Add("severity", ToString(type->severity));
        out_.Add("effect", type->effect);
        out_.Add("remedy", type->remedy);
      });
    });
  }

 private:
  void PrintDocument(const std::function<void()>& add_members) {
    out_.Value([&] {
      out_.Add("schema", 1);
      add_members();
    });
    stream_.Put('\n');
    stream_.Flush();
  }

  void AddFindings(std::string_view key, const Findings& findings) {
    out_.AddObjects(key, findings.GetAll(), [&](const Finding& finding) {
      out_.Add("id", finding.type->id);
      out_.Add("severity", ToString(finding.severity));
      out_.Add("path", finding.path);
      out_.Add("message", finding.message);
      if (!finding.app) return;
      out_.Add("app", [&, &app = *finding.app] {
        out_.Add("id", app.id);
        out_.Add("user", app.user);
        out_.Add("name", app.name);
        out_.Add("queue", app.queue);
        out_.Add("activity", app.activity);
        out_.Add("running", app.activity == "running");
      });
    });
  }

  void AddPlan(const PlanReport& report) {
    out_.Add("verdict_after", ToString(report.applied_verdict.value_or(report.left.GetVerdict())));
    out_.Add("loss", ToString(GetUnrequestedLoss(*report.plan)));
    out_.Add("applied", report.applied_verdict.has_value());
    if (report.prune_statistics) {
      out_.Add("frees", [&, &prune_statistics = *report.prune_statistics] {
        out_.Add("apps", prune_statistics.apps);
        out_.Add("records", prune_statistics.records);
        out_.Add("trimmed", prune_statistics.trimmed);
        out_.Add("bytes", prune_statistics.bytes);
        out_.Add("spared", prune_statistics.skipped_apps);
      });
    }
    out_.AddObjects("steps", report.plan->steps(), [&](const Step& step) {
      out_.Add("action", ToString(step.action()));
      out_.Add("path", step.path());
      out_.Add("loss", ToString(step.loss()));
      out_.Add("reason", step.reason());
    });
    AddFindings("findings_after", report.left);
    out_.AddUnlessEmpty("note", report.note);
    out_.AddUnlessEmpty("journal", report.journal);
    out_.AddUnlessEmpty("output", report.output);
    if (!report.instructions.empty())
      out_.AddArray("instructions", report.instructions,
                    [&](const std::string& instruction) { out_.Value(instruction); });
  }

  void AddStore(const StoreReport& report) {
    out_.Add("location", report.location);
    out_.AddOrNull("system", std::string(report.system));
    if (report.error.empty()) {
      out_.Add("backend", ToString(report.backend));
      out_.Add("version", report.version);
      out_.Add("release", report.release);
      out_.AddOrNull("configuration", report.configuration);
      out_.Add("contents", report.contents);
    } else {
      out_.Add("backend", std::monostate());
      out_.Add("error", report.error);
    }
    out_.Add("verdict", ToString(report.GetVerdict()));
    AddFindings("findings", report.findings);
    if (!report.ignored.GetAll().empty()) AddFindings("ignored", report.ignored);
    if (report.plan) out_.Add("plan", [&] { AddPlan(*report.plan); });
  }

  void AddFields(std::span<const Field> fields) {
    const auto write = [&](const Field& field) {
      std::visit(
          [&](const auto& alternative) {
            if constexpr (std::is_same_v<decltype(alternative), const Field::Group&>) {
              out_.Value([&] { AddFields(alternative); });
            } else {
              out_.Value(alternative);
            }
          },
          field.value);
    };
    while (!fields.empty()) {
      const Field& first = fields.front();
      const auto end = std::ranges::find_if(
          fields, [&](const Field& other) { return other.name != first.name; });
      const std::span<const Field> same_name_fields(fields.begin(), end);
      if (first.repeated) {
        out_.AddArray(first.name, same_name_fields, write);
      } else {
        out_.Value(first.name);
        write(first);
      }
      fields = fields.subspan(same_name_fields.size());
    }
  }

  std::array<char, 1 << 16> buffer_;
  rapidjson::FileWriteStream stream_{stdout, buffer_.data(), buffer_.size()};
  JsonWriter<rapidjson::PrettyWriter<rapidjson::FileWriteStream>> out_{stream_};
};

}  // namespace

std::unique_ptr<Reporter> MakeJsonReporter() { return std::make_unique<JsonReporter>(); }

// Prints one row per line.
void PrintJsonTables(std::span<const Table> tables) {
  fmt::print(R"({{"schema": 1)");
  for (const Table& table : tables) {
    fmt::print(R"(, "{}": [)", table.key);
    PrintRows(table, [&](size_t row, std::span<const Cell> cells, std::string& text) {
      thread_local rapidjson::StringBuffer buffer;
      thread_local JsonWriter<rapidjson::Writer<rapidjson::StringBuffer>> out(buffer);
      text += row == 0 ? "\n{" : ",\n{";
      for (size_t i = 0; i < cells.size(); ++i) {
        if (std::holds_alternative<std::monostate>(cells[i])) continue;
        buffer.Clear();
        out.GetWriter().Reset(buffer);
        std::visit([](const auto& value) { out.Value(value); }, cells[i]);
        text.append(text.back() == '{' ? "\"" : ",\"").append(table.columns[i].key).append("\":");
        text.append(buffer.GetString(), buffer.GetSize());
      }
      text += '}';
    });
    fmt::print("\n]");
  }
  fmt::print("}}\n");
}

}  // namespace statefsck
