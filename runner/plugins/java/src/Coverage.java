package crosstab;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.IExecutionDataAccessorGenerator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Has JaCoCo put its probes in the project's classes, and reads them. Classes load on any thread,
 * holding their loader's lock, so nothing here waits for a lock of ours.
 */
final class Coverage {
    /** A class with probes. */
    private static final class Probed {
        String file;
        byte[] bytes;
        boolean[] probes;
        boolean[] blank;
        private Outline outline;

        /** Made when the class first runs, and then sent to Crosstab. */
        Outline outline() {
            if (outline == null) {
                outline = new Outline(bytes);
                Journal.outline(file, outline);
            }
            return outline;
        }
    }

    private static final File ELSEWHERE = new File("");

    private final Map<Long, Probed> byId = new ConcurrentHashMap<>();
    private final Map<String, Probed> byName = new ConcurrentHashMap<>();
    private final Map<String, File> locations = new ConcurrentHashMap<>();
    private final Set<File> measuredPlaces = ConcurrentHashMap.newKeySet();
    private final Map<ClassLoader, Boolean> seesBridge = Collections.synchronizedMap(new WeakHashMap<>());
    private volatile Sources sources;

    /** The source file of a class, or null if the class is not the project's or cannot have probes. */
    String fileOf(ClassLoader loader, String name, ProtectionDomain domain, byte[] original)
            throws IOException, URISyntaxException {
        File location = locate(domain);
        // A mock or a proxy claims the place of the class that it imitates, but has no file there.
        if (location == ELSEWHERE || location.isDirectory() && !new File(location, name + ".class").isFile()) {
            return null;
        }
        String file = sources().find(name, ClassFile.sourceName(ClassFile.readable(original)), location);
        if (file == null) {
            return null;
        }
        if (!seesBridge(loader)) {
            Journal.warn(
                    "classes that " + loader.getClass().getName() + " loads are not measured",
                    "Have that loader pass the package `crosstab` to its parent.");
            return null;
        }
        measuredPlaces.add(location);
        return file;
    }

    /** The class with probes. */
    byte[] instrument(final String name, String file, byte[] original) throws IOException {
        final Probed probed = new Probed();
        probed.bytes = ClassFile.withRoomForProbes(ClassFile.readable(original));
        probed.file = file;
        IExecutionDataAccessorGenerator accessor = new IExecutionDataAccessorGenerator() {
            @Override
            public int generateDataAccessor(long id, String className, int count, MethodVisitor method) {
                probed.probes = new boolean[count];
                probed.blank = new boolean[count];
                // A class that is loaded twice, or changed again by a mocking library, keeps its probes.
                byId.putIfAbsent(id, probed);
                byName.put(name.replace('/', '.'), byId.get(id));
                method.visitLdcInsn(id);
                method.visitMethodInsn(Opcodes.INVOKESTATIC, "crosstab/Bridge", "probes", "(J)[Z", false);
                return 2;
            }
        };
        return ClassFile.withVersionOf(original, new Instrumenter(accessor).instrument(probed.bytes, name));
    }

    /** Any folder of classes may be the project's, but a jar only if it lies in the project. */
    private File locate(ProtectionDomain domain) throws URISyntaxException {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL url = source == null ? null : source.getLocation();
        if (url == null || !url.getProtocol().equals("file")) {
            return ELSEWHERE;
        }
        File known = locations.get(url.getPath());
        if (known == null) {
            known = new File(url.getPath());
            known = known.exists() ? known : new File(url.toURI().getSchemeSpecificPart());
            known = known.isDirectory() || Plan.get().below(known) != null ? known : ELSEWHERE;
            locations.put(url.getPath(), known);
        }
        return known;
    }

    private Sources sources() throws IOException {
        if (sources == null) {
            sources = new Sources();
        }
        return sources;
    }

    private boolean seesBridge(ClassLoader loader) {
        Boolean sees = seesBridge.get(loader);
        if (sees == null) {
            try {
                sees = Class.forName(Bridge.class.getName(), false, loader) == Bridge.class;
            } catch (ClassNotFoundException absent) {
                sees = false;
            }
            seesBridge.put(loader, sees);
        }
        return sees;
    }

    boolean[] probes(long classId) {
        return byId.get(classId).probes;
    }

    /** What has run since the last call. */
    Lines take() {
        Lines ran = new Lines();
        for (Probed probed : byId.values()) {
            if (Arrays.equals(probed.probes, probed.blank)) {
                continue;
            }
            BitSet lines = ran.of(probed.file);
            for (int probe = 0; probe < probed.probes.length; probe++) {
                if (probed.probes[probe]) {
                    probed.probes[probe] = false;
                    probed.outline().addProbe(probe, lines);
                }
            }
        }
        return ran;
    }

    /** Adds the lines that a stack was in the middle of. */
    void addFrames(StackTraceElement[] frames, Lines ran) {
        for (StackTraceElement frame : frames) {
            Probed probed = byName.get(frame.getClassName());
            if (probed != null) {
                probed.outline().addFrame(frame, ran.of(probed.file));
            }
        }
    }

    /** Sends the lines of the classes that did not run. Of many JVMs, one does so for each folder or jar. */
    void outlineTheRest() throws IOException {
        for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator)) {
            if (!entry.isEmpty() && new File(entry).isDirectory() && Plan.get().below(new File(entry)) != null) {
                measuredPlaces.add(new File(entry));
            }
        }
        for (File place : measuredPlaces) {
            if (!Journal.isFirstToClaim(place.getCanonicalPath())) {
                continue;
            }
            if (place.isDirectory()) {
                outlineBelow(place, place.toPath().toRealPath());
                continue;
            }
            try (FileSystem jar = FileSystems.newFileSystem(place.toPath(), (ClassLoader) null)) {
                outlineBelow(place, jar.getPath("/"));
            }
        }
    }

    private void outlineBelow(File location, Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
                for (Path entry : entries) {
                    outlineBelow(location, entry);
                }
            }
        } else if (path.toString().endsWith(".class")) {
            try {
                outline(location, ClassFile.readable(Files.readAllBytes(path)));
            } catch (RuntimeException notAClass) {
                Journal.warn(path + " cannot be read as a class, so its lines are not listed", "Build it again.");
            }
        }
    }

    private void outline(File location, byte[] bytes) throws IOException {
        String name = new ClassReader(bytes).getClassName();
        Probed loaded = byName.get(name.replace('/', '.'));
        String file = loaded != null ? null : sources().find(name, ClassFile.sourceName(bytes), location);
        if (loaded != null) {
            loaded.outline();
        } else if (file != null) {
            Journal.outline(file, new Outline(bytes));
        }
    }
}
