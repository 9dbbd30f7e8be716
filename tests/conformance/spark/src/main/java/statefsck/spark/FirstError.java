package statefsck.spark;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/** Records the first message that Spark logs at level ERROR. */
final class FirstError extends AbstractAppender {
  private static final AtomicReference<String> first = new AtomicReference<>();

  private FirstError() {
    super("first-error", null, null, true, Property.EMPTY_ARRAY);
  }

  static void install() {
    FirstError appender = new FirstError();
    appender.start();
    LoggerContext context = LoggerContext.getContext(false);
    context.getConfiguration().getRootLogger().addAppender(appender, Level.ERROR, null);
    context.updateLoggers();
  }

  /** The message and its exception, or null. */
  static String get() {
    return first.get();
  }

  static void forget() {
    first.set(null);
  }

  @Override
  public void append(LogEvent event) {
    if (event.getLoggerName().startsWith("org.apache.spark.")) {
      String cause = event.getThrown() == null ? "" : ": " + event.getThrown();
      first.compareAndSet(null, event.getMessage().getFormattedMessage() + cause);
    }
  }
}
