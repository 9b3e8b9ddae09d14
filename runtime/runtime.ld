SECTIONS {
  /* So that the runtime can tell its own functions from the program's by address. */
  .text : { HIDDEN(rf_text_begin = .); *(.text .text.*) HIDDEN(rf_text_end = .); }
  /* The table of base/real.h. */
  .data.rf_reals : ALIGN(16) { HIDDEN(rf_reals_begin = .); *(.rf_reals) HIDDEN(rf_reals_end = .); }
  /* The state of arch/owner.h. What an execution changes comes first, so that it dirties few pages. */
  .data.rf_state : ALIGN(64) {
    HIDDEN(rf_world_begin = .); *(.data.rf_world) HIDDEN(rf_world_end = .);
    *(.data.rf_process) HIDDEN(rf_process_end = .);
    *(.data.rf_worker)
  }
  /* What only a libFuzzer harness writes goes last, for the same reason. */
  .bss : { *(EXCLUDE_FILE(*/fuzzer/*) .bss) *(.bss) }
  __libfuzzer_extra_counters (NOLOAD) : { *(__libfuzzer_extra_counters) }
}
