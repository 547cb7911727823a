package crosstab;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Has the build's test framework run one class. The hooks keep it to the plan, and report its tests. */
final class Launcher {
    private final String framework;
    private final ClassLoader loader;
    private Object platform;

    /** {@code framework} is how its hooks' names begin, and {@code loader} has its classes. */
    Launcher(String framework, ClassLoader loader) {
        this.framework = framework;
        this.loader = loader;
    }

    /** {@code methods} are the names of those that are wanted. Others may run too. */
    void run(Class<?> type, Set<String> methods) throws Throwable {
        if (framework.equals("platform")) {
            onPlatform(type, methods);
        } else if (framework.equals("junit4")) {
            Class<?> core = loader.loadClass("org.junit.runner.JUnitCore");
            core.getMethod("run", Class[].class).invoke(core.getConstructor().newInstance(), (Object) new Class<?>[] {type});
        } else {
            // Reflection would load the types of all its methods, and Guice's are seldom there.
            Class<?> testng = loader.loadClass("org.testng.TestNG");
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            Object runner = lookup.findConstructor(testng, MethodType.methodType(void.class, boolean.class)).invoke(false);
            lookup.findVirtual(testng, "setTestClasses", MethodType.methodType(void.class, Class[].class))
                    .invoke(runner, new Class<?>[] {type});
            lookup.findVirtual(testng, "run", MethodType.methodType(void.class)).invoke(runner);
        }
    }

    private void onPlatform(Class<?> type, Set<String> methods) throws ReflectiveOperationException {
        Class<?> choices = loader.loadClass("org.junit.platform.engine.discovery.DiscoverySelectors");
        List<Object> selectors = new ArrayList<>();
        Set<String> missing = new HashSet<>(methods);
        // Finding the tests of a large class takes longer than running a few.
        for (Method method : type.getDeclaredMethods()) {
            if (methods.contains(method.getName())) {
                missing.remove(method.getName());
                selectors.add(choices.getMethod("selectMethod", Class.class, Method.class).invoke(null, type, method));
            }
        }
        if (!missing.isEmpty()) {
            selectors.clear();
            selectors.add(choices.getMethod("selectClass", Class.class).invoke(null, type));
        }
        Class<?> builders = launcherClass("core.LauncherDiscoveryRequestBuilder");
        Object builder = builders.getMethod("selectors", List.class).invoke(builders.getMethod("request").invoke(null), selectors);
        if (platform == null) {
            platform = launcherClass("core.LauncherFactory").getMethod("create").invoke(null);
        }
        Object listeners = Array.newInstance(launcherClass("TestExecutionListener"), 0);
        launcherClass("Launcher")
                .getMethod("execute", launcherClass("LauncherDiscoveryRequest"), listeners.getClass())
                .invoke(platform, builders.getMethod("build").invoke(builder), listeners);
    }

    private Class<?> launcherClass(String name) throws ClassNotFoundException {
        return loader.loadClass("org.junit.platform.launcher." + name);
    }
}
