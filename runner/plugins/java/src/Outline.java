package crosstab;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.flow.ClassProbesVisitor;
import org.jacoco.core.internal.flow.IFrame;
import org.jacoco.core.internal.flow.LabelInfo;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * The lines and methods of one class, and the lines that each of JaCoCo's probes stands for.
 * JaCoCo's own analyser is not in its agent's jar, and would parse the class again for every test.
 */
final class Outline extends ClassProbesVisitor {
    /** Instructions of one line, and the only ones that can have run just before them, if any. */
    private static final class Step {
        int line;
        Step before;
    }

    /** A method or constructor that is written in the source. */
    static final class Function {
        String name;
        int first;
        int last;
    }

    final BitSet lines = new BitSet();
    final List<Function> functions = new ArrayList<>();
    private final Map<Integer, Step> probes = new HashMap<>();
    private final Map<String, List<Step>> byMethod = new HashMap<>();
    private String simpleName;
    private int classAccess;

    Outline(byte[] bytes) {
        new ClassReader(bytes).accept(new ClassProbesAdapter(this, false), 0);
    }

    /** Adds the lines that ran if this probe did. */
    void addProbe(int probe, BitSet ran) {
        addPath(probes.get(probe), ran);
    }

    /**
     * Adds the line of a stack frame, and those that must have led to it. A probe follows its
     * instructions, so an exception skips it.
     */
    void addFrame(StackTraceElement frame, BitSet ran) {
        BitSet certain = null;
        for (Step step : byMethod.getOrDefault(frame.getMethodName(), new ArrayList<Step>())) {
            if (step.line == frame.getLineNumber()) {
                BitSet path = new BitSet();
                addPath(step, path);
                if (certain != null) {
                    path.and(certain);
                }
                certain = path;
            }
        }
        if (certain != null) {
            ran.or(certain);
        }
    }

    private static void addPath(Step last, BitSet ran) {
        for (Step step = last; step != null; step = step.before) {
            if (step.line > 0) {
                ran.set(step.line);
            }
        }
    }

    @Override
    public void visit(int version, int access, String name, String generic, String parent, String[] interfaces) {
        simpleName = name.substring(name.lastIndexOf('/') + 1).replace('$', '.');
        classAccess = access;
    }

    @Override
    public void visitTotalProbeCount(int count) {}

    @Override
    public MethodProbesVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
        boolean isOfEnum = (classAccess & Opcodes.ACC_ENUM) != 0
                && (name.equals("values") && descriptor.startsWith("()")
                        || name.equals("valueOf") && descriptor.startsWith("(Ljava/lang/String;)"));
        boolean isSynthetic = (access & Opcodes.ACC_SYNTHETIC) != 0;
        boolean isMadeUp = isOfEnum
                || (classAccess & Opcodes.ACC_SYNTHETIC) != 0
                || (access & Opcodes.ACC_BRIDGE) != 0
                || isSynthetic && !name.contains("lambda") && !name.startsWith("$anonfun");
        return isMadeUp ? null : new Method(name, !isSynthetic);
    }

    private final class Method extends MethodProbesVisitor {
        private final String name;
        private final boolean isNamed;
        private final List<Step> steps = new ArrayList<>();
        private final Map<Label, Step> atLabel = new IdentityHashMap<>();
        private final Map<Label, Step> jumpedFrom = new IdentityHashMap<>();
        private Step current = new Step();
        private boolean isAfterProbe;

        Method(String name, boolean isNamed) {
            this.name = name;
            this.isNamed = isNamed;
        }

        @Override
        public void visitLabel(Label label) {
            Step step = new Step();
            step.line = current.line;
            step.before = LabelInfo.isSuccessor(label) && !isAfterProbe ? current : jumpedFrom.get(label);
            steps.add(step);
            atLabel.put(label, step);
            current = step;
            isAfterProbe = false;
        }

        @Override
        public void visitLineNumber(int line, Label start) {
            current.line = line;
        }

        @Override
        public void visitProbe(int probe) {
            probes.put(probe, current);
            isAfterProbe = true;
        }

        @Override
        public void visitInsnWithProbe(int opcode, int probe) {
            probes.put(probe, current);
        }

        @Override
        public void visitJumpInsnWithProbe(int opcode, Label label, int probe, IFrame frame) {
            probes.put(probe, current);
        }

        /** A jump with no probe is the only way to its label. */
        @Override
        public void visitJumpInsn(int opcode, Label label) {
            Step target = atLabel.get(label);
            if (target == null) {
                jumpedFrom.put(label, current);
            } else if (!leadsTo(target, current)) {
                target.before = current;
            }
        }

        /** Only in a loop that nothing enters can a step come before itself. */
        private boolean leadsTo(Step first, Step last) {
            Step step = last;
            while (step != null && step != first) {
                step = step.before;
            }
            return step != null;
        }

        @Override
        public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
            visitLookupSwitchInsn(otherwise, null, labels);
        }

        @Override
        public void visitTableSwitchInsnWithProbes(int min, int max, Label otherwise, Label[] labels, IFrame frame) {
            visitLookupSwitchInsnWithProbes(otherwise, null, labels, frame);
        }

        @Override
        public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
            visitJumpInsn(Opcodes.GOTO, otherwise);
            for (Label label : labels) {
                visitJumpInsn(Opcodes.GOTO, label);
            }
        }

        @Override
        public void visitLookupSwitchInsnWithProbes(Label otherwise, int[] keys, Label[] labels, IFrame frame) {
            visitCase(otherwise);
            for (Label label : labels) {
                visitCase(label);
            }
        }

        private void visitCase(Label label) {
            int probe = LabelInfo.getProbeId(label);
            if (probe == LabelInfo.NO_PROBE) {
                visitJumpInsn(Opcodes.GOTO, label);
            } else {
                probes.put(probe, current);
            }
        }

        @Override
        public void visitEnd() {
            BitSet own = new BitSet();
            for (Step step : steps) {
                own.set(step.line);
            }
            own.clear(0);
            lines.or(own);
            byMethod.putIfAbsent(name, new ArrayList<Step>());
            byMethod.get(name).addAll(steps);
            if (isNamed && !own.isEmpty() && !name.equals("<clinit>")) {
                Function function = new Function();
                function.name = simpleName + "." + name;
                // A constructor also holds the fields' initialisers, wherever those are written.
                function.first = name.equals("<init>") ? firstLine() : own.nextSetBit(0);
                function.last = name.equals("<init>") ? lastLine(function.first) : own.length() - 1;
                functions.add(function);
            }
        }

        private int firstLine() {
            int at = 0;
            while (steps.get(at).line == 0) {
                at++;
            }
            return steps.get(at).line;
        }

        private int lastLine(int first) {
            return Math.max(first, current.line);
        }
    }
}
