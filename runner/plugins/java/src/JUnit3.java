package crosstab;

import crosstab.Tests.Kind;
import crosstab.Tests.Node;

/** Follows JUnit 3's TestResult, where neither JUnit 4 nor the platform tells of the same tests. */
final class JUnit3 {
    private JUnit3() {}

    static void call(Tests tests, String hook, Object result, Object test, Object thrown)
            throws ReflectiveOperationException {
        if (!tests.listensTo(result) || isUnderJUnit4()) {
            return;
        }
        Node open = tests.find(test);
        if (hook.equals("junit3.started")) {
            start(tests, result, test, Kind.TEST);
        } else if (hook.equals("junit3.failed")) {
            // A decorator's set-up may fail, which was never started as a test.
            Node node = open != null ? open : start(tests, result, test, Kind.GROUP);
            tests.fail(node, (Throwable) thrown);
            if (open == null) {
                tests.finish(node);
            }
        } else if (open != null) {
            tests.finish(open);
        }
    }

    private static boolean isUnderJUnit4() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().endsWith(".JUnit38ClassRunner")) {
                return true;
            }
        }
        return false;
    }

    private static Node start(Tests tests, Object result, Object test, Kind kind) throws ReflectiveOperationException {
        String testCase = "junit.framework.TestCase";
        boolean hasName = Class.forName(testCase, false, result.getClass().getClassLoader()).isInstance(test);
        Node node = new Node();
        node.key = test;
        node.source = result;
        node.kind = kind;
        node.name = Plan.get().prefix + test.getClass().getName() + (hasName ? "#" + Reflect.call(test, testCase, "getName") : "");
        node.isNeverRetried = true;
        tests.start(node);
        return node;
    }
}
