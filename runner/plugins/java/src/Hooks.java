package crosstab;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes some methods of JUnit and its neighbours call the bridge. A listener would have to be added
 * to the project's class path and settings, and JUnit 4 has no way to load one by itself.
 */
final class Hooks {
    static final String PROCESS_BUILDER = "java/lang/ProcessBuilder";

    private enum When {
        ENTRY,
        /** At a return or a {@code throw}. */
        EXIT,
        /** At entry, and it may replace the first argument. */
        ARGUMENT,
        /** At a return, and it may replace the result. */
        RESULT,
        /** After the method's call of {@code getFilteredChildren}, whose result it may replace. */
        CHILDREN
    }

    private static final class Hook {
        String method;
        When when;
        String name;
    }

    private static final Map<String, List<Hook>> BY_CLASS = new HashMap<>();

    static {
        String adapter = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
        hook(adapter, "executionStarted", When.ENTRY, "platform.started");
        hook(adapter, "executionSkipped", When.ENTRY, "platform.skipped");
        hook(adapter, "executionFinished", When.ENTRY, "platform.finished");
        formatting(adapter, "executionFinished");
        for (String kind : new String[] {"Jupiter", "DynamicNode"}) {
            String descriptor = "org/junit/jupiter/engine/descriptor/" + kind + "TestDescriptor";
            hook(descriptor, "shouldBeSkipped", When.RESULT, "platform.select");
        }

        String notifier = "org/junit/runner/notification/RunNotifier";
        hook(notifier, "fireTestStarted", When.ENTRY, "junit4.started");
        hook(notifier, "fireTestFailure", When.ENTRY, "junit4.failed");
        hook(notifier, "fireTestAssumptionFailed", When.ENTRY, "junit4.assumed");
        hook(notifier, "fireTestIgnored", When.ENTRY, "junit4.ignored");
        hook(notifier, "fireTestFinished", When.ENTRY, "junit4.finished");
        formatting(notifier, "fireTestFailure", "fireTestAssumptionFailed", "fireTestFinished");
        String runner = "org/junit/runners/ParentRunner";
        hook(runner, "run", When.ENTRY, "junit4.enter");
        hook(runner, "run", When.EXIT, "junit4.leave");
        hook(runner, "classBlock", When.RESULT, "junit4.selectClass");
        hook(runner, "runChildren", When.CHILDREN, "junit4.selectTests");
        String ofJUnit3 = "org/junit/internal/runners/JUnit38ClassRunner";
        hook(ofJUnit3, "run", When.ENTRY, "junit4.enter");
        hook(ofJUnit3, "run", When.EXIT, "junit4.leave");

        String result = "junit/framework/TestResult";
        hook(result, "startTest", When.ENTRY, "junit3.started");
        hook(result, "addError", When.ENTRY, "junit3.failed");
        hook(result, "addFailure", When.ENTRY, "junit3.failed");
        hook(result, "endTest", When.ENTRY, "junit3.finished");

        hook("org/testng/TestRunner", "run", When.ENTRY, "testng.run");
        formatting("org/testng/Assert", "format");

        for (String type : new String[] {"org/junit/Assert", "junit/framework/Assert"}) {
            formatting(type, "format", "failNotSame", "failNotNull");
            // Those two end by calling this one, which throws.
            hook(type, "fail", When.ENTRY, "formatting.over");
        }
        formatting("org/junit/jupiter/api/AssertionFailureBuilder", "build");
        formatting("org/junit/jupiter/api/AssertionUtils", "format", "formatValues", "nullSafeGet");
        formatting("org/opentest4j/ValueWrapper", "create");
        formatting("org/hamcrest/BaseDescription", "appendValue");
        formatting("org/assertj/core/presentation/StandardRepresentation", "toStringOf", "unambiguousToStringOf");

        hook("org/gradle/launcher/GradleMain", "main", When.ARGUMENT, "gradle.main");
        hook(PROCESS_BUILDER, "start", When.ENTRY, "process.start");
    }

    private Hooks() {}

    private static void hook(String type, String method, When when, String name) {
        Hook hook = new Hook();
        hook.method = method;
        hook.when = when;
        hook.name = name;
        BY_CLASS.putIfAbsent(type, new ArrayList<Hook>());
        BY_CLASS.get(type).add(hook);
    }

    /** These methods run a project's code only to format a failure. */
    private static void formatting(String type, String... methods) {
        for (String method : methods) {
            hook(type, method, When.ENTRY, "formatting.begin");
            hook(type, method, When.EXIT, "formatting.end");
        }
    }

    static boolean has(String type) {
        return BY_CLASS.containsKey(type);
    }

    static byte[] add(String type, byte[] bytes) {
        final List<Hook> hooks = BY_CLASS.get(type);
        ClassWriter writer = new ClassWriter(0);
        ClassVisitor visitor = new ClassVisitor(InstrSupport.ASM_API_VERSION, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, descriptor, generic, thrown);
                List<Hook> own = new ArrayList<>();
                for (Hook hook : hooks) {
                    if (hook.method.equals(name) && (access & Opcodes.ACC_BRIDGE) == 0) {
                        own.add(hook);
                    }
                }
                return own.isEmpty() ? method : new Hooked(method, own, access, descriptor);
            }
        };
        new ClassReader(ClassFile.readable(bytes)).accept(visitor, 0);
        return ClassFile.withVersionOf(bytes, writer.toByteArray());
    }

    /** It adds no branch, so the method's stack map frames stay true. */
    private static final class Hooked extends MethodVisitor {
        private static final String OBJECT = "Ljava/lang/Object;";
        private static final String CALL =
                "(" + OBJECT + "Ljava/lang/String;" + OBJECT + OBJECT + OBJECT + ")" + OBJECT;
        private final List<Hook> hooks;
        private final boolean isStatic;
        private final String descriptor;

        Hooked(MethodVisitor next, List<Hook> hooks, int access, String descriptor) {
            super(InstrSupport.ASM_API_VERSION, next);
            this.hooks = hooks;
            this.isStatic = (access & Opcodes.ACC_STATIC) != 0;
            this.descriptor = descriptor;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            emit(When.ENTRY, null);
            Type[] arguments = Type.getArgumentTypes(descriptor);
            if (arguments.length > 0) {
                emit(When.ARGUMENT, arguments[0]);
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN) {
                emit(When.RESULT, Type.getReturnType(descriptor));
            }
            if (opcode == Opcodes.ATHROW || opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                emit(When.EXIT, null);
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String called, boolean isInterface) {
            super.visitMethodInsn(opcode, owner, name, called, isInterface);
            if (name.equals("getFilteredChildren")) {
                emit(When.CHILDREN, Type.getReturnType(called));
            }
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(stack + 5, locals);
        }

        /** {@code replaced} is the type of the value that the hook may replace, if there is one. */
        private void emit(When when, Type replaced) {
            int firstArgument = isStatic ? 0 : 1;
            for (Hook hook : hooks) {
                if (hook.when != when) {
                    continue;
                }
                if (when == When.ARGUMENT) {
                    mv.visitVarInsn(Opcodes.ALOAD, firstArgument);
                } else if (replaced == null) {
                    mv.visitInsn(Opcodes.ACONST_NULL);
                }
                mv.visitLdcInsn(hook.name);
                pushSelfAndTwoArguments();
                mv.visitMethodInsn(Opcodes.INVOKESTATIC, "crosstab/Bridge", "call", CALL, false);
                if (replaced == null) {
                    mv.visitInsn(Opcodes.POP);
                } else {
                    mv.visitTypeInsn(Opcodes.CHECKCAST, replaced.getInternalName());
                }
                if (when == When.ARGUMENT) {
                    mv.visitVarInsn(Opcodes.ASTORE, firstArgument);
                }
            }
        }

        /** Null stands for all of a static method's, and for any from the first that is no object. */
        private void pushSelfAndTwoArguments() {
            Type[] arguments = Type.getArgumentTypes(descriptor);
            boolean isThere = !isStatic;
            for (int slot = 0; slot < 3; slot++) {
                isThere &= slot == 0 || slot <= arguments.length && arguments[slot - 1].getSort() == Type.OBJECT;
                if (isThere) {
                    mv.visitVarInsn(Opcodes.ALOAD, slot);
                } else {
                    mv.visitInsn(Opcodes.ACONST_NULL);
                }
            }
        }
    }
}
