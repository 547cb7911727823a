# For a plain Makefile. It needs no change to the linker script, and defines only variables:
#
#   include FOLDER/crosstab.mk
#   CFLAGS += $(CROSSTAB_CFLAGS)
#   LDLIBS += $(CROSSTAB_LDLIBS)
#   codec.o: CFLAGS += $(CROSSTAB_PROBES)
#
# With Unity, also compile $(CROSSTAB_UNITY_SOURCE) and link with $(CROSSTAB_UNITY_LDFLAGS).
# docs/reference/firmware.md is the reference.
CROSSTAB_HOME := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

# The folder in lib/, and the section that holds the code.
CROSSTAB_TARGET ?= $(if $(findstring riscv,$(CC) $(CFLAGS)),$(crosstab_riscv),thumbv6m-none-eabi)
CROSSTAB_CODE ?= .text
crosstab_riscv = riscv32ima$(if $(findstring -mabi=ilp32f,$(CC) $(CFLAGS)),f)c-unknown-none-elf

CROSSTAB_CFLAGS = -I$(CROSSTAB_HOME)/include -DCROSSTAB_NO_SCRIPT
CROSSTAB_LDLIBS = $(CROSSTAB_HOME)/lib/$(CROSSTAB_TARGET)/libcrosstab.a \
	'-Wl,--defsym=__crosstab_code_start=ADDR($(CROSSTAB_CODE))' \
	'-Wl,--defsym=__crosstab_code_end=ADDR($(CROSSTAB_CODE))+SIZEOF($(CROSSTAB_CODE))'

CROSSTAB_PROBES = -g -O0 -fno-lto $(if $(findstring clang,$(CC)),$(crosstab_clang),$(crosstab_gcc))
crosstab_gcc = -fsanitize-coverage=trace-pc -fno-optimize-sibling-calls
crosstab_clang = -fsanitize-coverage=inline-bool-flag,pc-table,bb,no-prune

CROSSTAB_UNITY_SOURCE = $(CROSSTAB_HOME)/unity/crosstab_unity.c
CROSSTAB_UNITY_LDFLAGS = -Wl,--wrap=UnityBegin,--wrap=UnityEnd,--wrap=UnityDefaultTestRun \
	-Wl,--wrap=UnityTestRunner,--wrap=UnityConcludeTest,--wrap=setjmp
