package statefsck.spark;

import java.net.InetAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import statefsck.harness.JvmHooks;

/** Prevents Spark from exiting this JVM, and from connecting to an address that is not allowed. */
final class Fence {
  static final String LOOPBACK = "127.0.0.1";

  private static final AtomicBoolean exited = new AtomicBoolean();
  private static volatile IntPredicate openPorts = port -> false;
  private static volatile Thread leaving;

  private Fence() {}

  static void install() {
    JvmHooks.interceptExit(Fence::checkExit);
    JvmHooks.interceptConnect(Fence::checkConnect);
  }

  /** From now on, new connections may go only to these ports of 127.0.0.1. */
  static void allowOnly(IntPredicate ports) {
    openPorts = ports;
  }

  /** Whether a production Master would have exited since {@link #forgetExit}. */
  static boolean exited() {
    return exited.get();
  }

  static void forgetExit() {
    exited.set(false);
  }

  /** Ends the JVM as SIGKILL would, with no shutdown hooks. */
  static void halt(int status) {
    leaving = Thread.currentThread();
    Runtime.getRuntime().halt(status);
  }

  private static void checkExit(int status) {
    if (Thread.currentThread() != leaving) {
      exited.set(true);
      throw new SecurityException("the Master exits with status " + status);
    }
  }

  private static void checkConnect(InetAddress address, int port) {
    String host = address.getHostAddress();
    if (!host.equals(LOOPBACK) || !openPorts.test(port)) {
      throw new SecurityException("no connection to " + host + ":" + port);
    }
  }
}
