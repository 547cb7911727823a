package crosstab;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Tells Crosstab what happens. docs/internals/journal.md has the format. */
final class Journal {
    /** A stream, since a channel would close for good when a test leaves its thread interrupted. */
    private static FileOutputStream file;
    private static String path;

    private Journal() {}

    /** {@code fields} are names and texts in turn. */
    static void event(String kind, String... fields) {
        write(begin(kind, fields));
    }

    static void warn(String message, String cure) {
        event("warning", "message", message, "cure", cure);
    }

    static void found(String group, int count) {
        write(begin("found", "group", group, "runner", "JUnit").append(",\"count\":").append(count));
    }

    static void end(String name, String status, String message, Lines ran, double seconds) {
        StringBuilder json = begin("end", "name", name, "status", status, "message", message, "output", "");
        withCoverage(json.append(",\"seconds\":").append(seconds), ran);
    }

    /** Each recording is JSON. */
    static void values(String name, List<String> recordings) {
        write(begin("values", "name", name).append(",\"recordings\":[").append(String.join(",", recordings)).append(']'));
    }

    /** Says in the lobby that this JVM waits for {@code orders}, and can run these tests. */
    static void offer(File orders, List<String> tests) {
        StringBuilder json = begin("ready", "orders", orders.getPath()).append(",\"tests\":[");
        for (int at = 0; at < tests.size(); at++) {
            Json.quote(json.append(at == 0 ? "" : ","), tests.get(at));
        }
        write(Plan.get().lobby.getPath(), json.append(']'));
    }

    /** What a test that has not ended has run so far, and where it is. */
    static void hanging(String name, String stack, Lines ran) {
        withCoverage(begin("ran", "name", name), ran);
        event("stack", "name", name, "stack", stack);
    }

    private static void withCoverage(StringBuilder json, Lines ran) {
        String separator = "";
        json.append(",\"coverage\":{");
        for (Map.Entry<String, BitSet> source : ran.files.entrySet()) {
            if (!source.getValue().isEmpty()) {
                lines(json.append(separator), source.getKey(), source.getValue()).append('}');
                separator = ",";
            }
        }
        write(json.append('}'));
    }

    static void outline(String source, Outline outline) {
        if (outline.lines.isEmpty()) {
            return;
        }
        StringBuilder json = lines(begin("outline").append(",\"files\":{"), source, outline.lines);
        String separator = "";
        json.append(",\"functions\":[");
        for (Outline.Function function : outline.functions) {
            json.append(separator).append('[').append(function.first).append(',').append(function.last).append(',');
            Json.quote(json, function.name).append(']');
            separator = ",";
        }
        write(json.append("]}}"));
    }

    /** True for just one of the JVMs that share the journal. */
    static boolean isFirstToClaim(String job) throws IOException {
        UUID id = UUID.nameUUIDFromBytes(job.getBytes(StandardCharsets.UTF_8));
        return new File(Plan.get().journal + "-" + id).createNewFile();
    }

    /** It leaves the file's record open. */
    private static StringBuilder lines(StringBuilder json, String source, BitSet lines) {
        Json.quote(json, source).append(":{\"lines\":[");
        for (int line = lines.nextSetBit(0); line >= 0; line = lines.nextSetBit(line + 1)) {
            json.append(line).append(line + 1 < lines.length() ? "," : "");
        }
        return json.append(']');
    }

    private static StringBuilder begin(String kind, String... fields) {
        StringBuilder json = Json.quote(new StringBuilder("{\"event\":"), kind);
        for (int at = 0; at < fields.length; at++) {
            Json.quote(json.append(at % 2 == 0 ? ',' : ':'), fields[at]);
        }
        return json;
    }

    private static void write(StringBuilder json) {
        write(Plan.get().journal, json);
    }

    private static synchronized void write(String journal, StringBuilder json) {
        try {
            if (!journal.equals(path)) {
                if (file != null) {
                    file.close();
                }
                file = new FileOutputStream(journal, true);
                path = journal;
            }
            file.write(json.append("}\n").toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
