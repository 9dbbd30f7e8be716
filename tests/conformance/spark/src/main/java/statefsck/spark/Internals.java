package statefsck.spark;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** Reads private fields, whose compiled names differ between releases. */
final class Internals {
  private Internals() {}

  /** Finds the field with or without the owner prefix that Scala ends with two dollar signs. */
  static Object field(Object target, String name) {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name) || field.getName().endsWith("$$" + name)) {
          field.setAccessible(true);
          try {
            return field.get(target);
          } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
          }
        }
      }
    }
    throw new IllegalStateException(target.getClass() + " has no field " + name);
  }

  /** Copies a field that holds a Scala collection. */
  static List<Object> elements(Object target, String name) {
    List<Object> elements = new ArrayList<>();
    var iterator = ((scala.collection.Iterable<?>) field(target, name)).iterator();
    while (iterator.hasNext()) {
      elements.add(iterator.next());
    }
    return elements;
  }
}
