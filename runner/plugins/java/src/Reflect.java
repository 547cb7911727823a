package crosstab;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls JUnit, whose classes belong to the project's loader and may be of any version. */
final class Reflect {
    private static final Map<Class<?>, Map<String, Method>> METHODS = new ConcurrentHashMap<>();

    private Reflect() {}

    /** Calls a method as the type named {@code owner} declares it, since a subclass may be private. */
    static Object call(Object target, String owner, String name, Object... arguments)
            throws ReflectiveOperationException {
        METHODS.putIfAbsent(target.getClass(), new ConcurrentHashMap<String, Method>());
        Map<String, Method> known = METHODS.get(target.getClass());
        Method method = known.get(name);
        if (method == null) {
            method = find(Class.forName(owner, false, target.getClass().getClassLoader()), name, arguments.length);
            known.put(name, method);
        }
        return method.invoke(target, arguments);
    }

    private static Method find(Class<?> owner, String name, int arguments) throws NoSuchMethodException {
        for (Method method : owner.getDeclaredMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments) {
                method.setAccessible(true);
                return method;
            }
        }
        throw new NoSuchMethodException(owner.getName() + "." + name);
    }
}
