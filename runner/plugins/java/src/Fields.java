package crosstab;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reaches private members. A module is opened to the agent alone, so the program can do no more than before. */
final class Fields {
    private final Instrumentation instrumentation;
    private final Map<Class<?>, List<Field>> byClass = new ConcurrentHashMap<>();
    private final Set<Class<?>> opened = ConcurrentHashMap.newKeySet();

    Fields(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
    }

    static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getSystemClassLoader().getParent();
    }

    /** The fields of an instance, from its base class down, without the JDK's and those that tools add. */
    List<Field> of(Class<?> type) throws ReflectiveOperationException {
        List<Field> fields = isOfJdk(type) ? Collections.<Field>emptyList() : byClass.get(type);
        if (fields == null) {
            fields = new ArrayList<>(of(type.getSuperclass()));
            open(type);
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.getName().contains("$")) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
            byClass.put(type, fields);
        }
        return fields;
    }

    /** Reads a field that {@code type} declares or inherits. */
    Object read(Object holder, Class<?> type, String name) throws ReflectiveOperationException {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name)) {
                open(type);
                field.setAccessible(true);
                return field.get(holder);
            }
        }
        return read(holder, type.getSuperclass(), name);
    }

    /** Calls the method that {@code type} has, and not one that overrides it. It needs Java 9. */
    Object callAs(Class<?> type, Object holder, String name) throws ReflectiveOperationException {
        open(type);
        Method lookUp = MethodHandles.class.getMethod("privateLookupIn", Class.class, MethodHandles.Lookup.class);
        MethodHandles.Lookup inside = (MethodHandles.Lookup) lookUp.invoke(null, type, MethodHandles.lookup());
        try {
            return inside.unreflectSpecial(type.getMethod(name), type).invoke(holder);
        } catch (Throwable thrown) {
            throw new ReflectiveOperationException(thrown);
        }
    }

    private void open(Class<?> type) throws ReflectiveOperationException {
        if (!opened.add(type) || System.getProperty("java.specification.version", "").startsWith("1.")) {
            return;
        }
        Method moduleOf = Class.class.getMethod("getModule");
        String name = type.getName().substring(0, Math.max(type.getName().lastIndexOf('.'), 0));
        Map<String, Set<Object>> opens = Collections.singletonMap(name, Collections.singleton(moduleOf.invoke(Fields.class)));
        Instrumentation.class
                .getMethod("redefineModule", moduleOf.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, moduleOf.invoke(type), Collections.emptySet(), Collections.emptyMap(), opens,
                        Collections.emptySet(), Collections.emptyMap());
    }
}
