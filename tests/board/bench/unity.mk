# Unity through crosstab.mk, where Unity itself gets probes too.
CC = arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb
CFLAGS = -g -I$(UNITY)/src -I$(ROOT)/examples/firmware-c -DUNITY_EXCLUDE_FLOAT -DUNITY_OMIT_OUTPUT_FLUSH \
	-DCROSSTAB_CAPACITY=1024 -DCROSSTAB_FAULT_HANDLER=hard_fault_handler
include $(RELEASE)/crosstab.mk
CFLAGS += $(CROSSTAB_CFLAGS)
vpath %.c $(ROOT)/tests/board/bench $(ROOT)/examples/firmware-c $(ROOT)/examples/firmware-unity/test

firmware.elf: long_names.o under_test.o unity.o board.o serial.o port.o
	$(CC) $(CFLAGS) -nostartfiles -T$(ROOT)/tests/board/cmake/plain.ld $^ $(CROSSTAB_UNITY_SOURCE) \
		$(CROSSTAB_UNITY_LDFLAGS) $(CROSSTAB_LDLIBS) -o $@

under_test.o unity.o: CFLAGS += $(CROSSTAB_PROBES)
