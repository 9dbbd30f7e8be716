package statefsck.harness;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.namedOneOf;
import static net.bytebuddy.matcher.ElementMatchers.takesArguments;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.UnmodifiableClassException;
import java.net.InetAddress;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.matcher.ElementMatcher;

/**
 * Runs a callback before the JVM exits or connects. A callback prevents the call by throwing.
 *
 * <p>The JVM needs Byte Buddy's agent. The advice is inlined into the JDK's classes, which cannot
 * link against the class path, so it reads the callback by reflection.
 */
public final class JvmHooks {
  private static final String CLASS_NAME = "statefsck.harness.JvmHooks";

  public static volatile IntConsumer exitCallback;
  public static volatile ObjIntConsumer<InetAddress> connectCallback;

  private JvmHooks() {}

  /** Passes the status of each Runtime.exit and Runtime.halt to the callback. */
  public static void interceptExit(IntConsumer callback) {
    exitCallback = callback;
    addAdvice("java.lang.Runtime", namedOneOf("exit", "halt"), ExitAdvice.class);
  }

  /** Passes the address and port of each connect of a Socket or SocketChannel to the callback. */
  public static void interceptConnect(ObjIntConsumer<InetAddress> callback) {
    connectCallback = callback;
    addAdvice("sun.nio.ch.Net", named("connect").and(takesArguments(4)), ConnectAdvice.class);
  }

  private static void addAdvice(
      String className, ElementMatcher<? super MethodDescription> methods, Class<?> advice) {
    try {
      Class<?> target = Class.forName(className);
      byte[] bytecode =
          new ByteBuddy().decorate(target).visit(Advice.to(advice).on(methods)).make().getBytes();
      ByteBuddyAgent.getInstrumentation().redefineClasses(new ClassDefinition(target, bytecode));
    } catch (ClassNotFoundException | UnmodifiableClassException e) {
      throw new IllegalStateException("cannot instrument " + className, e);
    }
  }

  private static final class ExitAdvice {
    @Advice.OnMethodEnter
    static void callBack(@Advice.Argument(0) int status) throws ReflectiveOperationException {
      Class<?> hooks = ClassLoader.getSystemClassLoader().loadClass(CLASS_NAME);
      ((IntConsumer) hooks.getField("exitCallback").get(null)).accept(status);
    }
  }

  private static final class ConnectAdvice {
    @Advice.OnMethodEnter
    @SuppressWarnings("unchecked")
    static void callBack(@Advice.Argument(2) InetAddress address, @Advice.Argument(3) int port)
        throws ReflectiveOperationException {
      Class<?> hooks = ClassLoader.getSystemClassLoader().loadClass(CLASS_NAME);
      ((ObjIntConsumer<InetAddress>) hooks.getField("connectCallback").get(null))
          .accept(address, port);
    }
  }
}
