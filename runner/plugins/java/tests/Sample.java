package crosstab;

/** The class that the tests read. They name its lines by number. */
final class Sample {
    static int sign(int n) {
        if (n < 0) {
            return -1;
        }
        return 1;
    }
}
