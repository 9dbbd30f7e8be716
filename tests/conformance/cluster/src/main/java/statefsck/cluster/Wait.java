package statefsck.cluster;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Polls until a condition that a daemon satisfies asynchronously is true. */
final class Wait {
  static final long TIMEOUT_SECONDS = 120;

  private Wait() {}

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
    while (!condition.call()) {
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("waiting until " + what);
      }
      Thread.sleep(50);
    }
  }
}
