package crosstab;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Crosstab's orders. docs/internals/journal.md has the format. */
final class Plan {
    private static volatile Plan plan;

    final String journal;
    /** A file that appears on Ctrl-C. */
    final File interrupt;
    final boolean coverage;
    final boolean isRerun;
    final double timeout;
    /** What the names of this JVM's tests start with: Maven and Gradle run them in their module's folder. */
    final String prefix;
    /** The lobby of a JVM that is to stay warm, and the trial that it is to run. Either may be null. */
    final File lobby;
    final Map<?, ?> trial;
    /** Null unless values are to be recorded. */
    final Inspection inspection;
    final Set<Object> only;
    private final Path root;
    private final Set<Object> done;

    private Plan(Map<?, ?> orders) throws IOException {
        journal = (String) orders.get("journal");
        interrupt = new File((String) orders.get("interrupt"));
        lobby = orders.get("warm") == null ? null : new File((String) orders.get("warm"));
        trial = (Map<?, ?>) orders.get("trial");
        inspection = orders.get("inspection") == null ? null : new Inspection((Map<?, ?>) orders.get("inspection"));
        isRerun = (Boolean) orders.get("rerun");
        coverage = (Boolean) orders.get("coverage");
        timeout = orders.get("timeout") == null ? Double.POSITIVE_INFINITY : (Double) orders.get("timeout");
        root = Paths.get((String) orders.get("root")).toRealPath();
        only = orders.get("only") == null ? null : new HashSet<Object>((Collection<?>) orders.get("only"));
        done = new HashSet<Object>((Collection<?>) orders.get("done"));
        File module = new File("").getAbsoluteFile();
        while (module != null && !isModule(module)) {
            module = module.getParentFile();
        }
        String below = module == null ? null : below(module);
        prefix = below == null || below.isEmpty() ? "" : below + ":";
    }

    private static boolean isModule(File folder) {
        for (String name : new String[] {"pom.xml", "build.gradle", "build.gradle.kts", "src/test"}) {
            if (new File(folder, name).exists()) {
                return true;
            }
        }
        return false;
    }

    static Plan get() {
        if (plan == null) {
            try {
                obey(Paths.get(System.getenv("CROSSTAB_PLAN")));
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
        return plan;
    }

    static void obey(Path orders) throws IOException {
        plan = new Plan((Map<?, ?>) Json.parse(new String(Files.readAllBytes(orders), StandardCharsets.UTF_8)));
    }

    /** Its path from the root, or null if it is not there. */
    String below(File file) {
        try {
            Path path = file.toPath().toRealPath();
            return path.startsWith(root) ? root.relativize(path).toString().replace(File.separatorChar, '/') : null;
        } catch (IOException absent) {
            return null;
        }
    }

    boolean isPartial() {
        return only != null || !done.isEmpty();
    }

    boolean isDone(String name) {
        return done.contains(name);
    }

    /** Whether the plan asks for this test, or for the class or method that it is part of. */
    boolean wants(String name) {
        if (only == null || done.contains(name)) {
            return !done.contains(name);
        }
        for (Object wanted : only) {
            if (isWithin(name, (String) wanted) || ((String) wanted).startsWith(name + " #")) {
                return true;
            }
        }
        return false;
    }

    /** Whether this class or method may hold a test that the plan asks for. */
    boolean wantsPartOf(String name) {
        if (only != null && !done.contains(name)) {
            for (Object wanted : only) {
                if (isWithin((String) wanted, name)) {
                    return true;
                }
            }
        }
        return wants(name);
    }

    private static boolean isWithin(String inner, String outer) {
        return inner.startsWith(outer)
                && (inner.length() == outer.length() || "#$[".indexOf(inner.charAt(outer.length())) >= 0);
    }
}
