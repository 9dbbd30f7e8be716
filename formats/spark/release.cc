#include "formats/spark/release.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "formats/text.h"

namespace statefsck::spark {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, kReleaseCount> kVersionRanges =
    {{{"2.4", "2.4"},
      {"3.1", "3.3"},
      {"3.4", "3.5"},
      {"4.0", "4.0"},
      {"4.1", "4.2"},
      {"4.3", "4.3"}}};

struct KnownClass {
  std::string_view name;
  std::array<uint64_t, kReleaseCount> versions;  // serialVersionUID, or 0 where it is not known.
};

// Sorted by name.
constexpr KnownClass kKnownClasses[] = {
    {"java.lang.Enum", {0, 0, 0, 0, 0, 0}},
    {"java.lang.Integer",
     {0, 0x12e2a0a4f7818738, 0x12e2a0a4f7818738, 0x12e2a0a4f7818738, 0x12e2a0a4f7818738,
      0x12e2a0a4f7818738}},
    {"java.lang.Number",
     {0, 0x86ac951d0b94e08b, 0x86ac951d0b94e08b, 0x86ac951d0b94e08b, 0x86ac951d0b94e08b,
      0x86ac951d0b94e08b}},
    {"java.lang.invoke.SerializedLambda",
     {0, 0, 0, 0x6f61d0942c293685, 0x6f61d0942c293685, 0x6f61d0942c293685}},
    {"java.util.Date",
     {0, 0x686a81014b597419, 0x686a81014b597419, 0x686a81014b597419, 0x686a81014b597419,
      0x686a81014b597419}},
    {"java.util.concurrent.TimeUnit", {0, 0, 0, 0, 0, 0}},
    {"org.apache.spark.deploy.ApplicationDescription",
     {0x5acdc3c2814e03ff, 0x15d943e9be988031, 0xa142c2a58e70acbb, 0xdb7678fba645c647,
      0xdb7678fba645c647, 0xdb7678fba645c647}},
    {"org.apache.spark.deploy.Command",
     {0x9d7dbf0dfd516abd, 0x9d7dbf0dfd516abd, 0x9d7dbf0dfd516abd, 0x74a9f3d0a6f936e8,
      0x74a9f3d0a6f936e8, 0x74a9f3d0a6f936e8}},
    {"org.apache.spark.deploy.DriverDescription",
     {0x585c227cf3f046d3, 0x5f2b0c48e79f7266, 0x5f2b0c48e79f7266, 0xf4c53869e05f8f63,
      0xf4c53869e05f8f63, 0xf4c53869e05f8f63}},
    {"org.apache.spark.deploy.master.ApplicationInfo",
     {0xaa5a574dd1760fef, 0xe3cb4291bc684607, 0x74e0935c6ed8cb63, 0xa7aa4d58a6f8a8f6,
      0xa7aa4d58a6f8a8f6, 0xa7aa4d58a6f8a8f6}},
    {"org.apache.spark.deploy.master.DriverInfo",
     {0x58aabffdf4fc5e8e, 0xa79cb6bda1cb233e, 0xa79cb6bda1cb233e, 0xf45483d2898098ad,
      0xf45483d2898098ad, 0xf45483d2898098ad}},
    {"org.apache.spark.deploy.master.WorkerInfo",
     {0xfa10362ce8454d5f, 0x8db9c317f2a27e4d, 0x8db9c317f2a27e4d, 0xfb6d8fb1ae504a5f,
      0xfb6d8fb1ae504a5f, 0xfb6d8fb1ae504a5f}},
    {"org.apache.spark.deploy.master.WorkerResourceInfo",
     {0, 0xab92e0d423e0c1d5, 0xab92e0d423e0c1d5, 0x2a3055f8f16c4dee, 0x2a3055f8f16c4dee,
      0x2a3055f8f16c4dee}},
    {"org.apache.spark.resource.ExecutorResourceRequest",
     {0, 0x503fed35ac933176, 0x503fed35ac933176, 0xcee682e0d3f8212d, 0xcee682e0d3f8212d,
      0xcee682e0d3f8212d}},
    {"org.apache.spark.resource.ResourceProfile",
     {0, 0, 0x5e9e15bdb906db82, 0xa79aa8c04cf28dd3, 0xdd0e53691f0192fc, 0xe602aa26b378b78b}},
    {"org.apache.spark.resource.ResourceRequirement",
     {0, 0xfbe80258e1ded7a3, 0xfbe80258e1ded7a3, 0x77a1d3c0da94fdfd, 0x77a1d3c0da94fdfd,
      0x77a1d3c0da94fdfd}},
    {"org.apache.spark.resource.TaskResourceRequest",
     {0, 0x949e2c667df5c087, 0x949e2c667df5c087, 0x99f9948c0c77a18, 0x99f9948c0c77a18,
      0x99f9948c0c77a18}},
    {"org.apache.spark.rpc.RpcAddress",
     {0xe5a206378063b20f, 0xe5a206378063b20f, 0xec0a0950b5498bc8, 0x2b6a5679f51c5dc4,
      0x2b6a5679f51c5dc4, 0x2b6a5679f51c5dc4}},
    {"org.apache.spark.rpc.RpcEndpointAddress",
     {0xcb5f95e32b7dc3f8, 0x13396d2ce391455d, 0x13396d2ce391455d, 0x9efdc9fea547a6d2,
      0x9efdc9fea547a6d2, 0x9efdc9fea547a6d2}},
    {"org.apache.spark.rpc.RpcEndpointRef",
     {0xed8dffc55d08a0d2, 0xc89705a8d8c43eb4, 0xe1af4d9d287e8ebd, 0x3619828d141ed26e,
      0xabdf2be78a22e2ee, 0xabdf2be78a22e2ee}},
    {"org.apache.spark.rpc.RpcTimeout",
     {0xb58449cefd9b5015, 0xb58449cefd9b5015, 0xb58449cefd9b5015, 0x1832b8d0551b69aa,
      0x1832b8d0551b69aa, 0x1832b8d0551b69aa}},
    {"org.apache.spark.rpc.netty.NettyRpcEndpointRef",
     {0x56d59f43dde7e832, 0xa5200a581a041ff8, 0xa5200a581a041ff8, 0xa5200a581a041ff8,
      0xa5200a581a041ff8, 0xa5200a581a041ff8}},
    {"scala.None$",
     {0, 0x465024f653ca94ac, 0x465024f653ca94ac, 0x465024f653ca94ac, 0x465024f653ca94ac,
      0x465024f653ca94ac}},
    {"scala.Option",
     {0, 0xfe6937fddb0e6674, 0xfe6937fddb0e6674, 0xfe6937fddb0e6674, 0xfe6937fddb0e6674,
      0xfe6937fddb0e6674}},
    {"scala.Some",
     {0, 0x1122f2695ea18b74, 0x1122f2695ea18b74, 0x1122f2695ea18b74, 0x1122f2695ea18b74,
      0x1122f2695ea18b74}},
    {"scala.Tuple2", {0, 0, 0, 0x1fbddcd22e7347a, 0x1fbddcd22e7347a, 0x1fbddcd22e7347a}},
    {"scala.collection.IterableFactory$ToFactory", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.MapFactory$ToFactory", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.generic.DefaultSerializationProxy", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.generic.SerializeEnd$", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.ArraySeq",
     {0, 0, 0, 0x886ddd1e1d828231, 0xeb182302038ceda0, 0xeb182302038ceda0}},
    {"scala.collection.immutable.ArraySeq$ofRef", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.HashMap$", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.HashMap$SerializationProxy", {0, 0x2, 0x2, 0, 0, 0}},
    {"scala.collection.immutable.List$", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.List$SerializationProxy", {0, 0x1, 0x1, 0, 0, 0}},
    {"scala.collection.immutable.ListSerializeEnd$",
     {0, 0x8a5c635bf7530b6d, 0x8a5c635bf7530b6d, 0, 0, 0}},
    {"scala.collection.immutable.Map$EmptyMap$",
     {0, 0xb1eb1b856e4280cb, 0xb1eb1b856e4280cb, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.Map$Map1",
     {0, 0x8144d20d01248091, 0x8144d20d01248091, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.Map$Map2",
     {0, 0xfecf963b8c04a46a, 0xfecf963b8c04a46a, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.Map$Map3",
     {0, 0xa72c143f878f2471, 0xa72c143f878f2471, 0x3, 0x3, 0x3}},
    {"scala.collection.immutable.Map$WithDefault", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.collection.mutable.ArraySeq", {0, 0x153c3dd228490e73, 0x153c3dd228490e73, 0, 0, 0}},
    {"scala.collection.mutable.HashMap", {0, 0x1, 0x1, 0, 0, 0}},
    {"scala.collection.mutable.HashMap$DeserializationFactory", {0, 0, 0, 0x3, 0x3, 0x3}},
    {"scala.concurrent.duration.Duration",
     {0, 0x979d3074664a49f0, 0x979d3074664a49f0, 0xd0b95e457b85488d, 0xd0b95e457b85488d,
      0xd0b95e457b85488d}},
    {"scala.concurrent.duration.FiniteDuration",
     {0xf25a384c4c5aa86a, 0xc03c652a84a40d8b, 0xc03c652a84a40d8b, 0xa59a52114cf8ca03,
      0xa59a52114cf8ca03, 0xa59a52114cf8ca03}},
    {"scala.runtime.ModuleSerializationProxy", {0, 0, 0, 0x1, 0x1, 0x1}},
    {"scala.sys.package$", {0, 0, 0, 0, 0, 0}},
};

// Sorted field names, without the prefix that names the declaring class.
constexpr std::string_view kKnownFields[] = {"_coresLimitKnown",
                                             "_executorResourceSlotsPerAddr",
                                             "_id",
                                             "_limitingResource",
                                             "_maxTasksPerExecutor",
                                             "_resources",
                                             "_retryCount",
                                             "amount",
                                             "appUiUrl",
                                             "arguments",
                                             "array",
                                             "capturedArgs",
                                             "capturingClass",
                                             "classPathEntries",
                                             "command",
                                             "cores",
                                             "coresPerExecutor",
                                             "defaultAskTimeout",
                                             "defaultCores",
                                             "defaultProfile",
                                             "defaultValue",
                                             "desc",
                                             "discoveryScript",
                                             "driver",
                                             "duration",
                                             "endpoint",
                                             "endpointAddress",
                                             "environment",
                                             "eventLogCodec",
                                             "eventLogDir",
                                             "executorResources",
                                             "factory",
                                             "functionalInterfaceClass",
                                             "functionalInterfaceMethodName",
                                             "functionalInterfaceMethodSignature",
                                             "host",
                                             "id",
                                             "implClass",
                                             "implMethodKind",
                                             "implMethodName",
                                             "implMethodSignature",
                                             "initialExecutorLimit",
                                             "instantiatedMethodType",
                                             "jarUrl",
                                             "javaOpts",
                                             "key1",
                                             "key2",
                                             "key3",
                                             "length",
                                             "libraryPathEntries",
                                             "loadFactor",
                                             "mainClass",
                                             "maxCores",
                                             "maxRetries",
                                             "mem",
                                             "memory",
                                             "memoryPerExecutorMB",
                                             "moduleClass",
                                             "name",
                                             "port",
                                             "requestedCores",
                                             "resourceName",
                                             "resourceReqs",
                                             "resourceReqsPerExecutor",
                                             "resources",
                                             "retryWaitMs",
                                             "rpcAddress",
                                             "startTime",
                                             "submitDate",
                                             "supervise",
                                             "taskResources",
                                             "timeoutProp",
                                             "toString",
                                             "underlying",
                                             "unit",
                                             "unsafeArray",
                                             "user",
                                             "value",
                                             "value1",
                                             "value2",
                                             "value3",
                                             "vendor",
                                             "webUiAddress"};

// Returns whether `a` and `b` differ in one or two bytes. Unrelated UIDs differ in nearly all.
bool IsSimilarVersion(uint64_t a, uint64_t b) {
  const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(a ^ b);
  return a != b && b != 0 && std::ranges::count(bytes, 0) >= 6;
}

bool IsDamagedName(std::string_view name) {
  const auto is_corruption_of = [&](const KnownClass& known) {
    return IsCorruptedName(name, known.name);
  };
  if (name.starts_with("[L"))
    return !name.ends_with("java.lang.Object;") && !name.ends_with("java.lang.String;") &&
           !name.starts_with("[Lorg.apache.spark.") && !name.starts_with("[Lscala.");
  return std::ranges::any_of(kKnownClasses, is_corruption_of);
}

// Java silently leaves a field null if the stream has it under another name.
std::string FindCorruptedFieldName(const java::Class& type) {
  std::string owner = type.name + "$$";
  std::ranges::replace(owner, '.', '$');
  for (const java::Class::Member& member : type.members) {
    const std::string_view full_name = member.name;
    const std::string_view prefix = full_name.substr(0, owner.size());
    const std::string_view name = prefix == owner ? full_name.substr(owner.size()) : full_name;
    if (std::ranges::binary_search(kKnownFields, name)) continue;
    if (prefix != owner && IsCorruptedName(prefix, owner)) return type.name + ".*";
    for (const std::string_view known : kKnownFields) {
      if (IsCorruptedName(name, known)) return fmt::format("{}.{}", type.name, known);
    }
  }
  return "";
}

}  // namespace

// The names of Scala's small collection classes (Map1 to Map4) differ only in the last digit.
bool IsCorruptedName(std::string_view name, std::string_view known) {
  if (name.size() != known.size() || name == known) return false;
  const auto [name_mismatch, known_mismatch] = std::ranges::mismatch(name, known);
  const bool sibling = name_mismatch + 1 == name.end() && *name_mismatch >= '1' &&
                       *name_mismatch <= '4' && *known_mismatch <= '4';
  return !sibling && std::equal(name_mismatch + 1, name.end(), known_mismatch + 1);
}

std::optional<Release> ParseRelease(std::string_view version) {
  const std::string_view major = ConsumeUntil(version, '.');
  const std::string major_minor = fmt::format("{}.{}", major, ConsumeUntil(version, '.'));
  for (size_t i = 0; i < kReleaseCount; ++i) {
    if (major_minor.size() == 3 && major_minor >= kVersionRanges.at(i).first &&
        major_minor <= kVersionRanges.at(i).second) {
      return static_cast<Release>(i);
    }
  }
  return std::nullopt;
}

std::string ToString(Releases releases) {
  if (releases.none()) return "of an unknown release";
  const auto bits = static_cast<uint8_t>(releases.to_ulong());
  const std::string_view first = kVersionRanges.at(std::countr_zero(bits)).first;
  const std::string_view last = kVersionRanges.at(std::bit_width(bits) - 1).second;
  return first == last ? std::string(first) : fmt::format("{} to {}", first, last);
}

CompatibleReleases FindWriterReleases(const java::Stream& stream) {
  // A valid Spark record has fewer than 100 classes.
  if (stream.classes.size() > 1000) return {};
  CompatibleReleases writers{Releases().set()};
  for (const java::Class& type : stream.classes) {
    const auto* known = std::ranges::lower_bound(kKnownClasses, type.name, {}, &KnownClass::name);
    if (known == std::end(kKnownClasses) || known->name != type.name) {
      // Java skips a superclass that it cannot find.
      const auto is_subclass = [&](const java::Class& other) { return other.super == &type; };
      if (IsDamagedName(type.name)) {
        if (std::ranges::none_of(stream.classes, is_subclass)) writers.damaged = type.name;
      } else if (type.name.starts_with("org.apache.spark.")) {
        writers.releases.reset();
      }
      continue;
    }
    if (writers.corrupted_field.empty()) writers.corrupted_field = FindCorruptedFieldName(type);
    Releases compatible;
    Releases unknown;
    for (size_t i = 0; i < kReleaseCount; ++i) {
      compatible[i] = known->versions.at(i) == type.version;
      unknown[i] = known->versions.at(i) == 0;
    }
    const auto is_similar = [&](uint64_t version) {
      return IsSimilarVersion(type.version, version);
    };
    if (compatible.none() && std::ranges::any_of(known->versions, is_similar)) {
      writers.damaged = type.name;
    } else {
      writers.releases &= compatible | unknown;
    }
  }
  return writers;
}

}  // namespace statefsck::spark
