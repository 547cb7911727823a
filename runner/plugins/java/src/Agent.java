package crosstab;

import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;

/**
 * Loaded into every JVM that the user's command starts. It puts probes in the project's classes and
 * hooks in JUnit's, and does nothing in a JVM that loads neither.
 */
public final class Agent implements Bridge.Target, ClassFileTransformer {
    private final ClassLoader own = Agent.class.getClassLoader();
    private final Coverage coverage = new Coverage();
    private final Tests tests = new Tests(coverage);
    private final JUnit4 junit4 = new JUnit4(tests);
    private final Platform platform = new Platform(tests);
    private final Warm warm = new Warm(tests);
    /** Null unless the orders ask for values. */
    private Values values;
    private Instrumentation instrumentation;
    private File home;
    private volatile boolean isTesting;

    @Override
    public void install(Instrumentation instrumentation, File home) {
        this.instrumentation = instrumentation;
        this.home = home;
        // A class of ours that loaded inside the transformer could need the class being transformed.
        Hooks.has("");
        if (Plan.get().inspection != null) {
            values = new Values(Plan.get().inspection, instrumentation);
            tests.recordWith(values);
        }
        // One that can retransform runs after a project's own JaCoCo, whose report so stays right.
        instrumentation.addTransformer(this, true);
        // A start that skips the failing tests would go on to what their failure had prevented.
        boolean isMaven = System.getProperty("sun.java.command", "").matches("(?s)\\S*(classworlds|MavenWrapperMain).*");
        if (isMaven && (Plan.get().isPartial() || Plan.get().isRerun)) {
            for (String name : new String[] {"maven.install.skip", "maven.deploy.skip"}) {
                System.setProperty(name, "true");
            }
        }
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean isJdk = loader == null && !(isTesting && Hooks.PROCESS_BUILDER.equals(name));
        if (isJdk || loader == own || name == null) {
            return null;
        }
        try {
            String file = values != null || Plan.get().coverage ? coverage.fileOf(loader, name, domain, bytes) : null;
            byte[] probed = file == null ? null
                    : values != null ? values.instrument(name, file, bytes) : coverage.instrument(name, file, bytes);
            return Hooks.has(name) ? Hooks.add(name, probed == null ? bytes : probed) : probed;
        } catch (Exception | LinkageError error) {
            Journal.warn(
                    name.replace('/', '.') + " cannot be measured: " + rootOf(error),
                    "If the class is newer than the JaCoCo in use, set CROSSTAB_JACOCO to a later agent's jar.");
            return null;
        }
    }

    @Override
    public boolean[] probes(long classId) {
        return coverage.probes(classId);
    }

    @Override
    public Bridge.Call enter(int probe) {
        return values.enter(probe);
    }

    @Override
    public Object call(Object value, String hook, Object self, Object first, Object second) {
        try {
            if (hook.startsWith("formatting.")) {
                tests.formatting(hook);
            } else if (hook.equals("warm.loop")) {
                warm.checkLoop();
            } else if (hook.equals("warm.switch")) {
                return warm.mutant();
            } else if (hook.equals("gradle.main")) {
                return withInitScript((String[]) value);
            } else if (hook.equals("process.start")) {
                detach(((ProcessBuilder) self).environment());
            } else {
                beginTesting();
                if (Plan.get().lobby != null && Plan.get().trial == null && !hook.startsWith("junit3.")) {
                    warm.serve(new Launcher(hook.split("\\.")[0], self.getClass().getClassLoader()));
                }
                if (hook.equals("testng.run")) {
                    TestNG.listenTo(tests, self);
                    return value;
                } else if (hook.startsWith("junit3.")) {
                    JUnit3.call(tests, hook, self, first, second);
                    return value;
                }
                return hook.startsWith("junit4.")
                        ? junit4.call(value, hook, self, first)
                        : platform.call(value, hook, self, first, second);
            }
        } catch (Exception | LinkageError error) {
            // A fault of ours must not become a test's failure, nor pass for a sound run.
            Journal.event("error", "message", "crosstab's agent failed in " + hook + ": " + rootOf(error));
        }
        return value;
    }

    private String[] withInitScript(String[] arguments) {
        String[] all = new String[arguments.length + 2];
        all[0] = "--init-script";
        all[1] = new File(home, "init.gradle").getPath();
        System.arraycopy(arguments, 0, all, 2, arguments.length);
        return all;
    }

    private synchronized void beginTesting() throws Exception {
        if (!isTesting) {
            isTesting = true;
            instrumentation.retransformClasses(ProcessBuilder.class);
            tests.watch();
        }
    }

    /** A JVM that a test starts must not report tests, nor print that it has picked up options. */
    private static void detach(Map<String, String> environment) {
        String options = environment.get("JAVA_TOOL_OPTIONS");
        String ours = System.getenv("CROSSTAB_JAVA_OPTIONS");
        if (options != null && ours != null && options.contains(ours)) {
            environment.put("JAVA_TOOL_OPTIONS", options.replace(ours, "").trim());
            environment.remove("JAVA_TOOL_OPTIONS", "");
        }
    }

    private static Throwable rootOf(Throwable error) {
        return error.getCause() == null ? error : rootOf(error.getCause());
    }
}
