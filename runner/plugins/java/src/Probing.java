package crosstab;

import crosstab.Inspection.Statement;
import crosstab.Probe.Kind;
import crosstab.Survey.Use;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Puts probes in one method. A new variable holds the record of the call. No branch is added, so
 * the stack map frames need only that variable, and must be read in their expanded form.
 */
final class Probing extends MethodVisitor {
    private static final String BRIDGE = "crosstab/Bridge";
    private static final String CALL = "crosstab/Bridge$Call";
    private static final Type OBJECT = Type.getObjectType("java/lang/Object");

    private final Probe.Method method = new Probe.Method();
    private final Survey survey;
    private final boolean isStatic;
    private final boolean hasFrames;
    private final String descriptor;
    private final Set<Label> handlers = new HashSet<>();
    private final Label body = new Label();
    /** Probes that wait for the next instruction, since its label and its frame must come first. */
    private final List<Probe> due = new ArrayList<>();
    /** In a constructor, the calls of constructors that must come before `this` can be used. */
    private int unmade;
    private int uses;
    private int entries;
    private int labels;

    Probing(MethodVisitor next, Inspection.Target target, Survey survey, int access, String name, String descriptor, boolean hasFrames) {
        super(InstrSupport.ASM_API_VERSION, next);
        method.target = target;
        this.survey = survey;
        this.isStatic = (access & Opcodes.ACC_STATIC) != 0;
        this.hasFrames = hasFrames;
        this.descriptor = descriptor;
        this.unmade = name.equals("<init>") ? 1 : 0;
    }

    private int variable(String name) {
        if (!method.variables.contains(name)) {
            method.variables.add(name);
        }
        return method.variables.indexOf(name);
    }

    private Probe probe(Kind kind, String name, char type) {
        Probe probe = Probe.add(method, kind);
        probe.variable = name == null ? -1 : variable(name);
        probe.type = type;
        return probe;
    }

    /** Tells of a place that has no value. */
    private void mark(Probe probe) {
        mv.visitVarInsn(Opcodes.ALOAD, survey.slots);
        mv.visitLdcInsn(probe.number);
        mv.visitMethodInsn(Opcodes.INVOKESTATIC, BRIDGE, "mark", "(L" + CALL + ";I)V", false);
    }

    /** Tells of the value on top of the stack, and takes it off. A negative number marks the call's end. */
    private void tell(Probe probe) {
        char type = probe.type;
        String passed = "JFD".indexOf(type) >= 0 ? "" + type : "L[V".indexOf(type) >= 0 ? OBJECT.getDescriptor() : "I";
        mv.visitVarInsn(Opcodes.ALOAD, survey.slots);
        mv.visitLdcInsn(probe.kind == Kind.RETURNED || probe.kind == Kind.RAISED ? ~probe.number : probe.number);
        mv.visitMethodInsn(Opcodes.INVOKESTATIC, BRIDGE, "value", "(" + passed + "L" + CALL + ";I)V", false);
    }

    private void tellCopy(Probe probe) {
        mv.visitInsn(probe.type == 'V' ? Opcodes.ACONST_NULL : probe.type == 'J' || probe.type == 'D' ? Opcodes.DUP2 : Opcodes.DUP);
        tell(probe);
    }

    private void tellVariable(Kind kind, String name, char type, int slot) {
        Type loaded = type == 'L' || type == '[' ? OBJECT : Type.getType("" + type);
        mv.visitVarInsn(loaded.getOpcode(Opcodes.ILOAD), slot);
        tell(probe(kind, name, type));
    }

    private void flush() {
        for (Probe probe : due) {
            if (probe.kind == Kind.CAUGHT) {
                tellCopy(probe);
            } else {
                mark(probe);
            }
        }
        due.clear();
    }

    @Override
    public void visitCode() {
        super.visitCode();
        Probe begin = Probe.add(method, Kind.BEGIN);
        mv.visitLdcInsn(begin.number);
        mv.visitMethodInsn(Opcodes.INVOKESTATIC, BRIDGE, "enter", "(I)L" + CALL + ";", false);
        mv.visitVarInsn(Opcodes.ASTORE, survey.slots);
        if (!isStatic && unmade == 0) {
            tellVariable(Kind.ARGUMENT, "this", 'L', 0);
        }
        int slot = isStatic ? 0 : 1;
        Type[] types = Type.getArgumentTypes(descriptor);
        for (int at = 0; at < types.length; slot += types[at++].getSize()) {
            String name = survey.names.isEmpty() ? "arg" + at : survey.names.get(slot);
            if (name != null && !name.contains("$")) {
                tellVariable(Kind.ARGUMENT, name, types[at].getDescriptor().charAt(0), slot);
            }
        }
        mark(begin);
        if (unmade == 0) {
            mv.visitLabel(body);
        }
    }

    @Override
    public void visitFrame(int form, int count, Object[] locals, int height, Object[] stack) {
        List<Object> all = new ArrayList<>();
        int slots = 0;
        for (int at = 0; at < count; at++) {
            all.add(locals[at]);
            slots += locals[at] == Opcodes.LONG || locals[at] == Opcodes.DOUBLE ? 2 : 1;
        }
        for (; slots < survey.slots; slots++) {
            all.add(Opcodes.TOP);
        }
        all.add(CALL);
        super.visitFrame(form, all.size(), all.toArray(), height, stack);
    }

    @Override
    public void visitTryCatchBlock(Label from, Label to, Label handler, String type) {
        if (type != null) {
            handlers.add(handler);
        }
        super.visitTryCatchBlock(from, to, handler, type);
    }

    @Override
    public void visitLabel(Label label) {
        super.visitLabel(label);
        if (handlers.contains(label)) {
            due.add(probe(Kind.CAUGHT, null, 'L'));
        }
        // A `for` loop jumps back into the middle of its line.
        if (survey.loopHeads.get(labels++) && entries > 0) {
            step(survey.lines.get(entries - 1));
        }
    }

    private Statement statementAt(int line) {
        return method.target.statements.get(line);
    }

    /** The uses from this one on, as far as they belong to the statement that this entry of the table is in. */
    private List<Use> rest(int from, int entry) {
        int end = entry;
        while (end < survey.lines.size() && statementAt(survey.lines.get(end)) == statementAt(survey.lines.get(entry - 1))) {
            end++;
        }
        int to = from;
        while (to < survey.uses.size() && survey.uses.get(to).entry <= end) {
            to++;
        }
        return survey.uses.subList(from, to);
    }

    @Override
    public void visitLineNumber(int line, Label start) {
        super.visitLineNumber(line, start);
        entries++;
        due.removeIf(probe -> probe.kind == Kind.STEP);
        step(line);
    }

    private void step(int line) {
        if (statementAt(line) == null) {
            return;
        }
        Probe step = Probe.add(method, Kind.STEP);
        step.statement = statementAt(line);
        Set<Integer> named = new LinkedHashSet<>();
        for (Use use : rest(uses, entries)) {
            step.decides |= use.isJump && step.statement.afterJumps != null;
        }
        // The parts of a `for` header lie apart, and are one step.
        for (Use use : survey.uses) {
            if (use.name != null && statementAt(use.line) == step.statement) {
                named.add(variable(use.name));
            }
        }
        step.named = new int[0];
        for (int variable : named) {
            step.named = Arrays.copyOf(step.named, step.named.length + 1);
            step.named[step.named.length - 1] = variable;
        }
        due.add(step);
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        flush();
        super.visitVarInsn(opcode, slot);
        afterVariable();
    }

    @Override
    public void visitIincInsn(int slot, int increment) {
        flush();
        super.visitIincInsn(slot, increment);
        afterVariable();
    }

    private void afterVariable() {
        Use use = survey.uses.get(uses++);
        if (use.isStore && use.name != null) {
            tellVariable(Kind.SET, use.name, use.type, use.slot);
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
        flush();
        Use use = survey.uses.get(uses++);
        if (use.name != null && use.isStore) {
            tellCopy(probe(Kind.SET, use.name, use.type));
        }
        super.visitFieldInsn(opcode, owner, name, type);
        if (use.name != null && !use.isStore) {
            tellCopy(probe(Kind.GET, use.name, use.type));
        }
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
        flush();
        super.visitJumpInsn(opcode, label);
        Use use = survey.uses.get(uses++);
        boolean isLast = use.isJump && statementAt(use.line) != null && statementAt(use.line).afterJumps != null;
        for (Use later : isLast ? rest(uses, entries) : new ArrayList<Use>()) {
            isLast &= !later.isJump;
        }
        if (isLast) {
            Probe after = Probe.add(method, Kind.AFTER_JUMPS);
            after.statement = statementAt(use.line);
            due.add(after);
        }
    }

    @Override
    public void visitInsn(int opcode) {
        flush();
        if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
            tellCopy(probe(Kind.RETURNED, null, Type.getReturnType(descriptor).getDescriptor().charAt(0)));
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        // A frame names a new object by the label of this instruction, so nothing may come between them.
        if (opcode != Opcodes.NEW) {
            flush();
        }
        super.visitTypeInsn(opcode, type);
        unmade += opcode == Opcodes.NEW && unmade > 0 ? 1 : 0;
        if (opcode == Opcodes.NEW) {
            due.removeIf(probe -> probe.kind == Kind.CAUGHT);
            flush();
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
        flush();
        super.visitMethodInsn(opcode, owner, name, type, isInterface);
        if (unmade > 0 && name.equals("<init>") && --unmade == 0) {
            mv.visitLabel(body);
            tellVariable(Kind.SET, "this", 'L', 0);
        }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        flush();
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitLdcInsn(Object constant) {
        flush();
        super.visitLdcInsn(constant);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
        flush();
        super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
    }

    @Override
    public void visitTableSwitchInsn(int least, int most, Label otherwise, Label... labels) {
        flush();
        super.visitTableSwitchInsn(least, most, otherwise, labels);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
        flush();
        super.visitLookupSwitchInsn(otherwise, keys, labels);
    }

    @Override
    public void visitMultiANewArrayInsn(String type, int dimensions) {
        flush();
        super.visitMultiANewArrayInsn(type, dimensions);
    }

    /** The handler is the last in the table, so it sees only what the method does not catch. */
    @Override
    public void visitMaxs(int stack, int locals) {
        if (unmade == 0) {
            Label handler = new Label();
            mv.visitLabel(handler);
            mv.visitTryCatchBlock(body, handler, handler, null);
            if (hasFrames) {
                visitFrame(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
            }
            tellCopy(probe(Kind.RAISED, null, 'L'));
            mv.visitInsn(Opcodes.ATHROW);
        }
        super.visitMaxs(stack + 5, survey.slots + 1);
    }
}
