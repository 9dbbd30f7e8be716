// Java's parsers validate the DER structure strictly but not the text in names; OpenSSL's do the
// opposite. So this file parses the structure itself, one element at a time.
#include "formats/yarn/proxy_ca.h"

#include <openssl/bn.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace statefsck::yarn {
namespace {

using namespace std::string_view_literals;
using BigNumber = std::unique_ptr<BIGNUM, decltype(&BN_free)>;

constexpr std::string_view kRsaEncryption = "\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
constexpr std::string_view kBasicConstraints = "\x55\x1d\x13";

// The DER identifier bytes in use. kAny is a wildcard.
constexpr char kAny = 0, kBoolean = 1, kInteger = 2, kBits = 3, kOctets = 4, kOid = 6,
               kUtcTime = 0x17, kSequence = 0x30, kSet = 0x31, kVersionTag = '\xa0',
               kExtensionsTag = '\xa3';

BigNumber WrapBigNumber(BIGNUM* number) { return {number, BN_free}; }
const unsigned char* AsUnsignedBytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// Consumes DER elements in order. After an unexpected element, all readers that share `ok` return
// empty values.
class DerReader {
 public:
  DerReader(std::string_view bytes, bool& ok) : bytes_(bytes), ok_(ok) {}

  bool Has(char identifier) const {
    return ok_ && !bytes_.empty() && (identifier == kAny || bytes_[0] == identifier);
  }

  std::string_view Take(char identifier) {
    const unsigned char* content = AsUnsignedBytes(bytes_);
    long size = 0;
    int tag = 0;
    int tag_class = 0;
    constexpr int kErrorOrIndefinite = 0x81;
    ok_ =
        Has(identifier) && (ASN1_get_object(&content, &size, &tag, &tag_class, std::ssize(bytes_)) &
                            kErrorOrIndefinite) == 0;
    if (!ok_) return {};
    const std::string_view element_content = bytes_.substr(content - AsUnsignedBytes(bytes_), size);
    bytes_.remove_prefix(element_content.end() - bytes_.begin());
    return element_content;
  }

  DerReader Enter(char identifier) { return {Take(identifier), ok_}; }
  // Like Enter(), and requires that no element follows.
  DerReader EnterLast(char identifier) {
    DerReader inner = Enter(identifier);
    End();
    return inner;
  }

  std::string_view TakeOid() {
    const std::string_view oid = Take(kOid);
    Require(!oid.empty() && static_cast<uint8_t>(oid.back()) < 0x80);
    return oid;
  }

  // Java ignores the sign and uses the magnitude.
  BigNumber TakeNumber() {
    const std::string_view bytes = Take(kInteger);
    Require(!bytes.empty());
    return WrapBigNumber(
        BN_bin2bn(AsUnsignedBytes(bytes), static_cast<int>(bytes.size()), nullptr));
  }

  void Require(bool condition) { ok_ = ok_ && condition; }
  void End() { Require(bytes_.empty()); }

 private:
  std::string_view bytes_;
  bool& ok_;
};

std::string GetBytes(const BigNumber& number) {
  std::string bytes(BN_num_bytes(number.get()), '\0');
  BN_bn2bin(number.get(), reinterpret_cast<unsigned char*>(bytes.data()));
  return bytes;
}

void ReadRsaAlgorithm(DerReader in) {
  in.Require(in.TakeOid() == kRsaEncryption);
  if (in.Has(kAny)) in.Require(in.Take(kAny).empty());
  in.End();
}

// Parses an X.500 name and returns its last attribute value.
std::string_view ReadName(DerReader in) {
  std::string_view value;
  do {
    DerReader pair = in.Enter(kSet).Enter(kSequence);
    pair.TakeOid();
    value = pair.Take(kAny);
    pair.End();
  } while (in.Has(kAny));
  return value;
}

void ReadTime(DerReader& in) {
  const bool is_utc_time = in.Has(kUtcTime);
  const std::string_view text = in.Take(is_utc_time ? kUtcTime : kUtcTime + 1);
  in.Require(text.size() == (is_utc_time ? 13 : 15) &&
             ASN1_TIME_set_string_X509(nullptr, std::string(text).c_str()) == 1);
}

void ReadExtension(DerReader in, bool& ok) {
  const std::string_view oid = in.TakeOid();
  const bool critical = in.Has(kBoolean) && in.Take(kBoolean) != "\0"sv;
  const std::string_view value = in.Take(kOctets);
  in.End();
  if (!critical || oid != kBasicConstraints) return;
  DerReader constraints = DerReader(value, ok).EnterLast(kSequence);
  if (constraints.Has(kBoolean)) constraints.Require(constraints.Take(kBoolean).size() == 1);
  if (constraints.Has(kAny)) constraints.TakeNumber();
}

bool IsSelfSigned(std::string_view der) {
  const unsigned char* bytes = AsUnsignedBytes(der);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      d2i_X509(nullptr, &bytes, std::ssize(der)), X509_free);
  return certificate && X509_verify(certificate.get(), X509_get0_pubkey(certificate.get())) == 1;
}

// Java signs with the primes only, then verifies the result with the public key. So a wrong private
// exponent is harmless, although OpenSSL's key check rejects it.
bool VerifyPrimes(const std::vector<BigNumber>& key) {
  const BIGNUM* modulus = key[1].get();
  const BIGNUM* exponent = key[2].get();
  const BIGNUM* p = key[4].get();
  const BIGNUM* q = key[5].get();
  const std::unique_ptr<BN_CTX, decltype(&BN_CTX_free)> context(BN_CTX_new(), BN_CTX_free);
  const BigNumber result = WrapBigNumber(BN_new());
  const auto are_inverses = [&](const BIGNUM* a, const BIGNUM* b, const BIGNUM* base,
                                int subtrahend) {
    const BigNumber divisor = WrapBigNumber(BN_dup(base));
    return BN_sub_word(divisor.get(), subtrahend) == 1 &&
           BN_mod_mul(result.get(), a, b, divisor.get(), context.get()) == 1 &&
           BN_is_one(result.get()) == 1;
  };
  return BN_mul(result.get(), p, q, context.get()) == 1 && BN_cmp(result.get(), modulus) == 0 &&
         are_inverses(exponent, key[6].get(), p, 1) && are_inverses(exponent, key[7].get(), q, 1) &&
         are_inverses(q, key[8].get(), p, 0);
}

}  // namespace

std::optional<CaCertificate> ParseCaCertificate(std::string_view der) {
  bool ok = true;
  DerReader outer = DerReader(der, ok).Enter(kSequence);
  DerReader in = outer.Enter(kSequence);
  const bool has_extensions = in.Has(kVersionTag) && in.Enter(kVersionTag).Take(kInteger) == "\2";
  in.Take(kInteger);
  in.Require(in.Take(kSequence) == outer.Take(kSequence));
  const std::string_view signature = outer.Take(kBits);
  outer.Require(!signature.empty() && static_cast<uint8_t>(signature[0]) < 8);
  outer.End();
  ReadName(in.Enter(kSequence));
  DerReader validity = in.Enter(kSequence);
  ReadTime(validity);
  ReadTime(validity);
  CaCertificate certificate{.subject = std::string(ReadName(in.Enter(kSequence)))};

  DerReader key_info = in.Enter(kSequence);
  ReadRsaAlgorithm(key_info.Enter(kSequence));
  const std::string_view bits = key_info.Take(kBits);
  key_info.End();
  key_info.Require(!bits.empty() && static_cast<uint8_t>(bits[0]) < 8);
  DerReader key = DerReader(bits.substr(ok ? 1 : 0), ok).EnterLast(kSequence);
  certificate.key = {GetBytes(key.TakeNumber()), GetBytes(key.TakeNumber())};
  key.End();
  key.Require(certificate.key.exponent.size() > 1 || certificate.key.exponent >= "\3");

  in.Require(has_extensions || !in.Has(kAny));
  // The two tags below kExtensionsTag are for unique ids, which these certificates never have.
  in.Require(!in.Has(kExtensionsTag - 1) && !in.Has(kExtensionsTag - 2));
  if (in.Has(kExtensionsTag)) {
    DerReader extensions = in.Enter(kExtensionsTag).Enter(kSequence);
    while (extensions.Has(kAny)) ReadExtension(extensions.Enter(kSequence), ok);
  }
  if (!ok) return std::nullopt;
  certificate.intact = IsSelfSigned(der);
  return certificate;
}

std::optional<CaKey> ParseCaKey(std::string_view der) {
  bool ok = true;
  DerReader info = DerReader(der, ok).Enter(kSequence);
  const std::string_view version = info.Take(kInteger);
  info.Require(version == "\0"sv || version == "\1");
  ReadRsaAlgorithm(info.Enter(kSequence));
  DerReader key = info.Enter(kOctets).Enter(kSequence);
  // Version, modulus, both exponents, both primes, their exponents, and the coefficient.
  std::vector<BigNumber> numbers;
  while (numbers.size() < 9) numbers.push_back(key.TakeNumber());
  key.End();
  if (!ok || BN_is_zero(numbers[0].get()) != 1) return std::nullopt;
  return CaKey{{GetBytes(numbers[1]), GetBytes(numbers[2])}, VerifyPrimes(numbers)};
}

}  // namespace statefsck::yarn
