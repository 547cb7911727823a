package crosstab;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.BitSet;
import org.junit.Test;

public final class ClassFileTest {
    private final byte[] bytes;

    public ClassFileTest() throws IOException, URISyntaxException {
        bytes = Files.readAllBytes(Paths.get(Sample.class.getResource("Sample.class").toURI()));
    }

    @Test
    public void aClassOfAFutureJavaIsReadAndKeepsItsVersion() {
        bytes[7] = 120;
        byte[] readable = ClassFile.readable(bytes);
        assertEquals("Sample.java", ClassFile.sourceName(readable));
        assertArrayEquals(bytes, ClassFile.withVersionOf(bytes, readable));
    }

    @Test
    public void anOutlineHasTheLinesOfEachMethod() {
        Outline outline = new Outline(bytes);
        assertEquals("{4, 6, 7, 9}", outline.lines.toString());
        Outline.Function sign = outline.functions.get(outline.functions.size() - 1);
        assertEquals("Sample.sign 6-9", sign.name + " " + sign.first + "-" + sign.last);
    }

    @Test
    public void aProbeStandsForTheLinesThatLeadToIt() {
        BitSet ran = new BitSet();
        new Outline(bytes).addProbe(1, ran);
        assertEquals("{6, 7}", ran.toString());
    }

    @Test
    public void aStackFrameStandsForTheLinesThatLeadToIt() {
        BitSet ran = new BitSet();
        new Outline(bytes).addFrame(new StackTraceElement("crosstab.Sample", "sign", "Sample.java", 9), ran);
        assertEquals("{6, 9}", ran.toString());
    }
}
