package crosstab;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** Writes values as JSON for the journal. It reads fields, and calls only the JDK's own code. */
final class Describer {
    private static final String CUT = "\u2026";
    /** The JDK's classes whose {@code toString} says what they hold, and asks no other object. */
    private static final Pattern PRINTABLE = Pattern.compile(
            "java\\.time\\.(?!format)[\\w.]+|java\\.util\\.(UUID|Date|Locale|Currency|BitSet|Optional(Int|Long|Double)|regex\\.Pattern"
                    + "|concurrent\\.atomic\\.Atomic(Integer|Long|Boolean))|java\\.lang\\.Class|java\\.io\\.File|java\\.net\\.URI"
                    + "|sun\\.nio\\.fs\\.\\w+Path|sun\\.nio\\.cs\\.[A-Z][A-Z_0-9]+");
    private static final ClassValue<Boolean> IS_PRINTABLE = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return PRINTABLE.matcher(type.getName()).matches();
        }
    };
    private static final int LONGEST_NUMBER_IN_BITS = 4096;
    /** One value has at most so many times as many parts as one of its levels may. */
    private static final int PARTS = 20;

    private final Inspection limits;
    private final Fields fields;
    private final Map<Object, Object> around = new IdentityHashMap<>();
    private int partsLeft;

    private Describer(Inspection limits, Fields fields) {
        this.limits = limits;
        this.fields = fields;
        this.partsLeft = PARTS * limits.items;
    }

    /** Whether it never changes, so that it can be written later. */
    static boolean isAtom(Object value) {
        return value == null || value instanceof String || value instanceof Integer || value instanceof Boolean
                || value instanceof Long || value instanceof Double || value instanceof Character || value instanceof Enum
                || value instanceof Float || value instanceof Short || value instanceof Byte;
    }

    static String json(Object value, Inspection limits, Fields fields) {
        return new Describer(limits, fields).write(value, limits.depth);
    }

    /** For an object that was not looked into. */
    static String json(Class<?> type) {
        return quoted("<" + nameOf(type) + ">");
    }

    private static String quoted(String text) {
        return Json.quote(new StringBuilder(), text).toString();
    }

    private static String nameOf(Class<?> type) {
        if (type.isArray()) {
            return nameOf(type.getComponentType()) + "[]";
        }
        String name = type.getName();
        String simple = name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
        boolean isAnonymous = simple.isEmpty() || Character.isDigit(simple.charAt(simple.length() - 1)) && Character.isDigit(simple.charAt(0));
        if (name.contains("$$Lambda")) {
            return "lambda";
        } else if (isAnonymous && type.getSuperclass() != null) {
            boolean isOfInterface = type.getSuperclass() == Object.class && type.getInterfaces().length > 0;
            return nameOf(isOfInterface ? type.getInterfaces()[0] : type.getSuperclass());
        }
        return simple;
    }

    private String literal(CharSequence text, char quote) {
        StringBuilder written = new StringBuilder().append(quote);
        for (int at = 0; at < Math.min(text.length(), limits.text); at++) {
            char letter = text.charAt(at);
            int escape = letter == quote ? -1 : "\b\t\n\f\r\\".indexOf(letter);
            if (letter == quote || escape >= 0) {
                written.append('\\').append(escape < 0 ? quote : "btnfr\\".charAt(escape));
            } else if (Character.isISOControl(letter)) {
                written.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
            } else {
                written.append(letter);
            }
        }
        return written.append(text.length() > limits.text ? CUT : "").append(quote).toString();
    }

    /** Null if the value has parts. */
    private String text(Object value) {
        if (value instanceof String || value instanceof StringBuilder || value instanceof StringBuffer) {
            return literal((CharSequence) value, '"');
        } else if (value instanceof Character) {
            return literal(value.toString(), '\'');
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (isAtom(value)) {
            return String.valueOf(value);
        }
        Class<?> type = value.getClass();
        BigInteger digits = type == BigInteger.class ? (BigInteger) value : type == BigDecimal.class ? ((BigDecimal) value).unscaledValue() : null;
        if (digits == null ? !IS_PRINTABLE.get(type) : digits.bitLength() > LONGEST_NUMBER_IN_BITS) {
            return null;
        }
        String text = value.toString();
        return text.length() > limits.text ? text.substring(0, limits.text) + CUT : text;
    }

    private String write(Object value, int depth) {
        String text = text(value);
        if (text != null) {
            return quoted(text);
        } else if (depth == 0 || partsLeft <= 0 || around.put(value, value) != null) {
            return json(value.getClass());
        }
        try {
            return parts(value, depth - 1);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError asWhenAnotherThreadChangesIt) {
            return json(value.getClass());
        } finally {
            around.remove(value);
        }
    }

    private String parts(Object value, int depth) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        List<String> items = new ArrayList<>();
        if (type.isArray()) {
            for (int at = 0; at < Array.getLength(value) && hasRoom(items); at++) {
                items.add(item("", Array.get(value, at), depth));
            }
            return join("[", items, "", Array.getLength(value), "]");
        } else if (value instanceof Optional || value instanceof AtomicReference && type.getClassLoader() == null) {
            Object held = value instanceof Optional ? ((Optional<?>) value).orElse(null) : ((AtomicReference<?>) value).get();
            items.add(item("", held, depth));
            return held == null && value instanceof Optional ? quoted("Optional.empty") : join(nameOf(type) + "[", items, "", 1, "]");
        }
        Collection<?> all = Containers.itemsOf(value, fields);
        if (all != null) {
            boolean isMap = value instanceof Map;
            for (Iterator<?> each = all.iterator(); each.hasNext() && hasRoom(items); ) {
                Object next = each.next();
                Map.Entry<?, ?> entry = isMap ? (Map.Entry<?, ?>) next : null;
                items.add(isMap ? item(key(entry.getKey()), entry.getValue(), depth) : item("", next, depth));
            }
            String name = Fields.isOfJdk(type) ? "" : nameOf(type);
            return join(name + (isMap ? "{" : "["), items, "=", all.size(), isMap ? "}" : "]");
        }
        if (Containers.isEntry(value)) {
            items.add(item(key(((Map.Entry<?, ?>) value).getKey()), ((Map.Entry<?, ?>) value).getValue(), depth));
            return join("", items, "=", 1, "");
        } else if (value instanceof Throwable) {
            Object message = fields.read(value, Throwable.class, "detailMessage");
            if (message != null) {
                items.add(item("", message, depth));
            }
        } else if (Fields.isOfJdk(type) || type.isSynthetic()) {
            return json(type);
        }
        List<Field> own = fields.of(type);
        int count = items.size() + own.size();
        for (int at = 0; at < own.size() && hasRoom(items); at++) {
            items.add(item(own.get(at).getName(), own.get(at).get(value), depth));
        }
        return join(nameOf(type) + "(", items, "=", count, ")");
    }

    private boolean hasRoom(List<String> items) {
        return items.size() < limits.items && partsLeft-- > 0;
    }

    private String key(Object key) {
        String text = text(key);
        return text != null ? text : "<" + nameOf(key.getClass()) + ">";
    }

    private String item(String name, Object value, int depth) {
        return "[" + quoted(name) + "," + write(value, depth) + "]";
    }

    private static String join(String open, List<String> items, String separator, int count, String close) {
        return "{\"open\":" + quoted(open) + ",\"items\":[" + String.join(",", items) + "],\"separator\":" + quoted(separator)
                + ",\"more\":" + Math.max(count - items.size(), 0) + ",\"close\":" + quoted(close) + "}";
    }
}
