package crosstab;

import crosstab.Tests.Kind;
import crosstab.Tests.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Follows JUnit 4's notifier and runners, and keeps them to the plan. */
final class JUnit4 {
    private static final String DESCRIPTION = "org.junit.runner.Description";
    private static final String FAILURE = "org.junit.runner.notification.Failure";
    private static final String NOTIFIER = "org.junit.runner.notification.RunNotifier";
    private static final String RUNNER = "org.junit.runners.ParentRunner";

    private final Tests tests;

    JUnit4(Tests tests) {
        this.tests = tests;
    }

    Object call(Object value, String hook, Object self, Object argument) throws ReflectiveOperationException {
        if (hook.startsWith("junit4.select")) {
            if (!Plan.get().isPartial() || tests.isInsideATest()) {
                return value;
            }
            return hook.equals("junit4.selectClass") ? selectClass(value, self, argument) : selectTests(value, self, argument);
        }
        boolean isOfRunner = hook.equals("junit4.enter") || hook.equals("junit4.leave");
        Object notifier = isOfRunner ? argument : self;
        if (tests.listensTo(notifier)) {
            follow(hook, notifier, isOfRunner ? Reflect.call(self, "org.junit.runner.Runner", "getDescription") : argument);
        }
        return value;
    }

    private void follow(String hook, Object notifier, Object subject) throws ReflectiveOperationException {
        switch (hook) {
            case "junit4.enter":
                Node group = start(subject, notifier, Kind.GROUP);
                if (group.parent == null && !Plan.get().isPartial()) {
                    Journal.found(group.name, (Integer) Reflect.call(subject, DESCRIPTION, "testCount"));
                }
                break;
            case "junit4.started":
                start(subject, notifier, Kind.TEST);
                break;
            case "junit4.ignored":
                tests.skip(name(subject));
                break;
            case "junit4.failed":
            case "junit4.assumed":
                Object description = Reflect.call(subject, FAILURE, "getDescription");
                Node open = tests.find(description);
                // A runner may report a failure of something that it never started.
                Node node = open != null ? open : start(description, notifier, Kind.GROUP);
                if (hook.equals("junit4.failed")) {
                    tests.fail(node, (Throwable) Reflect.call(subject, FAILURE, "getException"));
                } else if (node.kind == Kind.TEST) {
                    node.isSkipped = true;
                } else {
                    tests.skip(node.name);
                }
                if (open == null) {
                    tests.finish(node);
                }
                break;
            default:
                Node ended = tests.find(subject);
                if (ended != null) {
                    tests.finish(ended);
                }
        }
    }

    private Node start(Object description, Object notifier, Kind kind) throws ReflectiveOperationException {
        Node node = new Node();
        node.key = description;
        node.source = notifier;
        node.kind = kind;
        node.name = name(description);
        node.parent = tests.find(null);
        if (kind == Kind.GROUP && node.parent != null) {
            // Classes that run side by side are not inside each other.
            boolean isInside = children(node.parent.key).contains(description);
            node.parent = isInside || node.parent.thread == node.thread ? node.parent : null;
        }
        tests.start(node);
        return node;
    }

    /** A class with no wanted test is left without its @BeforeClass and rules. */
    private Object selectClass(Object statement, Object runner, Object notifier) throws ReflectiveOperationException {
        boolean isWanted = isWanted(Reflect.call(runner, RUNNER, "getDescription"));
        return isWanted ? statement : Reflect.call(runner, RUNNER, "childrenInvoker", notifier);
    }

    /** The others are reported as ignored, since a build may fail if it is told of no test. */
    private Object selectTests(Object all, Object runner, Object notifier) throws ReflectiveOperationException {
        boolean isDone = Plan.get().isDone(name(Reflect.call(runner, RUNNER, "getDescription")));
        List<Object> kept = new ArrayList<>();
        for (Object child : (Collection<?>) all) {
            Object description = Reflect.call(runner, RUNNER, "describeChild", child);
            if (!isDone && (!children(description).isEmpty() || isWanted(description))) {
                kept.add(child);
            } else {
                Reflect.call(notifier, NOTIFIER, "fireTestIgnored", description);
            }
        }
        return kept;
    }

    private static boolean isWanted(Object description) throws ReflectiveOperationException {
        if (Plan.get().isDone(name(description))) {
            return false;
        }
        for (Object child : children(description)) {
            if (isWanted(child)) {
                return true;
            }
        }
        return children(description).isEmpty() && Plan.get().wants(name(description));
    }

    private static List<?> children(Object description) throws ReflectiveOperationException {
        return (List<?>) Reflect.call(description, DESCRIPTION, "getChildren");
    }

    private static String name(Object description) throws ReflectiveOperationException {
        Object method = Reflect.call(description, DESCRIPTION, "getMethodName");
        return Plan.get().prefix + Reflect.call(description, DESCRIPTION, "getClassName") + (method == null ? "" : "#" + method);
    }
}
