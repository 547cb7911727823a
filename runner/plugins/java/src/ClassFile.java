package crosstab;

import java.nio.charset.StandardCharsets;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;

/** Reads and edits the few bytes of a class file that need no parsing of its code. */
final class ClassFile {
    /** Java 15, which every JaCoCo since 0.8.6 reads. Later versions have added no instruction. */
    private static final int KNOWN_VERSION = 59;
    private static final int VERSION_AT = 4;

    private ClassFile() {}

    /** The class, marked with a version that ASM does not refuse. */
    static byte[] readable(byte[] bytes) {
        if (bytes[VERSION_AT + 2] == 0 && (bytes[VERSION_AT + 3] & 0xff) <= KNOWN_VERSION) {
            return bytes;
        }
        byte[] older = bytes.clone();
        System.arraycopy(new byte[] {0, 0, 0, KNOWN_VERSION}, 0, older, VERSION_AT, 4);
        return older;
    }

    static byte[] withVersionOf(byte[] original, byte[] edited) {
        System.arraycopy(original, VERSION_AT, edited, VERSION_AT, 4);
        return edited;
    }

    /** The name of its source file, with no folder. Null if the compiler left it out. */
    static String sourceName(byte[] bytes) {
        final String[] found = {null};
        ClassVisitor visitor = new ClassVisitor(InstrSupport.ASM_API_VERSION) {
            @Override
            public void visitSource(String source, String debug) {
                found[0] = source;
            }
        };
        new ClassReader(bytes).accept(visitor, ClassReader.SKIP_CODE);
        return found[0];
    }

    /**
     * Renames the two members that a project's own JaCoCo has added, to leave their names to ours.
     * Each is a text of 11 bytes in the constant pool, which only this class refers to.
     */
    static byte[] withRoomForProbes(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        for (String name : new String[] {"$jacocoData", "$jacocoInit"}) {
            text = text.replace("\1\0\13" + name, "\1\0\13" + name.substring(0, 10) + "_");
        }
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }
}
