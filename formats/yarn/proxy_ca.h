#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The web proxy's certificate authority: a DER certificate and a DER PKCS#8 RSA key. Each parser
// returns nullopt where Java's throws.
namespace statefsck::yarn {

struct RsaPublicKey {
  std::string modulus;
  std::string exponent;
  bool operator==(const RsaPublicKey&) const = default;
};

struct CaCertificate {
  std::string subject;
  RsaPublicKey key;
  bool intact = false;  // The self-signature verifies. Java does not check it.
};

struct CaKey {
  RsaPublicKey key;
  bool can_sign = false;  // Whether a signature made from its primes verifies, as Java checks.
};

std::optional<CaCertificate> ParseCaCertificate(std::string_view der);
std::optional<CaKey> ParseCaKey(std::string_view der);

}  // namespace statefsck::yarn
