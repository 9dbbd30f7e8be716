package statefsck.oracle;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * Waits until an RM is idle.
 *
 * <p>Its dispatchers send events to each other, so checking each in turn is not sufficient. The JVM
 * counts each thread's waits: if two passes find every queue empty and every thread waiting with an
 * unchanged count, all threads were idle simultaneously.
 */
final class Quiescence {
  private static final long TIMEOUT_SECONDS = 120;
  private static final int STACK_DEPTH = 12;

  private final List<Object> dispatchers;
  private final Thread tokenRemover;

  Quiescence(List<Object> dispatchers, Thread tokenRemover) {
    this.dispatchers = dispatchers;
    this.tokenRemover = tokenRemover;
  }

  /** Returns when the RM is idle, or has tried to exit. */
  void await() throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
    while (ExitTrap.death() == null) {
      List<Long> first = sleepCounts();
      if (first != null && first.equals(sleepCounts())) {
        joinExitThreads();
        return;
      }
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("the RM is still busy after " + TIMEOUT_SECONDS + " s");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
  }

  /** Returns each thread's wait count, or null if any thread is busy. */
  private List<Long> sleepCounts() {
    List<Long> counts = new ArrayList<>();
    // The token remover's first iteration rolls the master key and removes expired entries.
    counts.add(sleepCount(tokenRemover, "sleep"));
    for (Object dispatcher : dispatchers) {
      Thread thread =
          (Thread) Reflection.field(dispatcher, "eventHandlingThread", "eventProcessor");
      if (thread.isAlive() && !((Queue<?>) Reflection.field(dispatcher, "eventQueue")).isEmpty()) {
        return null;
      }
      counts.add(sleepCount(thread, "take"));
    }
    return counts.contains(null) ? null : counts;
  }

  /** Returns null unless {@code thread} has terminated or is waiting in {@code idleMethod}. */
  @SuppressWarnings("deprecation") // JDK 17 has no Thread.threadId().
  private static Long sleepCount(Thread thread, String idleMethod) {
    Thread.State state = thread.getState();
    if (state == Thread.State.TERMINATED) {
      return 0L;
    }
    if (state == Thread.State.RUNNABLE) {
      return null;
    }
    ThreadInfo info =
        ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), STACK_DEPTH);
    boolean idle =
        info != null
            && (info.getThreadState() == Thread.State.WAITING
                || info.getThreadState() == Thread.State.TIMED_WAITING)
            && Arrays.stream(info.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals(idleMethod));
    return idle ? info.getWaitedCount() : null;
  }

  /** A dispatcher that catches an exception starts another thread to call System.exit. */
  private static void joinExitThreads() throws InterruptedException {
    for (Thread thread : Threads.named(".*ShutDown handler")) {
      thread.join();
    }
  }
}
