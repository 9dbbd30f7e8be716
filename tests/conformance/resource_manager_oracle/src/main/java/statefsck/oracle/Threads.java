package statefsck.oracle;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the threads that an RM starts and keeps no reference to. */
final class Threads {
  private Threads() {}

  static List<Thread> named(String regex) {
    Pattern pattern = Pattern.compile(regex);
    Thread[] threads = new Thread[2 * Thread.activeCount()];
    return Arrays.stream(threads, 0, Thread.enumerate(threads))
        .filter(thread -> pattern.matcher(thread.getName()).matches())
        .toList();
  }

  /** Ends the thread of every unnamed java.util.Timer. These ignore interrupts. */
  static void endTimers() {
    for (Thread thread : named("Timer-\\d+")) {
      // What Timer.cancel does; only the thread can be found, not its Timer.
      Object queue = Reflection.field(thread, "queue");
      synchronized (queue) {
        Reflection.setField(thread, "newTasksMayBeScheduled", false);
        Reflection.setField(queue, "size", 0);
        queue.notifyAll();
      }
    }
  }
}
