/* For cortex-m-rt and riscv-rt, whose heap starts where .uninit ends. The sections in RAM come
   last, so that the location counter stays there. */
SECTIONS {
  /* Only the host reads these. They stay in the ELF and are not loaded. */
  .crosstab_pcs 0 (INFO) : { *(__sancov_pcs) }
  .crosstab_places 0 (INFO) : { KEEP(*(.crosstab_places)) }

  /* Start-up code leaves these alone, so that a run survives a reset. */
  .crosstab_kept (NOLOAD) : ALIGN(4) { *(.crosstab_kept) } > RAM
  .crosstab_flags (NOLOAD) : {
    __crosstab_flags_start = .;
    *(__sancov_bools)
    __crosstab_flags_end = .;
    . = ALIGN(4);
  } > RAM

  /* Neither runs constructors, and the probes need none. */
  /DISCARD/ : { *(.init_array.2) }
} INSERT BEFORE .uninit;
