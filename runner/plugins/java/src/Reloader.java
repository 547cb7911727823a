package crosstab;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Loads the project's classes afresh for one trial, so that no static field outlives a mutant.
 * Libraries are left to the parent, and stay warm.
 */
final class Reloader extends ClassLoader {
    /** The variable that a program with mutants built in reads. */
    private static final String SWITCH = "CROSSTAB_MUTANT";

    private static final class Definition {
        byte[] bytes;
        ProtectionDomain domain;
    }

    /** Empty for a library's class. All trials have one parent, and the files do not change. */
    private static final Map<String, Optional<Definition>> DEFINITIONS = new ConcurrentHashMap<>();

    static {
        registerAsParallelCapable();
    }

    private final Sources sources;

    Reloader(ClassLoader parent, Sources sources) {
        super(parent);
        this.sources = sources;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            try {
                if (!DEFINITIONS.containsKey(name)) {
                    DEFINITIONS.put(name, Optional.ofNullable(read(name.replace('.', '/'))));
                }
            } catch (IOException | URISyntaxException error) {
                throw new ClassNotFoundException(name, error);
            }
            Definition own = DEFINITIONS.get(name).orElse(null);
            return own == null ? getParent().loadClass(name) : defineClass(name, own.bytes, 0, own.bytes.length, own.domain);
        }
    }

    /** Any folder of classes is the project's, and so is what a jar within it has from its sources. */
    private Definition read(String name) throws IOException, URISyntaxException {
        URL url = getParent().getResource(name + ".class");
        boolean isInJar = url != null && url.toString().startsWith("jar:file:");
        if (url == null || !isInJar && !url.getProtocol().equals("file")) {
            return null;
        }
        URLConnection connection = url.openConnection();
        File place = new File((isInJar ? ((JarURLConnection) connection).getJarFileURL() : url).toURI());
        if (isInJar && Plan.get().below(place) == null) {
            return null;
        }
        for (int depth = isInJar ? 0 : name.split("/").length; depth > 0; depth--) {
            place = place.getParentFile();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream stream = connection.getInputStream()) {
            byte[] chunk = new byte[1 << 14];
            for (int size; (size = stream.read(chunk)) > 0; ) {
                bytes.write(chunk, 0, size);
            }
        }
        byte[] original = bytes.toByteArray();
        if (isInJar && sources.find(name, ClassFile.sourceName(ClassFile.readable(original)), place) == null) {
            return null;
        }
        Definition definition = new Definition();
        definition.bytes = hooked(original);
        definition.domain = new ProtectionDomain(new CodeSource(place.toURI().toURL(), (Certificate[]) null), null);
        return definition;
    }

    private static byte[] hooked(byte[] original) {
        ClassWriter writer = new ClassWriter(0);
        ClassVisitor visitor = new ClassVisitor(InstrSupport.ASM_API_VERSION, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
                return new Hooked(super.visitMethod(access, name, descriptor, generic, thrown));
            }
        };
        try {
            new ClassReader(ClassFile.readable(original)).accept(visitor, 0);
            return ClassFile.withVersionOf(original, writer.toByteArray());
        } catch (IndexOutOfBoundsException methodTooLarge) {
            return original;
        }
    }

    /** Has each round of a loop call the bridge, and the switch take its value from the trial. */
    private static final class Hooked extends MethodVisitor {
        private final Set<Label> passed = new HashSet<>();
        private Object lastConstant;

        Hooked(MethodVisitor next) {
            super(InstrSupport.ASM_API_VERSION, next);
        }

        @Override
        public void visitLabel(Label label) {
            passed.add(label);
            super.visitLabel(label);
        }

        @Override
        public void visitJumpInsn(int opcode, Label label) {
            if (passed.contains(label)) {
                mv.visitMethodInsn(Opcodes.INVOKESTATIC, "crosstab/Bridge", "loop", "()V", false);
            }
            super.visitJumpInsn(opcode, label);
        }

        @Override
        public void visitLdcInsn(Object constant) {
            lastConstant = constant;
            super.visitLdcInsn(constant);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            if (SWITCH.equals(lastConstant) && owner.equals("java/lang/System") && name.equals("getenv")) {
                super.visitMethodInsn(opcode, "crosstab/Bridge", "mutant", descriptor, false);
            } else {
                super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
            }
            lastConstant = null;
        }
    }
}
