# A project's own Makefile, and then the guide's lines. Its link must give no warning.
CC = arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb
CFLAGS = -Os -flto -I$(ROOT)/examples/firmware-c -I$(SHOWN)
LDFLAGS = -nostartfiles -T$(ROOT)/tests/board/cmake/plain.ld -Wl,--gc-sections,--fatal-warnings
LDLIBS = -lm
vpath %.c $(ROOT)/tests/board/guide $(ROOT)/examples/firmware-c

tests.elf: macros.o gauge.o board.o serial.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

include $(SHOWN)/shown.mk
