package crosstab;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The work that one recording may do, and the two costly things that it can be spent on: looking into
 * an object, and taking a stack. Work is counted and not timed, so a busy machine changes no value.
 */
final class Allowance {
    /** For each second of the inspection, about so many characters are written, steps noted and calls entered. */
    private static final double CHARACTERS = 1e7;
    private static final double STEPS = 6e6;
    private static final double CALLS = 2e7;
    /** Taking a stack costs about as much as writing so many characters for each frame. */
    private static final int FRAME = 30;
    private static final int MOST_FRAMES = 40;

    final Inspection limits;
    private final Fields fields;
    private final Map<String, String> files;
    private long characters;
    private long steps;
    private long calls;

    /** {@code files} has the source file of each of the project's classes, and {@code share} is of the whole rerun. */
    Allowance(Inspection limits, Fields fields, Map<String, String> files, double share) {
        this.limits = limits;
        this.fields = fields;
        this.files = files;
        characters = (long) (CHARACTERS * limits.seconds * share);
        steps = (long) (STEPS * limits.seconds * share);
        calls = (long) (CALLS * limits.seconds * share);
    }

    boolean allowsDetail() {
        return characters > 0;
    }

    boolean takeStep() {
        return --steps >= 0;
    }

    boolean takeCall() {
        return --calls >= 0;
    }

    String describe(Object value) {
        String json = Describer.json(value, limits, fields);
        characters -= json.length();
        return json;
    }

    /** The project's callers of the recorded method that this thread is in, as JSON. */
    String stack() {
        StackTraceElement[] frames = new Throwable().getStackTrace();
        characters -= (long) FRAME * frames.length;
        List<StackTraceElement> own = new ArrayList<>();
        for (int at = frames.length - 1; at >= 0; at--) {
            if (files.containsKey(frames[at].getClassName())) {
                own.add(frames[at]);
            }
        }
        // The innermost is the recorded method itself.
        own.remove(own.size() - 1);
        own.removeIf(frame -> frame.getLineNumber() <= 0);
        if (own.size() > MOST_FRAMES) {
            own.subList(MOST_FRAMES / 2, own.size() - MOST_FRAMES / 2).clear();
        }
        List<String> callers = new ArrayList<>();
        for (StackTraceElement frame : own) {
            StringBuilder json = Json.quote(new StringBuilder("["), files.get(frame.getClassName()));
            String name = frame.getMethodName().startsWith("lambda$") ? "lambda" : frame.getMethodName();
            callers.add(Json.quote(json.append(',').append(frame.getLineNumber()).append(','), name) + "]");
        }
        return "[" + String.join(",", callers) + "]";
    }
}
