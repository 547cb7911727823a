package crosstab;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The part of the orders that says which methods' values to record, and how much of them. */
final class Inspection {
    /** The lines that make one step. */
    static final class Statement {
        int line;
        /** How its condition has come out when the code goes on after its last jump. Null if it has none. */
        Boolean afterJumps;
    }

    /** A method to record. */
    static final class Target {
        String file;
        String function;
        int first;
        int last;
        /** By each of their lines. */
        final Map<Integer, Statement> statements = new HashMap<>();
    }

    final List<Target> targets = new ArrayList<>();
    final List<?> failing;
    final int calls;
    final int steps;
    final int depth;
    final int items;
    final int text;
    final double seconds;

    Inspection(Map<?, ?> orders) {
        failing = (List<?>) orders.get("failing");
        calls = whole(orders.get("calls"));
        steps = whole(orders.get("steps"));
        depth = whole(orders.get("depth"));
        items = whole(orders.get("items"));
        text = whole(orders.get("text"));
        seconds = (Double) orders.get("seconds");
        List<?> statements = (List<?>) orders.get("statements");
        for (Object entry : (List<?>) orders.get("targets")) {
            targets.add(target((Map<?, ?>) entry, (List<?>) statements.get(targets.size())));
        }
    }

    private static Target target(Map<?, ?> fields, List<?> statements) {
        Target target = new Target();
        target.file = (String) fields.get("file");
        target.function = (String) fields.get("function");
        target.first = whole(fields.get("first"));
        target.last = whole(fields.get("last"));
        for (Object entry : statements) {
            Statement statement = new Statement();
            statement.line = whole(((Map<?, ?>) entry).get("first"));
            statement.afterJumps = (Boolean) ((Map<?, ?>) entry).get("after_jumps");
            for (int line = statement.line; line <= whole(((Map<?, ?>) entry).get("last")); line++) {
                target.statements.put(line, statement);
            }
        }
        return target;
    }

    private static int whole(Object number) {
        return ((Double) number).intValue();
    }
}
