package statefsck.oracle;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;
import statefsck.harness.JvmHooks;

/**
 * Records the failure that would terminate a production RM, and keeps this JVM running.
 *
 * <p>A started RM terminates in two ways: a dispatcher or the store calls System.exit, or a thread
 * throws an uncaught Error. An exit has no cause, so the last logged exception is used.
 */
final class ExitTrap {
  private static final AtomicReference<Throwable> death = new AtomicReference<>();
  private static volatile Throwable lastLogged;
  private static volatile boolean leaving;

  private ExitTrap() {}

  /** Resets the recorded failure for a new RM. */
  static void arm() {
    if (JvmHooks.exitCallback == null) {
      Logger.getRootLogger().addAppender(new LastException());
      Thread.setDefaultUncaughtExceptionHandler(
          (thread, thrown) -> {
            if (thrown instanceof Error) {
              death.compareAndSet(null, thrown);
            }
          });
      JvmHooks.interceptExit(ExitTrap::checkExit);
    }
    lastLogged = null;
    death.set(null);
  }

  /** Returns the failure that would have terminated the RM, or null. */
  static Throwable death() {
    return death.get();
  }

  /** Exits the JVM without interception. */
  static void exit(int status) {
    leaving = true;
    System.exit(status);
  }

  private static void checkExit(int status) {
    if (!leaving) {
      SecurityException refusal = new SecurityException("the RM exits with status " + status);
      Throwable cause = lastLogged;
      death.compareAndSet(null, cause == null ? refusal : cause);
      throw refusal;
    }
  }

  private static final class LastException extends AppenderSkeleton {
    @Override
    protected void append(LoggingEvent event) {
      if (event.getLevel().isGreaterOrEqual(Level.ERROR)
          && event.getThrowableInformation() != null) {
        lastLogged = event.getThrowableInformation().getThrowable();
      }
    }

    @Override
    public boolean requiresLayout() {
      return false;
    }

    @Override
    public void close() {}
  }
}
