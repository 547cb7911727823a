package crosstab;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * The agent's entry, and what instrumented code calls. It is on the boot class path, so that every
 * class loader finds it. The rest has a loader of its own, so a project's JaCoCo never meets ours.
 */
public final class Bridge {
    /** The rest of the agent. */
    public interface Target {
        void install(Instrumentation instrumentation, File home);

        boolean[] probes(long classId);

        Call enter(int probe);

        Object call(Object value, String hook, Object self, Object first, Object second);
    }

    /** Hears what happens in one call of a method whose values are recorded. As it is here, it ignores that. */
    public static class Call {
        /** Whether it wants to hear of more than the call's end. */
        protected boolean isOn;
        /** The latest probe that the call has marked. */
        protected int last;

        protected Call() {}

        public void mark(int probe) {}

        /** At the call's end, {@code probe} has its bits inverted. */
        public void value(Object value, int probe) {}
    }

    private static final Call IGNORED = new Call();
    private static volatile Target target;
    private static int rounds;

    private Bridge() {}

    /** {@code home} is the folder in which the agent was built. */
    public static void premain(String home, Instrumentation instrumentation) throws Exception {
        // A Gradle daemon runs no test, and outlives the plan.
        boolean isDaemon = System.getProperty("sun.java.command", "").contains(".GradleDaemon");
        if (target != null || isDaemon || System.getenv("CROSSTAB_PLAN") == null) {
            return;
        }
        URL[] classes = {new File(home, "classes").toURI().toURL()};
        ClassLoader loader = new URLClassLoader(classes, ClassLoader.getSystemClassLoader().getParent());
        target = (Target) loader.loadClass("crosstab.Agent").getConstructor().newInstance();
        target.install(instrumentation, new File(home));
    }

    public static boolean[] probes(long classId) {
        return target.probes(classId);
    }

    // Whatever goes wrong in recording, the program must go on as it would have.

    public static Call enter(int probe) {
        try {
            Call call = target.enter(probe);
            return call == null ? IGNORED : call;
        } catch (RuntimeException | LinkageError | StackOverflowError lost) {
            return IGNORED;
        }
    }

    public static void mark(Call call, int probe) {
        call.last = probe;
        try {
            if (call.isOn) {
                call.mark(probe);
            }
        } catch (RuntimeException | LinkageError | StackOverflowError lost) {
            call.isOn = false;
        }
    }

    public static void value(Object value, Call call, int probe) {
        try {
            if (call.isOn || probe < 0) {
                call.value(value, probe);
            }
        } catch (RuntimeException | LinkageError | StackOverflowError lost) {
            call.isOn = false;
        }
    }

    public static void value(int value, Call call, int probe) {
        if (call.isOn || probe < 0 && call != IGNORED) {
            value((Object) value, call, probe);
        }
    }

    public static void value(long value, Call call, int probe) {
        if (call.isOn || probe < 0 && call != IGNORED) {
            value((Object) value, call, probe);
        }
    }

    public static void value(float value, Call call, int probe) {
        if (call.isOn || probe < 0 && call != IGNORED) {
            value((Object) value, call, probe);
        }
    }

    public static void value(double value, Call call, int probe) {
        if (call.isOn || probe < 0 && call != IGNORED) {
            value((Object) value, call, probe);
        }
    }

    /** Called in each round of a loop, in a trial. Threads may race, which only moves the next check. */
    public static void loop() {
        if ((++rounds & 0x3ff) == 0) {
            target.call(null, "warm.loop", null, null, null);
        }
    }

    /** Takes the place of {@code System.getenv} where a trial reads the switch. */
    public static String mutant(String variable) {
        return (String) target.call(null, "warm.switch", null, null, null);
    }

    /** Gives {@code value} back, or what is to take its place. */
    public static Object call(Object value, String hook, Object self, Object first, Object second) {
        return target.call(value, hook, self, first, second);
    }
}
