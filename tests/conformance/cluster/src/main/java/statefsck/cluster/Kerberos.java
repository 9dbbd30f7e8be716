package statefsck.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;

/** Starts a KDC and enables Kerberos for every daemon. All daemons run as the user "hdfs". */
final class Kerberos {
  private static final String USER = "hdfs";
  private static final String DAEMON = USER + "/localhost";
  private static final String HTTP = "hadoop.http.authentication.";
  private static final String KRB5_CONF =
      """
      [libdefaults]
        default_realm = %1$s
        udp_preference_limit = 1
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        rdns = false
      [realms]
        %1$s = {
          kdc = 127.0.0.1:%2$d
        }
      """;

  private Kerberos() {}

  /** Returns the krb5.conf, keytab and principal for logging in as the superuser. */
  static Map<String, String> enable(Site site, Path work) throws Exception {
    Path directory = Files.createDirectories(work.resolve("kdc"));
    Properties options = MiniKdc.createConf();
    options.setProperty(MiniKdc.KDC_BIND_ADDRESS, Defaults.LOOPBACK);
    options.setProperty(MiniKdc.KDC_PORT, String.valueOf(site.freePort()));
    MiniKdc kdc = new MiniKdc(options, directory.toFile());
    kdc.start();
    String realm = "@" + kdc.getRealm();
    Path daemonKeytab = directory.resolve("daemon.keytab");
    Path clientKeytab = directory.resolve("client.keytab");
    kdc.createPrincipal(daemonKeytab.toFile(), DAEMON, "HTTP/localhost", "HTTP/127.0.0.1");
    kdc.createPrincipal(clientKeytab.toFile(), USER);
    Path krb5 = directory.resolve("krb5.conf");
    Files.writeString(krb5, KRB5_CONF.formatted(kdc.getRealm(), kdc.getPort()));

    site.property("java.security.krb5.conf", krb5);
    site.export("KRB5KEYTAB", clientKeytab);
    site.export("KRB5PRINCIPAL", USER + realm);
    site.set("hadoop.security.authentication", "kerberos");
    for (String daemon : List.of("dfs.namenode.", "dfs.datanode.")) {
      site.set(daemon + "kerberos.principal", DAEMON + realm);
      site.set(daemon + "keytab.file", daemonKeytab);
    }
    for (String daemon : List.of(Defaults.RM, Defaults.NM)) {
      site.set(daemon + "principal", DAEMON + realm);
      site.set(daemon + "keytab", daemonKeytab);
    }
    site.set("dfs.block.access.token.enable", true);
    site.set("dfs.data.transfer.protection", "authentication");
    // A secure DataNode otherwise requires HTTPS or ports below 1024.
    site.set("ignore.secure.ports.for.testing", true);
    site.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost" + realm);
    site.set("dfs.web.authentication.kerberos.keytab", daemonKeytab);
    site.set(HTTP + "type", "kerberos");
    site.set(HTTP + "kerberos.principal", "*");
    site.set(HTTP + "kerberos.keytab", daemonKeytab);
    site.set(
        HTTP + "signature.secret.file",
        Files.writeString(directory.resolve("cookie-secret"), UUID.randomUUID().toString()));

    UserGroupInformation.setConfiguration(site.configuration());
    UserGroupInformation.loginUserFromKeytab(DAEMON + realm, daemonKeytab.toString());
    return Map.of(
        "krb5_conf", krb5.toString(), "keytab", clientKeytab.toString(), "principal", USER + realm);
  }
}
