package crosstab;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The project's source files, as Crosstab listed them, and which one a class came from. */
final class Sources {
    private final Map<String, List<String>> byName = new HashMap<>();

    Sources() throws IOException {
        for (String path : Files.readAllLines(Paths.get(System.getenv("CROSSTAB_JAVA_SOURCES")))) {
            String name = path.substring(path.lastIndexOf('/') + 1);
            byName.putIfAbsent(name, new ArrayList<String>());
            byName.get(name).add(path);
        }
    }

    /**
     * The path below the root, or null if the class is not the project's. Of several that fit, it
     * is the nearest to {@code location}, the class's folder or jar, which is in the same module.
     */
    String find(String className, String sourceName, File location) {
        List<String> namesakes = byName.get(sourceName);
        if (namesakes == null) {
            return null;
        }
        String end = "/" + className.substring(0, className.lastIndexOf('/') + 1) + sourceName;
        String from = Plan.get().below(location);
        String best = null;
        int mostShared = -1;
        for (String path : namesakes) {
            int shared = shared(path, from == null ? "" : from);
            if (("/" + path).endsWith(end) && shared > mostShared) {
                best = path;
                mostShared = shared;
            }
        }
        // A file need not lie in its package's folder.
        boolean isOnlyChoice = namesakes.size() == 1 && from != null && location.isDirectory();
        return best == null && isOnlyChoice ? namesakes.get(0) : best;
    }

    private static int shared(String one, String other) {
        int length = 0;
        while (length < Math.min(one.length(), other.length()) && one.charAt(length) == other.charAt(length)) {
            length++;
        }
        return length;
    }
}
