// The sanitizers' settings for a guest in a TestSandbox. Its helpers have no standard error, so
// reports go to a folder that the test reads.

// Helpers exit without freeing, and the sandbox's memory is limited.
const char *__asan_default_options(void) {
  return "log_path=/findings/report:symbolize=0:detect_leaks=0:quarantine_size_mb=4:"
         "allocator_may_return_null=1";
}

const char *__ubsan_default_options(void) {
  return "log_path=/findings/report:symbolize=0:print_stacktrace=1";
}
