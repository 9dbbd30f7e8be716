package statefsck.cluster;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import org.apache.hadoop.fs.Path;

/** One line of stdin. Flags default to false; every other field that is read is required. */
record Request(JsonObject fields) {
  static final Gson JSON = new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  static Request parse(String line) {
    return new Request(JSON.fromJson(line, JsonObject.class));
  }

  String text(String name) {
    return required(name).getAsString();
  }

  int number(String name) {
    return required(name).getAsInt();
  }

  boolean flag(String name) {
    return has(name) && fields.get(name).getAsBoolean();
  }

  String[] list(String name) {
    return JSON.fromJson(required(name), String[].class);
  }

  Path path() {
    return new Path(text("path"));
  }

  java.nio.file.Path local(String name) {
    return java.nio.file.Path.of(text(name)).toAbsolutePath();
  }

  JsonObject settings() {
    return has("conf") ? fields.getAsJsonObject("conf") : new JsonObject();
  }

  private boolean has(String name) {
    return fields.has(name) && !fields.get(name).isJsonNull();
  }

  private JsonElement required(String name) {
    if (!has(name)) {
      throw new IllegalArgumentException("the request has no " + name);
    }
    return fields.get(name);
  }
}
