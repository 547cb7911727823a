package crosstab;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/** Holds the JVM before its first test, and runs trials in it for as long as Crosstab asks. */
final class Warm {
    /** With more in use after a trial, garbage is collected, so that it counts against no later mutant. */
    private static final long LARGE_HEAP = 256L << 20;

    private final Tests tests;
    /** The test in which this thread began to loop, and its processor time then. */
    private final ThreadLocal<Object[]> looping = new ThreadLocal<>();
    private volatile Reloader loader;
    private volatile boolean wasSwitchRead;
    private volatile boolean isStopped;
    private boolean hasServed;

    Warm(Tests tests) {
        this.tests = tests;
    }

    /** Returns when the plan is to run no test. The watchdog ends the JVM if the lobby goes. */
    synchronized void serve(Launcher launcher) throws IOException, InterruptedException {
        if (hasServed) {
            return;
        }
        hasServed = true;
        ClassLoader parent = Thread.currentThread().getContextClassLoader();
        List<String> own = new ArrayList<>();
        for (Object name : Plan.get().only) {
            String type = classOf((String) name);
            if (type != null && parent.getResource(type.replace('.', '/') + ".class") != null) {
                own.add((String) name);
            }
        }
        Sources sources = new Sources();
        File orders = new File(Plan.get().lobby + "." + UUID.randomUUID());
        Journal.offer(orders, own);
        while (true) {
            for (long began = System.nanoTime(); !orders.exists(); ) {
                LockSupport.parkNanos(Math.min(200_000 + (System.nanoTime() - began) / 16, 20_000_000));
            }
            Plan.obey(orders.toPath());
            Files.delete(orders.toPath());
            if (Plan.get().trial == null) {
                return;
            }
            loader = new Reloader(parent, sources);
            wasSwitchRead = isStopped = false;
            tests.reset();
            runApart(launcher);
            if (Plan.get().trial.get("change") != null && !wasSwitchRead) {
                Journal.event("declined");
            }
            Journal.event("ready");
        }
    }

    /** Null if the test is another module's. */
    private static String classOf(String test) {
        String place = test.split("#", 2)[0];
        int start = place.lastIndexOf(':') + 1;
        return place.substring(0, start).equals(Plan.get().prefix) ? place.substring(start) : null;
    }

    /** Runs the trial on a thread of its own, and then restores what the JDK keeps for all threads. */
    private void runApart(final Launcher launcher) throws InterruptedException {
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        InputStream in = System.in;
        PrintStream out = System.out;
        PrintStream err = System.err;
        System.setOut(nowhere());
        System.setErr(nowhere());
        Thread thread = new Thread(Thread.currentThread().getName()) {
            @Override
            public void run() {
                runClasses(launcher);
            }
        };
        thread.setContextClassLoader(loader);
        thread.start();
        thread.join();
        System.setProperties(properties);
        Locale.setDefault(locale);
        TimeZone.setDefault(zone);
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        if (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory() > LARGE_HEAP) {
            System.gc();
        }
    }

    private static PrintStream nowhere() {
        return new PrintStream(new OutputStream() {
            @Override
            public void write(int ignored) {}
        });
    }

    private void runClasses(Launcher launcher) {
        Map<String, Set<String>> byClass = new TreeMap<>();
        for (Object name : Plan.get().only) {
            String[] parts = ((String) name).split("#", 2);
            byClass.putIfAbsent(classOf(parts[0]), new HashSet<String>());
            byClass.get(classOf(parts[0])).add(parts.length == 1 ? "" : parts[1].split("[(\\[ ]", 2)[0]);
        }
        for (Map.Entry<String, Set<String>> wanted : byClass.entrySet()) {
            if (isStopped || tests.hasFailed() && (Boolean) Plan.get().trial.get("until_failure")) {
                return;
            }
            try {
                // Surefire turns assertions on for its own loader only.
                loader.setDefaultAssertionStatus(loader.getParent().loadClass(wanted.getKey()).desiredAssertionStatus());
                launcher.run(loader.loadClass(wanted.getKey()), wanted.getValue());
            } catch (Throwable outsideAnyTest) {
                // Its tests have no verdict, so Crosstab runs them in the ordinary way.
                Journal.event("declined");
            }
        }
    }

    /** The value of the switch in this trial. */
    String mutant() {
        wasSwitchRead = true;
        Map<?, ?> change = (Map<?, ?>) Plan.get().trial.get("change");
        return change == null ? null : Long.toString(((Double) change.get("switch")).longValue());
    }

    /** Called from the project's loops. Throwing ends an endless one, and so spares a restart. */
    void checkLoop() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        if (isStopped || context instanceof Reloader && context != loader) {
            throw new Error("the trial is over");
        }
        Tests.Node running = tests.running();
        if (running == null) {
            return;
        }
        long now = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        if (looping.get() == null || looping.get()[0] != running) {
            looping.set(new Object[] {running, now});
        }
        Object limit = ((Map<?, ?>) Plan.get().trial.get("limits")).get(running.name);
        if (limit != null && (now - (Long) looping.get()[1]) / 1e9 > (Double) limit) {
            isStopped = true;
            tests.abandon(running);
            throw new Error("the trial is over");
        }
    }
}
