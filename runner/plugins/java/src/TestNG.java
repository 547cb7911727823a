package crosstab;

import crosstab.Tests.Kind;
import crosstab.Tests.Node;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** Follows TestNG, as a listener that each of its runners is given. */
final class TestNG implements InvocationHandler {
    private static final String RUNNER = "org.testng.TestRunner";
    private static final String RESULT = "org.testng.ITestResult";

    private final Tests tests;
    /** The runner whose tests these are. */
    private final Node root = new Node();

    private TestNG(Tests tests, Object runner) {
        this.tests = tests;
        root.key = runner;
        root.source = TestNG.class;
        root.kind = Kind.ENGINE;
        root.name = "TestNG";
    }

    static void listenTo(Tests tests, Object runner) throws ReflectiveOperationException {
        if (tests.isInsideATest() || !tests.listensTo(TestNG.class)) {
            return;
        }
        ClassLoader loader = runner.getClass().getClassLoader();
        List<Class<?>> kinds = new ArrayList<>();
        kinds.add(Class.forName("org.testng.ITestListener", false, loader));
        kinds.add(Class.forName("org.testng.IConfigurationListener", false, loader));
        if (Plan.get().inspection != null) {
            kinds.add(Class.forName("org.testng.IMethodInterceptor", false, loader));
        }
        Object listener = Proxy.newProxyInstance(loader, kinds.toArray(new Class<?>[0]), new TestNG(tests, runner));
        try {
            addListener(loader).invoke(runner, listener);
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }

    /** Reflection would load the types of all the runner's methods, and Guice's are seldom there. */
    private static MethodHandle addListener(ClassLoader loader) throws ReflectiveOperationException {
        Class<?> type = Class.forName(RUNNER, false, loader);
        Class<?> listener = Class.forName("org.testng.ITestNGListener", false, loader);
        try {
            return MethodHandles.publicLookup().findVirtual(type, "addListener", MethodType.methodType(void.class, listener));
        } catch (NoSuchMethodException inOlderVersions) {
            return MethodHandles.publicLookup().findVirtual(type, "addListener", MethodType.methodType(void.class, Object.class));
        }
    }

    @Override
    public Object invoke(Object listener, Method method, Object[] arguments) {
        switch (method.getName()) {
            case "equals":
                return listener == arguments[0];
            case "hashCode":
                return System.identityHashCode(listener);
            case "toString":
                return "crosstab";
            case "isEnabled":
                return true;
            case "intercept":
                return ofWantedClasses((List<?>) arguments[0]);
            default:
                try {
                    // Newer versions tell of a configuration twice, the second time with its test.
                    if (arguments != null && arguments.length == 1 && tests.listensTo(TestNG.class)) {
                        follow(method.getName(), arguments[0]);
                    }
                } catch (Exception | LinkageError error) {
                    Journal.event("error", "message", "crosstab's agent failed in TestNG's " + method.getName() + ": " + error);
                }
                return null;
        }
    }

    /** Whole classes are kept, since a test may depend on others of its class. */
    private static List<?> ofWantedClasses(List<?> methods) {
        List<Object> kept = new ArrayList<>();
        try {
            for (Object instance : methods) {
                Object method = Reflect.call(instance, "org.testng.IMethodInstance", "getMethod");
                Object type = Reflect.call(method, "org.testng.ITestNGMethod", "getTestClass");
                if (Plan.get().wantsPartOf(Plan.get().prefix + Reflect.call(type, "org.testng.IClass", "getName"))) {
                    kept.add(instance);
                }
            }
        } catch (ReflectiveOperationException | LinkageError inAnotherVersion) {
            return methods;
        }
        return kept;
    }

    private void follow(String event, Object result) throws ReflectiveOperationException {
        boolean isOfTest = event.startsWith("onTest");
        if (!isOfTest && !event.equals("onConfigurationFailure")) {
            return;
        }
        Node node = tests.find(result);
        if (node == null) {
            node = start(result, isOfTest ? Kind.TEST : Kind.GROUP);
        }
        if (event.equals("onTestStart")) {
            return;
        }
        if (event.endsWith("Failure") || event.equals("onTestFailedWithTimeout")) {
            tests.fail(node, (Throwable) Reflect.call(result, RESULT, "getThrowable"));
        }
        node.isSkipped = event.equals("onTestSkipped");
        tests.finish(node);
    }

    private Node start(Object result, Kind kind) throws ReflectiveOperationException {
        Object type = Reflect.call(Reflect.call(result, RESULT, "getTestClass"), "org.testng.IClass", "getName");
        Object method = Reflect.call(Reflect.call(result, RESULT, "getMethod"), "org.testng.ITestNGMethod", "getMethodName");
        Node node = new Node();
        node.key = result;
        node.source = TestNG.class;
        node.kind = kind;
        node.name = Plan.get().prefix + type + (kind == Kind.TEST ? "#" + method : "");
        node.parent = root;
        node.isNeverRetried = true;
        tests.start(node);
        return node;
    }
}
