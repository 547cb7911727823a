package crosstab;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Lines that ran, by source file. */
final class Lines {
    final Map<String, BitSet> files = new HashMap<>();

    BitSet of(String file) {
        BitSet lines = files.get(file);
        if (lines == null) {
            lines = new BitSet();
            files.put(file, lines);
        }
        return lines;
    }

    void add(Lines other) {
        for (Map.Entry<String, BitSet> file : other.files.entrySet()) {
            of(file.getKey()).or(file.getValue());
        }
    }
}
