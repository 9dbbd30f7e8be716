package statefsck.oracle;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;

/** Accesses Hadoop members that are private, or that only some releases have. */
final class Reflection {
  private Reflection() {}

  /** Reads the field of {@code target} that has any of {@code names}. */
  static Object field(Object target, String... names) {
    try {
      return findField(target, names).get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  static void setField(Object target, String name, Object value) {
    try {
      findField(target, name).set(target, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Field findField(Object target, String... names) {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Arrays.asList(names).contains(field.getName())) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw new IllegalStateException(target.getClass() + " has no field " + Arrays.toString(names));
  }

  static boolean has(Object target, String name) {
    return Arrays.stream(target.getClass().getMethods()).anyMatch(m -> m.getName().equals(name));
  }

  /** Calls the public method with this name and number of arguments. */
  static Object call(Object target, String name, Object... args) throws Exception {
    Optional<Method> method =
        Arrays.stream(target.getClass().getMethods())
            .filter(m -> m.getName().equals(name) && m.getParameterCount() == args.length)
            .findFirst();
    try {
      return method.orElseThrow(() -> new NoSuchMethodException(name)).invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }
}
