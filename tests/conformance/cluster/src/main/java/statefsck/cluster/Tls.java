package statefsck.cluster;

import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Enables HTTPS on the HDFS web servers, with a certificate from a CA generated per cluster. */
final class Tls {
  private static final String PASSWORD = "statefsck";
  private static final X500Name CA = new X500Name("CN=statefsck test CA");

  private Tls() {}

  /** Returns the CA's certificate, as a PEM file. */
  static Path enable(Site site, Path work) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    KeyPair caKeys = generator.generateKeyPair();
    KeyPair serverKeys = generator.generateKeyPair();
    Certificate ca = certify(CA, caKeys, caKeys);
    Certificate server = certify(new X500Name("CN=localhost"), serverKeys, caKeys);

    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setCertificateEntry("ca", ca);
    store.setKeyEntry(
        "server", serverKeys.getPrivate(), PASSWORD.toCharArray(), new Certificate[] {server, ca});
    Path file = work.resolve("tls.jks");
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, PASSWORD.toCharArray());
    }
    for (String side : new String[] {"server", "client"}) {
      String prefix = "ssl." + side;
      site.write(
          "ssl-" + side + ".xml",
          Map.of(
              prefix + ".keystore.location", file.toString(),
              prefix + ".keystore.password", PASSWORD,
              prefix + ".keystore.keypassword", PASSWORD,
              prefix + ".truststore.location", file.toString(),
              prefix + ".truststore.password", PASSWORD));
    }
    site.set("dfs.http.policy", "HTTPS_ONLY");

    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(ca.getEncoded());
    return Files.writeString(
        work.resolve("ca.pem"),
        "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n");
  }

  private static Certificate certify(X500Name name, KeyPair keys, KeyPair caKeys) throws Exception {
    boolean isCa = name.equals(CA);
    Instant now = Instant.now();
    var builder =
        new JcaX509v3CertificateBuilder(
            CA,
            BigInteger.valueOf(isCa ? 1 : 2),
            Date.from(now.minus(Duration.ofDays(1))),
            Date.from(now.plus(Duration.ofDays(30))),
            name,
            keys.getPublic());
    builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(isCa));
    if (!isCa) {
      GeneralName[] hosts = {
        new GeneralName(GeneralName.dNSName, "localhost"),
        new GeneralName(GeneralName.iPAddress, Defaults.LOOPBACK)
      };
      builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(hosts));
    }
    var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(caKeys.getPrivate());
    return new JcaX509CertificateConverter().getCertificate(builder.build(signer));
  }
}
