package crosstab;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Finds the items of the JDK's collections, where going through them runs none of the program's code. */
final class Containers {
    /** These keep their items themselves, and neither compare nor hash them to list them. */
    private static final Pattern PLAIN = Pattern.compile(
            "java\\.util\\.(ArrayList|LinkedList|ArrayDeque|Vector|Stack|PriorityQueue|(Linked|Identity)?HashMap|TreeMap|EnumMap|Hashtable"
                    + "|(Linked)?HashSet|\\w+EnumSet|Arrays\\$ArrayList|ArrayList\\$SubList|ImmutableCollections\\$(List|Set|Map|SubList)\\w*"
                    + "|(Linked)?HashMap\\$(Linked)?(KeySet|Values|EntrySet)|Collections\\$(Empty|Singleton|Copies)(List|Set|Map)"
                    + "|concurrent\\.(ConcurrentHashMap(\\$KeySetView)?|ConcurrentLinked\\w+|CopyOnWriteArray(List|Set)|\\w+Blocking(Queue|Deque)))");
    /** These hand on every call, perhaps to a class of the program's. */
    private static final Pattern WRAPPER = Pattern.compile("java\\.util\\.Collections\\$(Unmodifiable|Synchronized|Checked)\\w+");
    private static final Pattern ENTRY = Pattern.compile(
            "java\\.util\\.(HashMap\\$(Tree)?Node|(LinkedHashMap|TreeMap)\\$Entry|AbstractMap\\$Simple\\w*Entry|KeyValueHolder)");

    private Containers() {}

    static boolean isEntry(Object value) {
        return value instanceof Map.Entry && ENTRY.matcher(value.getClass().getName()).matches();
    }

    /** A collection's items or a map's entries. Null for anything else, and where listing them is not safe. */
    static Collection<?> itemsOf(Object value, Fields fields) throws ReflectiveOperationException {
        if (!(value instanceof Collection || value instanceof Map)) {
            return null;
        }
        Class<?> type = value.getClass();
        if (WRAPPER.matcher(type.getName()).matches()) {
            return itemsOf(fields.read(value, type, value instanceof Map ? "m" : "c"), fields);
        } else if (type == TreeSet.class) {
            // A view of a part of another set would call its comparator.
            Object map = fields.read(value, type, "m");
            return itemsOf(map, fields) == null ? null : (Collection<?>) value;
        } else if (type == Properties.class || PLAIN.matcher(type.getName()).matches()) {
            return value instanceof Map ? ((Map<?, ?>) value).entrySet() : (Collection<?>) value;
        }
        // A subclass may override any method.
        if (value instanceof ArrayList) {
            List<Object> room = Arrays.asList((Object[]) fields.read(value, ArrayList.class, "elementData"));
            return room.subList(0, (Integer) fields.read(value, ArrayList.class, "size"));
        } else if (value instanceof HashSet) {
            return ((Map<?, ?>) fields.read(value, HashSet.class, "map")).keySet();
        } else if (value instanceof HashMap) {
            return (Collection<?>) fields.callAs(value instanceof LinkedHashMap ? LinkedHashMap.class : HashMap.class, value, "entrySet");
        }
        return null;
    }
}
