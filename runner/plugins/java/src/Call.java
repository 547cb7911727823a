package crosstab;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Follows one call of a recorded method. While there is time, objects are looked into. After that
 * only numbers, strings and the like are kept, which costs far less, and in the end no more steps.
 */
final class Call extends Bridge.Call {
    /** An object as it was when it was looked into. */
    private static final class Seen {
        final String json;

        Seen(String json) {
            this.json = json;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Seen && json.equals(((Seen) other).json);
        }

        @Override
        public int hashCode() {
            return json.hashCode();
        }
    }

    /** One run of one statement. Each value is an atom, a {@link Seen}, the class of an object, or ABSENT. */
    private static final class Step {
        Probe probe;
        /** For each variable that the statement names, its value before, and then any new value. */
        Object[] values;
        Object raised = ABSENT;
        Boolean condition;
        boolean isBare;
    }

    private static final Object ABSENT = new Object();

    final long number;
    /** Stands for the set of its lines, and for whether it raised. */
    long path;
    private String stack;
    private final Allowance allowance;
    /** Hears of the end, and tells whether the call is kept for good. */
    private final Predicate<Call> onEnd;
    private final Probe.Method method;
    private Object[] live;
    private final Object[] arguments;
    private Object[] outer;
    /** The first steps, and then a ring of the last. */
    private Step[] steps = new Step[4];
    private long count;
    private long lost;
    private Step open;
    /** The first step for which there was no time. */
    private Probe refused;
    private Probe end;
    private Object result;

    Call(Probe.Method method, long number, Allowance allowance, Predicate<Call> onEnd) {
        this.allowance = allowance;
        this.onEnd = onEnd;
        this.method = method;
        this.number = number;
        live = absent(method.variables.size());
        arguments = absent(live.length);
        isOn = true;
    }

    private static Object[] absent(int size) {
        Object[] values = new Object[size];
        Arrays.fill(values, ABSENT);
        return values;
    }

    private Object look(Object value, boolean inDetail) {
        if (value == ABSENT || Describer.isAtom(value)) {
            return value;
        }
        return inDetail ? new Seen(allowance.describe(value)) : value.getClass();
    }

    private Object look(Object value) {
        return look(value, allowance.allowsDetail());
    }

    @Override
    public void mark(int number) {
        Probe probe = Probe.of(number);
        if (probe.kind == Probe.Kind.BEGIN) {
            stack = allowance.allowsDetail() ? allowance.stack() : null;
        } else if (probe.kind == Probe.Kind.AFTER_JUMPS) {
            if (open != null && open.condition != null && open.probe.statement == probe.statement) {
                open.condition = open.probe.statement.afterJumps;
            }
        } else if (open == null || open.probe.statement != probe.statement || open.probe == probe) {
            close();
            if (allowance.takeStep()) {
                begin(probe);
            } else {
                isOn = false;
                refused = probe;
            }
        }
    }

    private void begin(Probe probe) {
        open = new Step();
        open.probe = probe;
        open.condition = probe.decides ? Boolean.valueOf(!probe.statement.afterJumps) : null;
        open.values = absent(2 * probe.named.length);
        for (int at = 0; at < probe.named.length; at++) {
            open.values[2 * at] = look(live[probe.named[at]]);
        }
        path |= 1L << (probe.statement.line % 63);
        int at = indexOf(count++);
        steps = at < steps.length ? steps : Arrays.copyOf(steps, 2 * at);
        steps[at] = open;
    }

    private int indexOf(long step) {
        int most = allowance.limits.steps;
        return (int) (step < 2 * most ? step : most + step % most);
    }

    /** Notes what the last statement has set, and what it has changed within the objects that it names. */
    private void close() {
        for (int at = 0; open != null && at < open.probe.named.length; at++) {
            Object value = live[open.probe.named[at]];
            Object before = open.values[2 * at];
            boolean isSet = open.values[2 * at + 1] != ABSENT;
            if (isSet || value != ABSENT && !Describer.isAtom(value)) {
                Object now = look(value);
                open.isBare |= now instanceof Class || before instanceof Class;
                open.values[2 * at + 1] = isSet || now instanceof Seen && !now.equals(before) ? now : ABSENT;
            }
        }
        open = null;
    }

    @Override
    public void value(Object given, int number) {
        Probe probe = Probe.of(number < 0 ? ~number : number);
        Object value = probe.type == 'Z' ? (Object) ((Integer) given != 0) : probe.type == 'C' ? (Object) (char) (int) (Integer) given : given;
        if (number < 0) {
            finish(probe, value);
        } else if (probe.kind == Probe.Kind.CAUGHT) {
            if (open != null) {
                open.raised = look(value);
                open.condition = null;
            }
        } else {
            note(probe, value);
        }
    }

    private void note(Probe probe, Object value) {
        boolean isNew = live[probe.variable] == ABSENT;
        live[probe.variable] = value;
        if (probe.kind == Probe.Kind.ARGUMENT) {
            arguments[probe.variable] = look(value);
        } else if (probe.kind == Probe.Kind.GET && isNew) {
            outer = outer == null ? absent(live.length) : outer;
            outer[probe.variable] = look(value);
        }
        for (int at = 0; open != null && at < open.probe.named.length; at++) {
            if (open.probe.named[at] != probe.variable) {
                continue;
            } else if (probe.kind == Probe.Kind.SET) {
                open.values[2 * at + 1] = null;
            } else if (open.values[2 * at + 1] == ABSENT && (isNew || Describer.isAtom(value))) {
                // Another method may have set a static field since this one last read it.
                open.values[2 * at] = isNew ? outer[probe.variable] : value;
            }
        }
    }

    private void finish(Probe probe, Object value) {
        if (end != null) {
            return;
        }
        boolean hasRaised = probe.kind == Probe.Kind.RAISED;
        Probe stopped = Probe.of(last);
        if (!isOn && stopped.kind == Probe.Kind.STEP) {
            // The steps since the last that was noted are unknown, and so are the variables.
            lost = Math.max(count - allowance.limits.steps, 0) + (stopped == refused ? 0 : 1);
            count = Math.min(count, allowance.limits.steps);
            Arrays.fill(live, ABSENT);
            begin(stopped);
            open.condition = null;
            open.isBare = true;
        }
        if (hasRaised && open != null) {
            open.condition = null;
        }
        close();
        path |= hasRaised ? Long.MIN_VALUE : 0;
        end = probe;
        isOn = false;
        live = null;
        boolean isKept = onEnd.test(this);
        result = look(value, isKept || allowance.allowsDetail());
        stack = stack == null && isKept ? allowance.stack() : stack;
    }

    private String json(Object value) {
        if (value instanceof Seen) {
            return ((Seen) value).json;
        }
        return value instanceof Class ? Describer.json((Class<?>) value) : allowance.describe(value);
    }

    private String binding(String name, Object value) {
        return Json.quote(new StringBuilder("["), name).append(',').append(json(value)).append(']').toString();
    }

    /** The values that are there, which {@code told} then knows. */
    private String bindings(Object[] values, Object[] told) {
        List<String> bindings = new ArrayList<>();
        for (int at = 0; values != null && at < values.length; at++) {
            if (values[at] != ABSENT) {
                told[at] = values[at];
                bindings.add(binding(method.variables.get(at), values[at]));
            }
        }
        return "[" + String.join(",", bindings) + "]";
    }

    private String json(Step step, long skipped, Object[] told) {
        if (skipped > 0) {
            Arrays.fill(told, ABSENT);
        }
        Object[] before = absent(told.length);
        Object[] after = absent(told.length);
        for (int at = 0; at < step.probe.named.length; at++) {
            int variable = step.probe.named[at];
            Object found = step.values[2 * at];
            before[variable] = found instanceof Class || Objects.equals(found, told[variable]) ? ABSENT : found;
            after[variable] = step == open ? ABSENT : step.values[2 * at + 1];
        }
        String json = "{\"line\":" + step.probe.statement.line + ",\"before\":" + bindings(before, told);
        String changed = bindings(after, told);
        if (step.raised != ABSENT) {
            changed = changed.substring(0, changed.length() - 1) + (changed.length() > 2 ? "," : "") + binding("raise", step.raised) + "]";
        }
        if (step.isBare) {
            Arrays.fill(told, ABSENT);
        }
        return json + ",\"changed\":" + changed + ",\"condition\":" + (step == open ? null : step.condition)
                + ",\"bare\":" + step.isBare + ",\"skipped\":" + skipped + "}";
    }

    String json() {
        Object[] told = absent(arguments.length);
        String json = "{\"number\":" + number + ",\"stack\":" + (stack == null ? "[]" : stack)
                + ",\"arguments\":" + bindings(arguments, told) + ",\"outer\":" + bindings(outer, told);
        List<String> written = new ArrayList<>();
        int most = allowance.limits.steps;
        for (long step = 0; step < count; step++) {
            long skipped = step == most ? Math.max(count - 2 * most, 0) : 0;
            step += skipped;
            written.add(json(steps[indexOf(step)], step == count - 1 ? skipped + lost : skipped, told));
        }
        json += ",\"steps\":[" + String.join(",", written) + "]";
        if (end != null) {
            String kind = end.kind == Probe.Kind.RAISED ? "raised" : "returned";
            json += ",\"end\":{\"" + kind + "\":" + (end.type == 'V' ? "\"\"" : json(result)) + "}";
        }
        return json + "}";
    }
}
