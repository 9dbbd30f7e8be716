package statefsck.harness;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses command-line arguments. */
public final class Arguments {
  private Arguments() {}

  public static Map<String, String> parseSettings(List<String> args) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String arg : args) {
      String[] pair = arg.split("=", 2);
      if (pair.length != 2) {
        throw new IllegalArgumentException("expected key=value: " + arg);
      }
      settings.put(pair[0], pair[1]);
    }
    return settings;
  }
}
