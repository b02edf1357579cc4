// Drives the current test: its hooks, its fixture and its body, resumed once a frame.

#include "gdextest/fixture.h"

namespace gdextest {

// The task runs inside this call, and one that ends without waiting simply returns. Handing control back
// and forth instead would take more stack at each co_await, unless the compiler makes tail calls.
bool Task::await_suspend(std::coroutine_handle<> caller) {
    handle_.resume();
    // An awaitable of the test's own may be ending the task on another thread.
    const std::lock_guard lock(detail::any_thread);
    handle_.promise().caller = caller;
    return !handle_.promise().has_ended;
}

std::coroutine_handle<> Task::ResumeCaller::await_suspend(Handle ended) const noexcept {
    const std::lock_guard lock(detail::any_thread);
    ended.promise().has_ended = true;
    return ended.promise().caller;
}

static TestContext &context_for_fixture(Here here) {
    if (detail::state.context) {
        return *detail::state.context;
    }
    detail::report(here.file, here.line, "a fixture was made outside a test");
    static TestContext none;
    return none;
}

TestFixture::TestFixture(Here here) : ctx(context_for_fixture(here)) {}

namespace detail {

// A hook, a step of the fixture's set-up, or the body.
struct Part {
    const char *file;
    int line;
    const char *what_threw;
    bool may_wait;
    // Gives an empty task if there is nothing to wait for.
    std::function<Task()> start;
};

static std::vector<Part> parts;
static size_t parts_done = 0;
// No smart pointer: after a call of `exit`, the fixture would be destroyed when the engine is gone.
static TestFixture *fixture = nullptr;

TestFixture &running_fixture() { return *fixture; }

// Those for every suite come first. The rest of the order is by place, since the linker's may change.
static std::vector<Hook> &hooks() {
    static std::vector<Hook> all;
    return all;
}

HookRegistrar::HookRegistrar(const Hook &hook) {
    const auto key = [](const Hook &one) { return std::tuple(*one.suite != 0, std::string_view(one.file), one.line); };
    const auto later = std::find_if(hooks().begin(), hooks().end(), [&](const Hook &other) { return key(hook) < key(other); });
    hooks().insert(later, hook);
}

static bool applies_to(const Hook &hook, const TestCase &test) {
    return *hook.suite == 0 || (test.suite && std::string_view(hook.suite) == test.suite);
}

// The tests of a suite whose name a hook misspells would otherwise pass without it.
void report_unused_hooks() {
    const std::vector<TestCase> &tests = TestRegistry::instance().all();
    for (const Hook &hook : hooks()) {
        if (std::none_of(tests.begin(), tests.end(), [&](const TestCase &test) { return applies_to(hook, test); })) {
            report(hook.file, hook.line, "this hook is for the suite `" + std::string(hook.suite) + "`, which has no tests");
        }
    }
}

// For a Hook or a TestCase.
template <class Declared> static Part part_of(const Declared &declared, const char *what_threw) {
    return { declared.file, declared.line, what_threw, declared.async_fn != nullptr, [fn = declared.fn, async_fn = declared.async_fn] {
                if (async_fn) {
                    return async_fn(*state.context);
                }
                fn(*state.context);
                return Task();
            } };
}

void select_test(size_t index) {
    const TestCase &test = state.test = TestRegistry::instance().all()[index];
    begin_context(test);
    state.started = false;
    // It runs last: the test's own teardowns may use the fixture, and the locals of a coroutine that timed out.
    state.context->add_teardown([] {
        state.task = {};
        delete std::exchange(fixture, nullptr);
    });
    parts.clear();
    parts_done = 0;
    for (const Hook &hook : hooks()) {
        if (hook.is_before && applies_to(hook, test)) {
            parts.push_back(part_of(hook, "unexpected exception in a hook before the test"));
        }
    }
    if (const auto make = extras_of(index).make_fixture) {
        const char *what_threw = "unexpected exception in the fixture's set-up";
        parts.push_back({ test.file, test.line, what_threw, false, [make] { return fixture = static_cast<TestFixture *>(make()), Task(); } });
        parts.push_back({ test.file, test.line, what_threw, false, [] { return fixture->set_up(), Task(); } });
        parts.push_back({ test.file, test.line, what_threw, true, [] { return fixture->set_up_async(); } });
    }
    parts.push_back(part_of(test, "unexpected exception in test body"));
}

abi::Step resume() {
    for (; parts_done < parts.size(); ++parts_done) {
        const Part &part = parts[parts_done];
        bool is_cut_short = true;
        guard(part.file, part.line, part.what_threw, [&] {
            if (!std::exchange(state.started, true)) {
                state.may_wait = part.may_wait;
                state.task = part.start();
                state.task.resume();
            } else if (state.wait && state.wait->await_ready()) {
                state.wait = nullptr;
                state.waiting.resume();
            }
            state.task.await_resume();
            is_cut_short = false;
        });
        if (!is_cut_short && !state.task.done()) {
            return abi::Step::Waiting;
        }
        if (is_cut_short || !state.context->ok() || state.context->skipped()) {
            break;
        }
        state.started = false;
    }
    parts.clear();
    return abi::Step::Done;
}

void stop() {
    if (fixture) {
        guard(state.test.file, state.test.line, "unexpected exception in the fixture's tear_down", [] { fixture->tear_down(); });
    }
    for (auto hook = hooks().rbegin(); hook != hooks().rend(); ++hook) {
        if (!hook->is_before && applies_to(*hook, state.test)) {
            guard(hook->file, hook->line, "unexpected exception in a hook after the test", [&] { hook->fn(*state.context); });
        }
    }
}

} // namespace detail

} // namespace gdextest
