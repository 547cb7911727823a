package crosstab;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** The message of a failure, with the stacks that were cut short. */
final class Failure {
    private static final int MOST_FRAMES = 60;
    private static final int MOST_STACKS = 20;
    private static final int LONGEST_HEADLINE = 10_000;
    private static final String[] HARNESS = {
        "org.junit.", "junit.framework.", "org.testng.", "org.opentest4j.", "org.apache.maven.", "org.gradle.", "worker.org.gradle.",
        "crosstab.", "java.lang.reflect.", "jdk.internal.reflect.", "sun.reflect.", "jdk.proxy", "com.sun.proxy."
    };

    final List<StackTraceElement[]> stacks = new ArrayList<>();
    final StringBuilder text = new StringBuilder();

    /** Calls the project's {@code getMessage}, if it has one. */
    Failure(Throwable thrown) {
        add("", thrown, Collections.newSetFromMap(new IdentityHashMap<Throwable, Boolean>()));
    }

    Failure(String headline, StackTraceElement[] stack) {
        add(headline, stack);
    }

    private void add(String label, Throwable thrown, Set<Throwable> seen) {
        if (thrown == null || !seen.add(thrown) || seen.size() > MOST_STACKS) {
            return;
        }
        String headline;
        try {
            headline = String.valueOf(thrown.toString());
        } catch (RuntimeException | StackOverflowError unprintable) {
            headline = thrown.getClass().getName();
        }
        headline = headline.substring(0, Math.min(headline.length(), LONGEST_HEADLINE));
        // Hamcrest and AssertJ start their messages on the next line.
        add(label + headline.replaceFirst(": *\\R\\s*", ": "), thrown.getStackTrace());
        for (Throwable other : thrown.getSuppressed()) {
            add("Suppressed: ", other, seen);
        }
        add("Caused by: ", thrown.getCause(), seen);
    }

    private void add(String headline, StackTraceElement[] stack) {
        text.append(headline).append('\n');
        if (stack == null) {
            return;
        }
        stacks.add(stack);
        // What lies below the test's own method is the harness, with the JDK's loops between its frames.
        int end = stack.length;
        while (end > 0 && (isHarness(stack[end - 1]) || stack[end - 1].getClassName().startsWith("java."))) {
            end--;
        }
        for (int at = 0, shown = 0; at < end && shown < MOST_FRAMES; at++) {
            if (!isHarness(stack[at])) {
                // Without the loader and module, which a newer JVM puts before the class.
                text.append("\tat ").append(stack[at].toString().replaceFirst("^[^/(]*/+(?=.*\\..*\\()", "")).append('\n');
                shown++;
            }
        }
    }

    private static boolean isHarness(StackTraceElement frame) {
        for (String start : HARNESS) {
            if (frame.getClassName().startsWith(start)) {
                return true;
            }
        }
        return false;
    }
}
