# Builds $(OUT)/tests.elf. RELEASE is Crosstab's release folder, and FREERTOS the kernel's.
OUT = target
PORT = $(FREERTOS)/portable/GCC/ARM_CM3
CC = arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb
CFLAGS = -g -Os -Wall -Wextra -Werror -I. -I$(FREERTOS)/include -I$(PORT) $(DEFINES)
LDFLAGS = -nostartfiles -Tboard.ld -Wl,--gc-sections
OBJECTS = $(addprefix $(OUT)/,board.o main.o slip.o uptime.o tasks.o list.o port.o)
vpath %.c $(FREERTOS) $(PORT)

$(OUT)/tests.elf: $(OBJECTS)
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(OUT)/%.o: %.c
	mkdir -p $(OUT)
	$(CC) $(CFLAGS) -c $< -o $@

# All that Crosstab needs of the build.
PROBED = slip.o uptime.o
include $(RELEASE)/crosstab.mk
CFLAGS += $(CROSSTAB_CFLAGS) '-DCROSSTAB_KEPT_SECTION=".noinit"'
LDLIBS += $(CROSSTAB_LDLIBS)
$(addprefix $(OUT)/,$(PROBED)): CFLAGS += $(CROSSTAB_PROBES)
