package crosstab;

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts probes in the methods that the orders name, and gives each test the calls that it makes of them. */
final class Values {
    /** The failing tests share this much of the time, and the others the rest. */
    private static final double FOR_FAILING = 0.8;

    private static final class Test {
        String name;
        final Thread thread = Thread.currentThread();
        final Map<Inspection.Target, Recording> recordings = new ConcurrentHashMap<>();
    }

    private final Inspection inspection;
    private final Fields fields;
    /** The source file of each of the project's classes. */
    private final Map<String, String> files = new ConcurrentHashMap<>();
    private final List<Test> open = new CopyOnWriteArrayList<>();

    Values(Inspection inspection, Instrumentation instrumentation) {
        this.inspection = inspection;
        this.fields = new Fields(instrumentation);
    }

    /** One of the project's classes with probes, or null if it has no method to record. */
    byte[] instrument(final String name, String file, byte[] original) {
        files.put(name.replace('/', '.'), file);
        final List<Inspection.Target> targets = new ArrayList<>(inspection.targets);
        targets.removeIf(target -> !target.file.equals(file));
        if (targets.isEmpty()) {
            return null;
        }
        ClassReader reader = new ClassReader(ClassFile.readable(original));
        final Map<String, Survey> surveys = new HashMap<>();
        reader.accept(new ClassVisitor(InstrSupport.ASM_API_VERSION) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String descriptor, String generic, String[] thrown) {
                surveys.put(method + descriptor, new Survey(name));
                return surveys.get(method + descriptor);
            }
        }, ClassReader.EXPAND_FRAMES);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(InstrSupport.ASM_API_VERSION, writer) {
            private boolean hasFrames;

            @Override
            public void visit(int version, int access, String own, String generic, String parent, String[] interfaces) {
                hasFrames = (version & 0xffff) >= Opcodes.V1_6;
                super.visit(version, access, own, generic, parent, interfaces);
            }

            @Override
            public MethodVisitor visitMethod(int access, String method, String descriptor, String generic, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, descriptor, generic, thrown);
                Survey survey = surveys.get(method + descriptor);
                for (Inspection.Target target : targets) {
                    if ((access & Opcodes.ACC_SYNTHETIC) == 0 && isIt(target, name, method, survey.lines)) {
                        return new Probing(next, target, survey, access, method, descriptor, hasFrames);
                    }
                }
                return next;
            }
        }, ClassReader.EXPAND_FRAMES);
        return ClassFile.withVersionOf(original, writer.toByteArray());
    }

    /** The function's name is as the outline gives it, or as the source has it. Its lines tell overloads apart. */
    private static boolean isIt(Inspection.Target target, String type, String method, List<Integer> lines) {
        String wanted = target.function.substring(target.function.lastIndexOf('.') + 1);
        boolean isConstructor = method.equals("<init>");
        boolean isNamed = wanted.equals(method) || isConstructor && wanted.equals(type.replaceAll(".*[/$]", ""));
        // A constructor also holds the fields' initialisers, wherever those are written.
        int first = lines.isEmpty() ? 0 : isConstructor ? lines.get(0) : Collections.min(lines);
        boolean isOfType = !target.function.contains(".") || type.replace('$', '.').replace('/', '.').endsWith(
                target.function.substring(0, target.function.lastIndexOf('.')));
        return isNamed && isOfType && first >= target.first && first <= target.last;
    }

    void begin(String name) {
        Test test = new Test();
        test.name = name;
        open.add(test);
    }

    /** Null if the call is not to be followed. Where tests overlap, each has only the calls on its own thread. */
    Call enter(int probe) {
        Probe.Method method = Probe.of(probe).method;
        for (Test test : open) {
            if (test.thread == Thread.currentThread() || open.size() == 1) {
                Recording recording = test.recordings.get(method.target);
                if (recording == null) {
                    test.recordings.putIfAbsent(method.target, new Recording(method.target, allowanceOf(test)));
                    recording = test.recordings.get(method.target);
                }
                return recording.enter(method);
            }
        }
        return null;
    }

    private Allowance allowanceOf(Test test) {
        int failing = inspection.failing.size();
        int passing = Math.max(Plan.get().only.size() - failing, 1);
        double share = inspection.failing.contains(test.name) ? FOR_FAILING / failing : (1 - FOR_FAILING) / passing;
        return new Allowance(inspection, fields, files, share / inspection.targets.size());
    }

    /** Sends what was recorded of the test. */
    void end(String name) {
        for (Test test : open) {
            if (test.name.equals(name) && open.remove(test)) {
                List<String> recordings = new ArrayList<>();
                for (Inspection.Target target : inspection.targets) {
                    if (test.recordings.containsKey(target)) {
                        recordings.add(test.recordings.get(target).json());
                    }
                }
                Journal.values(name, recordings);
            }
        }
    }
}
