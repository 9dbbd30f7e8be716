package statefsck.oracle;

import java.util.Locale;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** The events in a job after submission, and its resulting state. */
enum Scenario {
  SUCCEEDED(2, YarnApplicationState.FINISHED, FinalApplicationStatus.SUCCEEDED),
  SUCCEEDED_SECOND_ATTEMPT(2, YarnApplicationState.FINISHED, FinalApplicationStatus.SUCCEEDED),
  SUCCEEDED_THIRD_ATTEMPT(4, YarnApplicationState.FINISHED, FinalApplicationStatus.SUCCEEDED),
  FINISHED_FAILED(2, YarnApplicationState.FINISHED, FinalApplicationStatus.FAILED),
  FAILED(2, YarnApplicationState.FAILED, FinalApplicationStatus.FAILED),
  KILLED(2, YarnApplicationState.KILLED, FinalApplicationStatus.KILLED),
  KILLED_UNLAUNCHED(2, YarnApplicationState.KILLED, FinalApplicationStatus.KILLED),
  REJECTED(2, YarnApplicationState.FAILED, FinalApplicationStatus.FAILED),
  RUNNING(2, YarnApplicationState.RUNNING, FinalApplicationStatus.UNDEFINED),
  RUNNING_THIRD_ATTEMPT(4, YarnApplicationState.RUNNING, FinalApplicationStatus.UNDEFINED),
  RUNNING_WINDOW(2, YarnApplicationState.RUNNING, FinalApplicationStatus.UNDEFINED),
  UNMANAGED(1, YarnApplicationState.RUNNING, FinalApplicationStatus.UNDEFINED),
  /** Must run last, since the next heartbeat would start an attempt. */
  ACCEPTED(2, YarnApplicationState.ACCEPTED, FinalApplicationStatus.UNDEFINED);

  static final long WINDOW_MS = 200;

  final int maxAttempts;
  final YarnApplicationState state;
  final FinalApplicationStatus finalStatus;

  Scenario(int maxAttempts, YarnApplicationState state, FinalApplicationStatus finalStatus) {
    this.maxAttempts = maxAttempts;
    this.state = state;
    this.finalStatus = finalStatus;
  }

  void play(SubmittedApp app) throws Exception {
    switch (this) {
      case SUCCEEDED -> app.launch().finish(finalStatus, "");
      case SUCCEEDED_SECOND_ATTEMPT -> app.launch().crash().launch().finish(finalStatus, "");
      case SUCCEEDED_THIRD_ATTEMPT ->
          app.launch().crash().launch().crash().launch().finish(finalStatus, "");
      case FINISHED_FAILED -> app.launch().finish(finalStatus, "Stage 3 failed: Überlauf");
      case FAILED -> app.launch().crash().launch().crash();
      case KILLED -> app.launch().kill();
      case KILLED_UNLAUNCHED -> app.awaitState(YarnApplicationState.ACCEPTED).kill();
      case RUNNING -> app.launch();
      case RUNNING_THIRD_ATTEMPT -> app.launch().crash().launch().crash().launch();
      case RUNNING_WINDOW -> {
        // Failures outside the validity interval are not counted, and the RM removes old attempts.
        for (int i = 0; i < 4; i++) {
          app.launch().crash();
          Thread.sleep(2 * WINDOW_MS);
        }
        app.launch();
      }
      case UNMANAGED -> app.attach();
      case REJECTED, ACCEPTED -> {}
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
