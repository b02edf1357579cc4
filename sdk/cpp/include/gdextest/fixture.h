// What runs before and after each test: fixtures, which a test derives from, and the hooks of a suite.
#pragma once

#include "gdextest/registry.h"

#ifndef GDEXTEST_ENABLED

namespace gdextest {

// Only so that a fixture compiles.
class TestFixture {
public:
    virtual ~TestFixture() = default;
    virtual void set_up() {}
    virtual void tear_down() {}
};

} // namespace gdextest

#else

namespace gdextest {

// Each attempt at a test gets a new one. It is destroyed after the test's teardowns.
class TestFixture {
public:
    explicit TestFixture(Here here = Here());
    virtual ~TestFixture() = default;

    // These two run in this order. After a failure in either, the test's body does not run.
    virtual void set_up() {}
    virtual Task set_up_async() { return {}; }
    // Runs however the set-up and the body ended.
    virtual void tear_down() {}

    TestContext &ctx;
};

namespace detail {

struct Hook {
    bool is_before;
    // Empty for every suite.
    const char *suite;
    TestFn fn;
    AsyncTestFn async_fn;
    const char *file;
    int line;
};

struct HookRegistrar {
    explicit HookRegistrar(const Hook &hook);
};

TestFixture &running_fixture();

template <class Test> auto run_in_fixture(TestContext &) { return static_cast<Test &>(running_fixture()).gdextest_body(); }

template <class Test> Options with_fixture() {
    static_assert(std::is_base_of_v<TestFixture, Test>, "a fixture derives from gdextest::TestFixture");
    return { Options::kFixture, 0, nullptr, nullptr, nullptr, []() -> void * { return static_cast<TestFixture *>(new Test()); } };
}

} // namespace detail

} // namespace gdextest

#define GDEXTEST_DEFINE_F_(result, Test, Fixture, test_case, ...)                                                  \
    namespace {                                                                                                    \
    struct Test final : Fixture {                                                                                  \
        result gdextest_body();                                                                                    \
    };                                                                                                             \
    const ::gdextest::Registrar Test##_registrar(test_case, ::gdextest::detail::with_fixture<Test>() | GDEXTEST_OPTIONS_(__VA_ARGS__)); \
    }                                                                                                              \
    result Test::gdextest_body()

// The fixture's name is the suite's. Options may follow the test's name.
#define GDEX_TEST_F(Fixture, name, ...)                                \
    GDEXTEST_DEFINE_F_(void, gdextest_##Fixture##_DOT_##name, Fixture, \
            (GDEXTEST_TEST_(#Fixture, #name, ::gdextest::detail::run_in_fixture<gdextest_##Fixture##_DOT_##name>, nullptr)), __VA_ARGS__)
#define GDEX_TEST_ASYNC_F(Fixture, name, ...)                                      \
    GDEXTEST_DEFINE_F_(::gdextest::Task, gdextest_##Fixture##_DOT_##name, Fixture, \
            (GDEXTEST_TEST_(#Fixture, #name, nullptr, ::gdextest::detail::run_in_fixture<gdextest_##Fixture##_DOT_##name>)), __VA_ARGS__)

#define GDEXTEST_HOOK_(result, function, is_before, suite, sync, async)            \
    static result function(::gdextest::TestContext &);                             \
    static const ::gdextest::detail::HookRegistrar GDEXTEST_NAME_(function, _registrar)( \
            ::gdextest::detail::Hook{ is_before, suite, sync, async, __FILE__, __LINE__ }); \
    static result function([[maybe_unused]] ::gdextest::TestContext &ctx)
#define GDEXTEST_SYNC_HOOK_(function, is_before, suite) GDEXTEST_HOOK_(void, function, is_before, suite, function, nullptr)
#define GDEXTEST_ASYNC_HOOK_(function, suite) GDEXTEST_HOOK_(::gdextest::Task, function, true, suite, nullptr, function)

// For the tests of that suite in every file. With no suite, for all tests.
#define GDEX_BEFORE_EACH(suite) GDEXTEST_SYNC_HOOK_(GDEXTEST_NAME_(gdextest_##suite##_before_each_, __COUNTER__), true, "" #suite)
#define GDEX_BEFORE_EACH_ASYNC(suite) GDEXTEST_ASYNC_HOOK_(GDEXTEST_NAME_(gdextest_##suite##_before_each_, __COUNTER__), "" #suite)
#define GDEX_AFTER_EACH(suite) GDEXTEST_SYNC_HOOK_(GDEXTEST_NAME_(gdextest_##suite##_after_each_, __COUNTER__), false, "" #suite)

#endif
