// Writes the counters of coverage out between tests, so that a crash loses only its own test's.

#ifdef GDEXTEST_COVERAGE

extern "C" void __gcov_dump();
extern "C" void __gcov_reset();

namespace gdextest::detail {

static void save_coverage() {
    __gcov_dump();
    __gcov_reset();
}

static const abi::Suite &measured_table() {
    static abi::Suite table = suite_table();
    table.select = [](size_t index) {
        save_coverage();
        suite_table().select(index);
    };
    table.after_run = [] {
        save_coverage();
        suite_table().after_run();
    };
    return table;
}

} // namespace gdextest::detail

#else

namespace gdextest::detail {
static const abi::Suite &measured_table() { return suite_table(); }
}

#endif
