// Declaring tests.
#pragma once

#include "gdextest/context.h"
#include "gdextest/options.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest {

// One of the two functions is null. The strings must outlive the run.
struct TestCase {
    const char *suite;
    const char *name;
    TestFn fn;
    AsyncTestFn async_fn;
    uint32_t tags;
    const char *file;
    int line;
};

class TestRegistry {
public:
    static TestRegistry &instance();
    void add(TestCase test) { tests_.push_back(test); }
    const std::vector<TestCase> &all() const { return tests_; }

private:
    std::vector<TestCase> tests_;
};

struct Registrar {
    Registrar(const TestCase &test);
    // For the macros. These two compile faster than a TestCase does.
    Registrar(TestFn fn, const char *suite, const char *name, const char *file, int line);
    Registrar(AsyncTestFn async_fn, const char *suite, const char *name, const char *file, int line);
    // The options give the tags, and if they have cases, those give the functions.
    Registrar(const TestCase &test, const detail::Options &options);
};

namespace detail {

// Calls a parameterized test. The arguments are made when their case runs, since Godot's types cannot be
// made before the engine has started.
template <auto Body> struct Call;

template <class... Parameters, void (*Body)(TestContext &, Parameters...)> struct Call<Body> {
    static void with(TestContext &ctx, std::decay_t<Parameters>... arguments) { Body(ctx, std::forward<Parameters>(arguments)...); }
};

// The arguments live in this coroutine, so the test may take them by reference.
template <class... Parameters, Task (*Body)(TestContext &, Parameters...)> struct Call<Body> {
    static Task with(TestContext &ctx, std::decay_t<Parameters>... arguments) {
        Task body = Body(ctx, std::forward<Parameters>(arguments)...);
        co_await body;
    }
};

} // namespace detail

} // namespace gdextest

#define GDEXTEST_DEFINE_(result, function, ...)                            \
    static result function(::gdextest::TestContext &);                     \
    static const ::gdextest::Registrar function##_registrar(__VA_ARGS__); \
    static result function([[maybe_unused]] ::gdextest::TestContext &ctx)

#define GDEXTEST_TEST_(suite, name, sync, async) ::gdextest::TestCase{ suite, name, sync, async, 0, __FILE__, __LINE__ }

#define GDEX_TEST(suite, name) \
    GDEXTEST_DEFINE_(void, gdextest_##suite##_DOT_##name, gdextest_##suite##_DOT_##name, #suite, #name, __FILE__, __LINE__)
#define GDEX_TEST_T(suite, name, ...)                     \
    GDEXTEST_DEFINE_(void, gdextest_##suite##_DOT_##name, \
            GDEXTEST_TEST_(#suite, #name, gdextest_##suite##_DOT_##name, nullptr), GDEXTEST_OPTIONS_(__VA_ARGS__))
#define GDEX_TEST_ASYNC(suite, name) \
    GDEXTEST_DEFINE_(::gdextest::Task, gdextest_##suite##_DOT_##name, gdextest_##suite##_DOT_##name, #suite, #name, __FILE__, __LINE__)
#define GDEX_TEST_ASYNC_T(suite, name, ...)                           \
    GDEXTEST_DEFINE_(::gdextest::Task, gdextest_##suite##_DOT_##name, \
            GDEXTEST_TEST_(#suite, #name, nullptr, gdextest_##suite##_DOT_##name), GDEXTEST_OPTIONS_(__VA_ARGS__))

// The registrar has the function's name, so that a crash's stack shows a case as a lambda of its test.
#define GDEXTEST_DEFINE_P_(result, function, suite, name, parameters, ...)                             \
    static result function(::gdextest::TestContext &, GDEXTEST_UNPACK_ parameters);                    \
    using function##_call = ::gdextest::detail::Call<function>;                                        \
    namespace gdextest_cases {                                                                         \
    static const ::gdextest::Registrar function(GDEXTEST_TEST_(suite, name, nullptr, nullptr), [] {    \
        using namespace ::gdextest;                                                                    \
        using GdextestCall = function##_call;                                                          \
        return ::gdextest::detail::options_with_cases(__VA_ARGS__);                                    \
    }());                                                                                              \
    }                                                                                                  \
    static result function([[maybe_unused]] ::gdextest::TestContext &ctx, GDEXTEST_UNPACK_ parameters)

// One test for each GDEX_CASE after the parameters. Options may stand among the cases.
#define GDEX_TEST_P(suite, name, parameters, ...) \
    GDEXTEST_DEFINE_P_(void, gdextest_##suite##_DOT_##name, #suite, #name, parameters, __VA_ARGS__)
#define GDEX_TEST_ASYNC_P(suite, name, parameters, ...) \
    GDEXTEST_DEFINE_P_(::gdextest::Task, gdextest_##suite##_DOT_##name, #suite, #name, parameters, __VA_ARGS__)

#define GDEX_CASE(label, ...)                                       \
    ::gdextest::detail::named_case<::gdextest::detail::is_word(#label)>( \
            #label, +[](::gdextest::TestContext &ctx) { return GdextestCall::with(ctx, __VA_ARGS__); })

#endif
