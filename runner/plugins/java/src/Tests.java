package crosstab;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The tests and classes that are running now. It decides whose coverage is whose, and reports each
 * test as it ends. Each version of JUnit speaks to it, and so does TestNG.
 */
final class Tests {
    enum Kind {
        /** The JUnit Platform's root for Jupiter, Vintage or another. It runs no project code. */
        ENGINE,
        /** A class, or a method that makes tests. It is reported only if it fails itself. */
        GROUP,
        TEST
    }

    /** Something that has started and not finished. */
    static final class Node {
        /** JUnit's object for it, and the notifier or listener that was told. */
        Object key;
        Object source;
        boolean isOnPlatform;
        Kind kind;
        String name;
        Node parent;
        boolean isSkipped;
        /** Whether a name that comes again is always another test. */
        boolean isNeverRetried;
        final Thread thread = Thread.currentThread();
        final List<Failure> failures = new ArrayList<>();
        private final Lines ran = new Lines();
        private boolean isReported;
        boolean hasChild;
        private int openChildren;
        private long since;
    }

    private final Coverage coverage;
    private final List<Node> open = new ArrayList<>();
    private final Map<String, Integer> namesakes = new HashMap<>();
    private final ThreadLocal<Integer> formattingDepth = new ThreadLocal<>();
    private boolean hasWarnedOfOverlap;
    private boolean isOver;
    private boolean hasFailed;
    private Values values;

    Tests(Coverage coverage) {
        this.coverage = coverage;
    }

    synchronized void recordWith(Values values) {
        this.values = values;
    }

    /**
     * Whether this source's events are the build's own. Those of a JUnit that a test starts are
     * not, and Vintage's come again from the platform.
     */
    synchronized boolean listensTo(Object source) {
        for (Node node : open) {
            if (node.source != source && (node.isOnPlatform || node.kind == Kind.TEST)) {
                return false;
            }
        }
        return !isOver;
    }

    synchronized boolean isInsideATest() {
        for (Node node : open) {
            if (node.kind == Kind.TEST && node.openChildren == 0 && node.thread == Thread.currentThread()) {
                return true;
            }
        }
        return false;
    }

    /** The latest open node with this key, by preference on this thread. Null fits every group. */
    synchronized Node find(Object key) {
        Node found = null;
        for (Node node : open) {
            boolean fits = key == null ? node.kind == Kind.GROUP : key.equals(node.key);
            if (fits && (found == null || node.thread == Thread.currentThread() || found.thread != Thread.currentThread())) {
                found = node;
            }
        }
        return found;
    }

    synchronized void start(Node node) {
        formattingDepth.remove();
        Node parent = node.parent;
        // Before a group's first child ran what all its tests share, such as @BeforeAll. Before a
        // later one ran the making of that test's instance.
        Lines before = coverage.take();
        if (parent != null) {
            (parent.hasChild || parent.kind == Kind.ENGINE ? node : parent).ran.add(before);
            parent.hasChild = true;
            parent.openChildren++;
        }
        for (Node other : open) {
            if (other.kind == Kind.TEST && other.openChildren == 0) {
                other.ran.add(before);
                warnOfOverlap();
            }
        }
        if ((parent == null || parent.kind == Kind.ENGINE) && !node.isNeverRetried) {
            // From here on a name that comes again is the same test, run again.
            namesakes.clear();
        }
        node.since = System.nanoTime();
        open.add(node);
        if (node.kind == Kind.TEST) {
            node.isReported = Plan.get().wants(node.name);
            int count = namesakes.getOrDefault(node.name, 0) + 1;
            namesakes.put(node.name, count);
            node.name += count > 1 ? " #" + count : "";
            if (node.isReported) {
                Journal.event("start", "name", node.name);
                if (values != null) {
                    values.begin(node.name);
                }
            }
        }
    }

    private void warnOfOverlap() {
        if (!hasWarnedOfOverlap && Plan.get().coverage) {
            hasWarnedOfOverlap = true;
            Journal.warn(
                    "tests ran at the same time in one JVM, so each is also credited with what the others ran",
                    "For a sharper ranking, turn off junit.jupiter.execution.parallel.enabled, or Surefire's"
                            + " `parallel`. Forks keep their coverage apart.");
        }
    }

    void fail(Node node, Throwable thrown) {
        formatting("formatting.begin");
        Failure failure = new Failure(thrown);
        formatting("formatting.end");
        synchronized (this) {
            node.failures.add(failure);
        }
    }

    synchronized void finish(Node node) {
        formattingDepth.remove();
        settle();
        if (!open.remove(node)) {
            return;
        }
        if (node.parent != null) {
            node.parent.openChildren--;
            node.parent.since = System.nanoTime();
        }
        if (!node.failures.isEmpty()) {
            report(node, "failed");
        } else if (node.kind == Kind.TEST) {
            report(node, node.isSkipped ? "skipped" : "passed");
        }
    }

    /** Forgets the tests of the last trial. */
    synchronized void reset() {
        open.clear();
        namesakes.clear();
        isOver = hasFailed = false;
    }

    synchronized boolean hasFailed() {
        return hasFailed;
    }

    /** The test that started last and has not ended, if there is one. */
    synchronized Node running() {
        Node last = open.isEmpty() ? null : open.get(open.size() - 1);
        return last != null && last.kind == Kind.TEST ? last : null;
    }

    /** Reports that a test has run out of time, and heeds no other until the next trial. */
    synchronized void abandon(Node node) {
        die(node, new Failure("ran out of time", null));
        open.clear();
        isOver = true;
    }

    void skip(String name) {
        if (Plan.get().wants(name)) {
            Journal.end(name, "skipped", "", new Lines(), 0);
        }
    }

    private void report(Node node, String status) {
        if (node.kind == Kind.TEST ? !node.isReported : Plan.get().isDone(node.name)) {
            return;
        }
        if (values != null) {
            values.end(node.name);
        }
        StringBuilder message = new StringBuilder();
        for (Failure failure : node.failures) {
            message.append(failure.text);
        }
        hasFailed |= !node.failures.isEmpty();
        Journal.end(node.name, status, message.toString().trim(), linesOf(node), (System.nanoTime() - node.since) / 1e9);
    }

    private Lines linesOf(Node node) {
        Lines ran = new Lines();
        for (Node holder = node; holder != null; holder = holder.parent) {
            ran.add(holder.ran);
        }
        for (Failure failure : node.failures) {
            for (StackTraceElement[] stack : failure.stacks) {
                coverage.addFrames(stack, ran);
            }
        }
        return ran;
    }

    /** Credits what has run to the innermost open nodes. */
    private void settle() {
        Lines ran = coverage.take();
        for (Node node : open) {
            if (node.openChildren == 0 && node.kind != Kind.ENGINE) {
                node.ran.add(ran);
            }
        }
    }

    /** What runs from "formatting.begin" to its "formatting.end", or to "formatting.over", is nobody's. */
    synchronized void formatting(String hook) {
        int depth = formattingDepth.get() == null ? 0 : formattingDepth.get();
        int next = hook.equals("formatting.begin") ? depth + 1 : hook.equals("formatting.end") ? Math.max(depth - 1, 0) : 0;
        formattingDepth.set(next);
        if (hasWarnedOfOverlap) {
            // The probes are shared, and other tests' hits must not be thrown away.
            return;
        }
        if (depth == 0 && next > 0) {
            settle();
        } else if (depth > 0 && next == 0) {
            coverage.take();
        }
    }

    /** From now on, a test that hangs or ends the JVM is reported with what it ran. */
    void watch() {
        Runtime.getRuntime().addShutdownHook(new Thread("crosstab-exit") {
            @Override
            public void run() {
                atExit();
            }
        });
        ThreadGroup system = Thread.currentThread().getThreadGroup();
        while (system.getParent() != null) {
            system = system.getParent();
        }
        Thread watchdog = new Thread(system, "crosstab-timeout") {
            @Override
            public void run() {
                while (true) {
                    try {
                        Thread.sleep(100);
                    } catch (InterruptedException byATest) {
                        continue;
                    }
                    if (Plan.get().lobby != null && !Plan.get().lobby.exists()) {
                        Runtime.getRuntime().halt(0);
                    }
                    if (Plan.get().interrupt.exists()) {
                        reportHanging();
                        return;
                    }
                    endIfHung();
                }
            }
        };
        watchdog.setDaemon(true);
        watchdog.start();
    }

    /** After Ctrl-C. Whatever happens from then on is no verdict. */
    private synchronized void reportHanging() {
        settle();
        for (Node node : open) {
            long seconds = (System.nanoTime() - node.since) / 1_000_000_000;
            if (isOver || !isRunning(node) || seconds < 1) {
                continue;
            }
            StackTraceElement[] stack = node.thread.getStackTrace();
            if (node.kind == Kind.GROUP) {
                // Crosstab knows only of the tests that have started.
                die(node, new Failure("was hanging: it had run for " + seconds + " s at Ctrl-C", stack));
            } else {
                Failure where = new Failure("", stack);
                node.failures.add(where);
                Journal.hanging(node.name, where.text.substring(1), linesOf(node));
            }
        }
        open.clear();
        isOver = true;
    }

    private synchronized void endIfHung() {
        double limit = Plan.get().timeout;
        for (Node node : open) {
            if (!isOver && isRunning(node) && (System.nanoTime() - node.since) / 1e9 > limit) {
                String seconds = BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
                die(node, new Failure("timed out after " + seconds + " s", node.thread.getStackTrace()));
                Runtime.getRuntime().halt(1);
            }
        }
    }

    private static boolean isRunning(Node node) {
        return node.openChildren == 0 && node.kind != Kind.ENGINE;
    }

    private synchronized void atExit() {
        isOver = true;
        for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
            if (!isExiting(thread.getValue())) {
                continue;
            }
            // Where tests overlap, the one on the thread that called is to blame.
            boolean isKnown = false;
            for (Node node : open) {
                isKnown |= isRunning(node) && node.thread == thread.getKey();
            }
            for (Node node : open) {
                if (isRunning(node) && (!isKnown || node.thread == thread.getKey())) {
                    die(node, new Failure("System.exit was called", thread.getValue()));
                }
            }
        }
        try {
            if (Plan.get().coverage) {
                coverage.outlineTheRest();
            }
        } catch (IOException error) {
            Journal.warn("the lines that never ran cannot be listed: " + error, "Run the tests again.");
        }
    }

    private static boolean isExiting(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit")) {
                return true;
            }
        }
        return false;
    }

    private void die(Node node, Failure failure) {
        settle();
        node.failures.add(failure);
        report(node, "died");
    }
}
