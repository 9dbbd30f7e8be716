package statefsck.spark;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.master.MasterMessages;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.ui.WebUI;
import scala.Option;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Spark's Master on 127.0.0.1, instrumented to expose its recovery progress.
 *
 * <p>Recovery is three steps on the Master's message thread: onStart, ElectedLeader and
 * CompleteRecovery. None is retried, so an exception in one stalls the Master permanently. The
 * overrides only record progress.
 */
final class HostedMaster extends Master {
  private volatile boolean started;
  private volatile boolean elected;
  private volatile boolean completed;
  private volatile Throwable failure;
  private volatile Map<String, List<String>> recovered;

  private HostedMaster(RpcEnv env, SecurityManager security, SparkConf conf) {
    super(env, env.address(), 0, security, conf);
  }

  static HostedMaster start(SparkConf conf) {
    FirstError.forget();
    Fence.forgetExit();
    SecurityManager security =
        new SecurityManager(conf, Option.empty(), SecurityManager.$lessinit$greater$default$3());
    RpcEnv env = RpcEnv.create(Master.SYSTEM_NAME(), Fence.LOOPBACK, 0, conf, security, false);
    try {
      HostedMaster master = new HostedMaster(env, security, conf);
      env.setupEndpoint(Master.ENDPOINT_NAME(), master);
      return master;
    } catch (RuntimeException e) {
      env.shutdown();
      throw e;
    }
  }

  /** Returns true once {@code condition} is true, or false once the Master has failed. */
  boolean await(BooleanSupplier condition) throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + 60_000_000_000L;
    while (!hasFailed()) {
      if (condition.getAsBoolean() && failure == null) {
        return true;
      }
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("no progress for 60 s in state " + stateName());
      }
      Thread.sleep(2);
    }
    return false;
  }

  /** True only once Spark has reacted to the failure, by logging it or by exiting. */
  boolean hasFailed() {
    return Fence.exited()
        || (failure != null && !(failure instanceof OutOfMemoryError) && FirstError.get() != null);
  }

  boolean hasStarted() {
    return started;
  }

  /** Whether it has won the election and read the store. */
  boolean wasElected() {
    return elected;
  }

  /** Sends CompleteRecovery without waiting for the recovery timer, and waits for the result. */
  void endRecoveryWait() throws InterruptedException, TimeoutException {
    if (Internals.field(this, "recoveryCompletionTask") != null) {
      self().send(MasterMessages.CompleteRecovery$.MODULE$);
      await(() -> completed);
    }
  }

  String stateName() {
    return Fence.exited() ? "EXITED" : Internals.field(this, "state").toString();
  }

  int webPort() {
    return ((WebUI) Internals.field(this, "webUi")).boundPort();
  }

  /** Returns the ids recovered from the store, before unresponsive peers were removed. */
  Map<String, List<String>> recovered() {
    noteRecovered();
    return recovered;
  }

  void shutDown() {
    rpcEnv().shutdown();
    rpcEnv().awaitTermination();
  }

  @Override
  public void onStart() {
    observe(super::onStart);
    started = true;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receive() {
    PartialFunction<Object, BoxedUnit> real = super.receive();
    return new AbstractPartialFunction<Object, BoxedUnit>() {
      @Override
      public boolean isDefinedAt(Object message) {
        return real.isDefinedAt(message);
      }

      @Override
      public BoxedUnit apply(Object message) {
        observe(() -> real.apply(message));
        elected |= message == MasterMessages.ElectedLeader$.MODULE$;
        completed |= message == MasterMessages.CompleteRecovery$.MODULE$;
        return BoxedUnit.UNIT;
      }
    };
  }

  // Spark 4 calls this while still handling ElectedLeader if there is no peer to wait for.
  @Override
  public void org$apache$spark$deploy$master$Master$$completeRecovery() {
    noteRecovered();
    super.org$apache$spark$deploy$master$Master$$completeRecovery();
  }

  private void observe(Runnable step) {
    try {
      step.run();
    } catch (Throwable thrown) {
      failure = thrown;
      throw thrown;
    }
  }

  private synchronized void noteRecovered() {
    if (recovered == null) {
      recovered = new LinkedHashMap<>();
      for (String kind : List.of("apps", "drivers", "workers")) {
        recovered.put(
            kind,
            Internals.elements(this, kind).stream()
                .filter(Objects::nonNull)
                .map(record -> String.valueOf(Internals.field(record, "id")))
                .sorted()
                .toList());
      }
    }
  }
}
