// Declaring tests.
#pragma once

#include "gdextest/context.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest {

using TestFn = void (*)(TestContext &);
using AsyncTestFn = Task (*)(TestContext &);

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
    explicit Registrar(const TestCase &test);
};

} // namespace gdextest

#define GDEXTEST_DEFINE_(result, function, sync, async, suite, name, tags)                     \
    static result function(::gdextest::TestContext &);                                         \
    static const ::gdextest::Registrar function##_registrar(                                   \
            ::gdextest::TestCase{ suite, name, sync, async, tags, __FILE__, __LINE__ });       \
    static result function([[maybe_unused]] ::gdextest::TestContext &ctx)

#define GDEXTEST_SYNC_(function, suite, name, tags) \
    GDEXTEST_DEFINE_(void, function, function, nullptr, suite, name, tags)
#define GDEXTEST_ASYNC_(function, suite, name, tags) \
    GDEXTEST_DEFINE_(::gdextest::Task, function, nullptr, function, suite, name, tags)

// Lets a test write its tags without the namespace.
#define GDEXTEST_TAGS_(...) ([] { using namespace ::gdextest; return static_cast<uint32_t>(__VA_ARGS__); }())

#define GDEX_TEST(suite, name) \
    GDEXTEST_SYNC_(gdextest_##suite##_DOT_##name, #suite, #name, ::gdextest::TAG_UNIT)
#define GDEX_TEST_T(suite, name, ...) \
    GDEXTEST_SYNC_(gdextest_##suite##_DOT_##name, #suite, #name, GDEXTEST_TAGS_(__VA_ARGS__))
#define GDEX_TEST_ASYNC(suite, name) \
    GDEXTEST_ASYNC_(gdextest_##suite##_DOT_##name, #suite, #name, ::gdextest::TAG_ASYNC)
#define GDEX_TEST_ASYNC_T(suite, name, ...) \
    GDEXTEST_ASYNC_(gdextest_##suite##_DOT_##name, #suite, #name, GDEXTEST_TAGS_(__VA_ARGS__))

#endif
