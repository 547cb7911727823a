package crosstab;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A place in a recorded method at which it tells the bridge of a step or of a value. */
final class Probe {
    enum Kind {
        ARGUMENT,
        /** All the arguments have been told. */
        BEGIN,
        STEP,
        /** The code has gone on after the last jump of a condition. */
        AFTER_JUMPS,
        /** A variable or a static field is given a value. */
        SET,
        /** A static field is read. */
        GET,
        CAUGHT,
        RETURNED,
        RAISED
    }

    /** What the probes of one method share. */
    static final class Method {
        Inspection.Target target;
        /** The names of its variables, and of the static fields that it uses. */
        final List<String> variables = new ArrayList<>();
    }

    private static volatile Probe[] all = new Probe[256];
    private static int count;

    final int number;
    final Method method;
    final Kind kind;
    /** The first letter of the value's descriptor, since the JVM passes a boolean or a char as an int. */
    char type;
    int variable;
    Inspection.Statement statement;
    /** The variables that a step's statement names. */
    int[] named;
    /** Whether a step's statement is a condition that has jumps. */
    boolean decides;

    private Probe(int number, Method method, Kind kind) {
        this.number = number;
        this.method = method;
        this.kind = kind;
    }

    static synchronized Probe add(Method method, Kind kind) {
        Probe[] grown = count < all.length ? all : Arrays.copyOf(all, 2 * count);
        grown[count] = new Probe(count, method, kind);
        all = grown;
        return grown[count++];
    }

    static Probe of(int number) {
        return all[number];
    }
}
