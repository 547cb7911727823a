package crosstab;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * What must be known of a method before probes go into it. A class file has its variables' names
 * and its size only after its code. Places are counted in the instructions that are listed here.
 */
final class Survey extends MethodVisitor {
    /** An instruction that uses a variable or a static field, or jumps on a condition. */
    static final class Use {
        int line;
        /** How many entries of the table of lines have begun. */
        int entry;
        int slot = -1;
        boolean isStore;
        boolean isJump;
        /** Null if the compiler has left it out, or made the variable up. */
        String name;
        char type;
    }

    final List<Use> uses = new ArrayList<>();
    /** The line of each entry in the table of lines. */
    final List<Integer> lines = new ArrayList<>();
    /** A name that each slot has. A parameter keeps its slot throughout. */
    final Map<Integer, String> names = new HashMap<>();
    /** Which of the labels, in their order, a loop jumps back to. */
    final BitSet loopHeads = new BitSet();
    int slots;
    private final List<Label> labels = new ArrayList<>();
    private final Map<Label, Integer> places = new HashMap<>();
    private final String owner;

    Survey(String owner) {
        super(InstrSupport.ASM_API_VERSION);
        this.owner = owner;
    }

    private Use add() {
        Use use = new Use();
        use.entry = lines.size();
        use.line = lines.isEmpty() ? 0 : lines.get(lines.size() - 1);
        uses.add(use);
        return use;
    }

    @Override
    public void visitLabel(Label label) {
        labels.add(label);
        places.put(label, uses.size());
    }

    @Override
    public void visitLineNumber(int line, Label label) {
        lines.add(line);
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        Use use = add();
        use.slot = slot;
        use.isStore = opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE;
    }

    @Override
    public void visitIincInsn(int slot, int increment) {
        visitVarInsn(Opcodes.ISTORE, slot);
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
        add().isJump = opcode != Opcodes.GOTO && opcode != Opcodes.JSR;
        if (places.containsKey(label)) {
            loopHeads.set(labels.indexOf(label));
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String holder, String name, String descriptor) {
        Use use = add();
        boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
        // An enum's constant says no more than its name, and the JDK's fields are not the program's data.
        boolean isConstant = descriptor.equals("L" + holder + ";") && name.matches("[A-Z0-9_]+");
        if (isStatic && !isConstant && !name.contains("$") && !holder.startsWith("java/")) {
            use.name = holder.equals(owner) ? name : holder.replaceAll(".*[/$]", "") + "." + name;
            use.type = descriptor.charAt(0);
            use.isStore = opcode == Opcodes.PUTSTATIC;
        }
    }

    @Override
    public void visitLocalVariable(String name, String descriptor, String generic, Label from, Label to, int slot) {
        names.put(slot, name);
        // A variable's range begins just after the store that gives it its first value.
        for (int at = Math.max(places.get(from) - 1, 0); at < places.get(to); at++) {
            Use use = uses.get(at);
            if (use.slot == slot && (at >= places.get(from) || use.isStore)) {
                use.name = name;
                use.type = descriptor.charAt(0);
            }
        }
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        slots = locals;
    }
}
