package crosstab;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The calls of one method in one test. It keeps the first, the last, and those that took a new path. */
final class Recording {
    private final Inspection.Target target;
    private final Allowance allowance;
    private final List<Call> kept = new ArrayList<>();
    private final Deque<Call> last = new ArrayDeque<>();
    private final Set<Long> paths = new HashSet<>();
    /** It may never end, if the test hangs in it. */
    private Call latest;
    private long count;
    private int novel;

    Recording(Inspection.Target target, Allowance allowance) {
        this.target = target;
        this.allowance = allowance;
    }

    /** Null if there is time only to count the call. */
    synchronized Call enter(Probe.Method method) {
        count++;
        if (!allowance.takeCall()) {
            return null;
        }
        latest = new Call(method, count, allowance, this::end);
        if (count <= allowance.limits.calls) {
            kept.add(latest);
        }
        return latest;
    }

    /** Tells whether the call is kept for good. */
    private synchronized boolean end(Call call) {
        boolean isNovel = novel < allowance.limits.calls && paths.add(call.path);
        if (call.number <= allowance.limits.calls) {
            return true;
        } else if (isNovel) {
            novel++;
            return kept.add(call);
        }
        last.addLast(call);
        if (last.size() > allowance.limits.calls) {
            last.removeFirst();
        }
        return false;
    }

    synchronized String json() {
        List<Call> all = new ArrayList<>(kept);
        all.addAll(last);
        if (latest != null) {
            all.add(latest);
        }
        Map<Long, String> calls = new TreeMap<>();
        for (Call call : all) {
            try {
                calls.put(call.number, call.json());
            } catch (RuntimeException stillRunningOnAnotherThread) {
                calls.remove(call.number);
            }
        }
        StringBuilder json = Json.quote(new StringBuilder("{\"file\":"), target.file).append(",\"function\":");
        return Json.quote(json, target.function) + ",\"first\":" + target.first + ",\"count\":" + count
                + ",\"calls\":[" + String.join(",", calls.values()) + "]}";
    }
}
