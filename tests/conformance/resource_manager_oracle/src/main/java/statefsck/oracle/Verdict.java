package statefsck.oracle;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.delegation.DelegationKey;
import org.apache.hadoop.yarn.api.records.impl.pb.ApplicationSubmissionContextPBImpl;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMDelegationTokenSecretManager;
import org.apache.hadoop.yarn.server.security.MasterKeyData;

/** The state that an RM recovered from a store, as deterministic JSON values. */
final class Verdict {
  private static final int HASH_BYTES = 8;

  private Verdict() {}

  static Map<String, Object> inactive(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    Map<String, Object> verdict = new LinkedHashMap<>();
    verdict.put("active", false);
    verdict.put("error", root.getClass().getName() + ": " + root.getMessage());
    return verdict;
  }

  static Map<String, Object> active(HostedRm rm) throws Exception {
    RMContext context = rm.getRMContext();
    RMDelegationTokenSecretManager secrets = context.getRMDelegationTokenSecretManager();
    Map<String, Object> apps = new TreeMap<>();
    context.getRMApps().forEach((id, app) -> apps.put(id.toString(), app(app)));
    MasterKeyData amKey = context.getAMRMTokenSecretManager().getCurrnetMasterKeyData();

    Map<String, Object> verdict = new LinkedHashMap<>();
    verdict.put("active", true);
    verdict.put("epoch", context.getEpoch());
    verdict.put("apps", apps);
    verdict.put("tokens", tokens(secrets));
    verdict.put("keys", keys(rm, secrets));
    verdict.put("sequence", secrets.getLatestDTSequenceNumber());
    verdict.put(
        "am_key", amKey.getMasterKey().getKeyId() + ":" + hash(amKey.getSecretKey().getEncoded()));
    verdict.put("proxy_ca", proxyCa(context));
    verdict.put("reservations", rm.loadedReservations());
    return verdict;
  }

  private static Map<String, Object> app(RMApp app) {
    Map<Integer, Object> attempts = new TreeMap<>();
    app.getAppAttempts()
        .forEach((id, attempt) -> attempts.put(id.getAttemptId(), attempt.getAppAttemptState()));
    var context = (ApplicationSubmissionContextPBImpl) app.getApplicationSubmissionContext();

    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("state", app.getState());
    fields.put("final_status", app.getFinalApplicationStatus());
    fields.put("user", app.getUser());
    fields.put("queue", app.getQueue());
    fields.put("name", app.getName());
    // For a non-final app the getter appends a scheduler message that contains a timestamp.
    fields.put("diagnostics", Reflection.field(app, "diagnostics").toString());
    fields.put("context", hash(canonicalBytes(context)));
    fields.put("attempts", attempts);
    return fields;
  }

  /** The RM keeps ACLs in a hash map keyed by enum, so their order differs from JVM to JVM. */
  private static byte[] canonicalBytes(ApplicationSubmissionContextPBImpl context) {
    var proto = context.getProto();
    var acls = new ArrayList<>(proto.getAmContainerSpec().getApplicationACLsList());
    acls.sort(Comparator.comparing(acl -> acl.getAccessType()));
    var launch =
        proto.getAmContainerSpec().toBuilder().clearApplicationACLs().addAllApplicationACLs(acls);
    return proto.toBuilder().setAmContainerSpec(launch).build().toByteArray();
  }

  /** The tokens that the RM would accept from a client. */
  private static Map<Integer, String> tokens(RMDelegationTokenSecretManager secrets) {
    Map<Integer, String> tokens = new TreeMap<>();
    for (RMDelegationTokenIdentifier id : secrets.getAllTokens().keySet()) {
      try {
        // Corruption can give two tokens the same sequence number; choose deterministically.
        tokens.merge(
            id.getSequenceNumber(),
            hash(secrets.retrievePassword(id)),
            (a, b) -> a.compareTo(b) < 0 ? a : b);
      } catch (InvalidToken expired) {
        continue;
      }
    }
    return tokens;
  }

  private static Map<Integer, String> keys(HostedRm rm, RMDelegationTokenSecretManager secrets) {
    Map<Integer, String> keys = new TreeMap<>();
    for (DelegationKey key : secrets.getAllMasterKeys()) {
      if (rm.loadedKeyIds().contains(key.getKeyId())) {
        keys.put(key.getKeyId(), hash(key.getEncodedKey()));
      }
    }
    return keys;
  }

  private static String proxyCa(RMContext context) throws Exception {
    if (!Reflection.has(context, "getProxyCAManager")) {
      return null;
    }
    Object ca = Reflection.call(Reflection.call(context, "getProxyCAManager"), "getProxyCA");
    return hash(((Certificate) Reflection.call(ca, "getCaCert")).getEncoded());
  }

  /** The first 16 hex digits of SHA-256. */
  private static String hash(byte[] bytes) {
    if (bytes == null) {
      return null;
    }
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes);
      return HexFormat.of().formatHex(digest, 0, HASH_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
