// Tells the runtime of each exception as it is thrown, while its stack is still there. The linker's
// `--wrap` leads the test library's throws here.

#ifdef GDEXTEST_WRAPS_THROWS

#include <cstddef>
#include <exception>

namespace gdextest::detail {

static void note_throw(void *exception) {
    if (state.host) {
        state.host->thrown(reinterpret_cast<uintptr_t>(exception));
    }
}

} // namespace gdextest::detail

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {

[[noreturn]] void __real___cxa_throw(void *exception, void *type, void (*destroy)(void *));
[[noreturn]] void __wrap___cxa_throw(void *exception, void *type, void (*destroy)(void *)) {
    gdextest::detail::note_throw(exception);
    __real___cxa_throw(exception, type, destroy);
}

void *__real___cxa_begin_catch(void *exception);
void *__wrap___cxa_begin_catch(void *exception) {
    if (gdextest::detail::state.host) {
        gdextest::detail::state.host->catching();
    }
    return __real___cxa_begin_catch(exception);
}

// A shared libstdc++ throws from within these, where the linker cannot reach. None takes more than four words.
#ifdef __GLIBCXX__
#define GDEXTEST_WRAP_(name)                                                                \
    [[noreturn]] void __real_##name(const char *, ...);                                     \
    [[noreturn]] void __wrap_##name(const char *text, size_t one, size_t two, size_t three) { \
        gdextest::detail::note_throw(nullptr);                                              \
        __real_##name(text, one, two, three);                                               \
    }
GDEXTEST_WRAP_(_ZSt19__throw_logic_errorPKc)
GDEXTEST_WRAP_(_ZSt20__throw_length_errorPKc)
GDEXTEST_WRAP_(_ZSt20__throw_out_of_rangePKc)
GDEXTEST_WRAP_(_ZSt24__throw_invalid_argumentPKc)
GDEXTEST_WRAP_(_ZSt24__throw_out_of_range_fmtPKcz)
GDEXTEST_WRAP_(_ZSt25__throw_bad_function_callv)
#undef GDEXTEST_WRAP_
#endif
}
// NOLINTEND(bugprone-reserved-identifier)

#endif

#include <cstring>

void gdextest::detail::report_exception(const char *file, int line, const std::string &message) {
    if (!state.host) {
        return report(file, line, message);
    }
    // With GCC's and Clang's libraries, this holds just the exception's address.
    const std::exception_ptr current = std::current_exception();
    uintptr_t address = 0;
    std::memcpy(&address, static_cast<const void *>(&current), sizeof address);
    state.host->fail_thrown(abi::place(file, line), abi::text(message), address);
}

namespace gdextest::detail {

// An exception that leaves a destructor, a `noexcept` function or a thread ends the process far from its throw.
static void explain_terminate() {
    static const std::terminate_handler earlier = std::set_terminate([] {
        if (state.host && std::current_exception()) {
            report_exception("", 0, "an exception that nothing may catch" + current_exception_text());
        }
        earlier();
    });
}

} // namespace gdextest::detail
