package crosstab;

import crosstab.Tests.Kind;
import crosstab.Tests.Node;
import java.util.Collection;
import java.util.Optional;

/** Follows the JUnit Platform, which runs JUnit 5, and keeps Jupiter to the plan. */
final class Platform {
    private static final String DESCRIPTOR = "org.junit.platform.engine.TestDescriptor";
    private static final String RESULT = "org.junit.platform.engine.TestExecutionResult";
    private static final String CLASS_SOURCE = "org.junit.platform.engine.support.descriptor.ClassSource";

    private final Tests tests;

    Platform(Tests tests) {
        this.tests = tests;
    }

    Object call(Object value, String hook, Object self, Object descriptor, Object result)
            throws ReflectiveOperationException {
        if (hook.equals("platform.select")) {
            return select(value, self);
        }
        if (!tests.listensTo(self)) {
            return value;
        }
        if (hook.equals("platform.started")) {
            start(descriptor, self);
        } else if (hook.equals("platform.skipped")) {
            skip(descriptor);
        } else {
            finish(descriptor, result);
        }
        return value;
    }

    private void start(Object descriptor, Object listener) throws ReflectiveOperationException {
        Object parent = parent(descriptor);
        Node node = new Node();
        node.key = descriptor;
        node.source = listener;
        node.isOnPlatform = true;
        node.kind = parent == null ? Kind.ENGINE : isTest(descriptor) ? Kind.TEST : Kind.GROUP;
        node.name = name(descriptor);
        node.parent = parent == null ? null : tests.find(parent);
        tests.start(node);
        if (node.parent != null && node.parent.kind == Kind.ENGINE && !Plan.get().isPartial()) {
            Journal.found(node.name, count(descriptor));
        }
    }

    private void finish(Object descriptor, Object result) throws ReflectiveOperationException {
        Node node = tests.find(descriptor);
        if (node == null) {
            return;
        }
        String status = Reflect.call(result, RESULT, "getStatus").toString();
        if (status.equals("FAILED")) {
            tests.fail(node, (Throwable) orNull(Reflect.call(result, RESULT, "getThrowable")));
            if (node.name.endsWith("]")) {
                // The name has only the number of a case.
                String shown = String.valueOf(Reflect.call(descriptor, DESCRIPTOR, "getDisplayName"));
                String input = shown.replaceFirst("^\\[\\d+] ", "").replaceAll("\\R", " ");
                node.failures.get(node.failures.size() - 1).text.append("\u00bb Input: ").append(input).append('\n');
            }
        } else if (status.equals("ABORTED")) {
            node.isSkipped = true;
            if (node.kind == Kind.GROUP && !node.hasChild) {
                skip(descriptor);
            }
        }
        tests.finish(node);
    }

    private void skip(Object descriptor) throws ReflectiveOperationException {
        if (Plan.get().isDone(name(descriptor))) {
            return;
        }
        for (Object child : children(descriptor)) {
            skip(child);
        }
        if (children(descriptor).isEmpty()) {
            tests.skip(name(descriptor));
        }
    }

    private Object select(Object skipResult, Object descriptor) throws ReflectiveOperationException {
        Plan plan = Plan.get();
        if (!plan.isPartial() || tests.isInsideATest()
                || (isTest(descriptor) ? plan.wants(name(descriptor)) : plan.wantsPartOf(name(descriptor)))) {
            return skipResult;
        }
        return Reflect.call(skipResult, skipResult.getClass().getName(), "skip", "crosstab is running other tests");
    }

    /** As {@code shop.CartTest$Empty#adds(int)[2]}. Display names may hold values that change between runs. */
    private static String name(Object descriptor) throws ReflectiveOperationException {
        Object source = orNull(Reflect.call(descriptor, DESCRIPTOR, "getSource"));
        Object parent = parent(descriptor);
        String own = (String) Reflect.call(descriptor, DESCRIPTOR, "getLegacyReportingName");
        if (parent == null) {
            return Plan.get().prefix + own;
        }
        if (is(source, CLASS_SOURCE) && !isTest(descriptor)) {
            return Plan.get().prefix + Reflect.call(source, CLASS_SOURCE, "getClassName");
        }
        for (Object holder = descriptor; holder != null; holder = parent(holder)) {
            Object held = orNull(Reflect.call(holder, DESCRIPTOR, "getSource"));
            if (is(held, CLASS_SOURCE)) {
                return Plan.get().prefix + Reflect.call(held, CLASS_SOURCE, "getClassName") + "#" + own.replace("()", "");
            }
        }
        return name(parent) + "#" + own;
    }

    private static boolean is(Object source, String type) {
        return source != null && source.getClass().getName().equals(type);
    }

    private static int count(Object descriptor) throws ReflectiveOperationException {
        int count = children(descriptor).isEmpty() ? 1 : 0;
        for (Object child : children(descriptor)) {
            count += count(child);
        }
        return count;
    }

    private static boolean isTest(Object descriptor) throws ReflectiveOperationException {
        return (Boolean) Reflect.call(descriptor, DESCRIPTOR, "isTest");
    }

    private static Object parent(Object descriptor) throws ReflectiveOperationException {
        return orNull(Reflect.call(descriptor, DESCRIPTOR, "getParent"));
    }

    private static Collection<?> children(Object descriptor) throws ReflectiveOperationException {
        return (Collection<?>) Reflect.call(descriptor, DESCRIPTOR, "getChildren");
    }

    private static Object orNull(Object optional) {
        return ((Optional<?>) optional).orElse(null);
    }
}
