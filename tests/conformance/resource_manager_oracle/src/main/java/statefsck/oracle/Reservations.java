package statefsck.oracle;

import java.time.Duration;
import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ReservationSubmissionRequest;
import org.apache.hadoop.yarn.api.records.ReservationDefinition;
import org.apache.hadoop.yarn.api.records.ReservationRequest;
import org.apache.hadoop.yarn.api.records.ReservationRequestInterpreter;
import org.apache.hadoop.yarn.api.records.ReservationRequests;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.Plan;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Reserves capacity decades in the future, so that the reservation stays in the store. */
final class Reservations {
  static final String QUEUE = "reserved";

  private static final String NEW_RESERVATION =
      "org.apache.hadoop.yarn.api.protocolrecords.GetNewReservationRequest";

  private Reservations() {}

  static boolean areStored(Cluster cluster) {
    return Reflection.has(cluster.rm.getRMContext().getStateStore(), "storeNewReservation");
  }

  /** Returns the reservation's id. */
  static String submit(Cluster cluster, String user, Duration offset) throws Exception {
    // Depending on the release, a plan is keyed by its queue's short name or by its path.
    var plans = cluster.rm.getRMContext().getReservationSystem().getAllPlans();
    String planName = plans.keySet().iterator().next();
    Plan plan = plans.get(planName);
    cluster.await("the plan's capacity", () -> !plan.getTotalCapacity().equals(Resources.none()));

    long hour = Duration.ofHours(1).toMillis();
    long arrival = System.currentTimeMillis() + MakeCommand.LIFETIME.plus(offset).toMillis();
    ReservationRequests containers =
        ReservationRequests.newInstance(
            List.of(ReservationRequest.newInstance(Resource.newInstance(1024, 1), 2, 1, hour)),
            ReservationRequestInterpreter.R_ALL);
    ApplicationClientProtocol client = cluster.client(user);
    Object reply =
        Reflection.call(
            client, "getNewReservation", Records.newRecord(Class.forName(NEW_RESERVATION)));
    Object id = Reflection.call(reply, "getReservationId");

    ReservationSubmissionRequest request = Records.newRecord(ReservationSubmissionRequest.class);
    request.setQueue(planName);
    request.setReservationDefinition(
        ReservationDefinition.newInstance(arrival, arrival + 2 * hour, containers, "month-end"));
    Reflection.call(request, "setReservationId", id);
    client.submitReservation(request);
    return id.toString();
  }
}
