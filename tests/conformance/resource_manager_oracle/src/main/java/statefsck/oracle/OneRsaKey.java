package statefsck.oracle;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyPairGeneratorSpi;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Security;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Generates one RSA key pair per key size and reuses it. An RM without a usable proxy CA generates
 * one, which would otherwise take ten times as long as the rest of its startup.
 */
public final class OneRsaKey extends KeyPairGeneratorSpi {
  private static final Map<Integer, KeyPair> PAIRS = new ConcurrentHashMap<>();

  private int bits = 2048;

  static void install() {
    Provider provider =
        new Provider("OneRsaKey", "1", "reuses RSA key pairs") {
          private static final long serialVersionUID = 1;
        };
    provider.put("KeyPairGenerator.RSA", OneRsaKey.class.getName());
    Security.insertProviderAt(provider, 1);
  }

  @Override
  public void initialize(int size, SecureRandom random) {
    bits = size;
  }

  @Override
  public KeyPair generateKeyPair() {
    return PAIRS.computeIfAbsent(bits, OneRsaKey::generate);
  }

  private static KeyPair generate(int size) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA", "SunRsaSign");
      generator.initialize(size);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
