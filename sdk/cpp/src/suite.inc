// The registries, and the table through which the runtime lists and runs the tests.

#include <deque>

#include "gdextest/host.h"

namespace gdextest {

TestRegistry &TestRegistry::instance() {
    static TestRegistry registry;
    return registry;
}

Registrar::Registrar(const TestCase &test) { TestRegistry::instance().add(test); }

RuntimeConfig &runtime_config() {
    static RuntimeConfig config;
    return config;
}

static constinit HostConfig host_config;

void configure_host(const HostConfig &config) { host_config = config; }

void bootstrap_host() {
    if (host_config.bootstrap) {
        host_config.bootstrap();
    }
}

void shutdown_host() {
    if (host_config.shutdown) {
        host_config.shutdown();
    }
}

AdapterRegistry &AdapterRegistry::instance() {
    static AdapterRegistry registry;
    return registry;
}

void AdapterRegistry::dispatch_initialize(godot::ModuleInitializationLevel level) {
    for (ExtensionAdapter *adapter : adapters_) {
        adapter->on_initialize(level);
    }
}

void AdapterRegistry::dispatch_uninitialize(godot::ModuleInitializationLevel level) {
    for (auto adapter = adapters_.rbegin(); adapter != adapters_.rend(); ++adapter) {
        (*adapter)->on_uninitialize(level);
    }
}

void AdapterRegistry::dispatch_ready(godot::Node *node) {
    for (ExtensionAdapter *adapter : adapters_) {
        adapter->on_ready(node);
    }
}

namespace detail {

static size_t attach(const abi::Host *host) {
    state.host = host;
    const abi::Budgets budgets = host->budgets();
    const auto narrow = [](uint64_t value) { return static_cast<int>(std::min<uint64_t>(value, INT32_MAX)); };
    runtime_config() = { narrow(budgets.wait_timeout_ms), narrow(budgets.test_timeout_ms / 1000), narrow(budgets.flaky_retries) };
    return TestRegistry::instance().all().size();
}

static abi::Case describe(size_t index) {
    static constexpr std::pair<Tag, const char *> kNames[] = { { TAG_UNIT, "unit," }, { TAG_INTEGRATION, "integration," },
        { TAG_ASYNC, "async," }, { TAG_SLOW, "slow," }, { TAG_FLAKY, "flaky," }, { TAG_EDITOR, "editor," } };
    static constexpr std::pair<Tag, uint32_t> kFlags[] = { { TAG_IGNORE, abi::kIgnore }, { TAG_REAL_TIME, abi::kRealTime },
        { TAG_ALONE, abi::kAlone }, { TAG_ALLOW_ERRORS, abi::kAllowErrors }, { TAG_ALLOW_LEAKS, abi::kAllowLeaks },
        { TAG_ISOLATE, abi::kIsolate }, { TAG_ISOLATE_SUITE, abi::kIsolateSuite } };
    // The ABI's texts must last.
    static std::deque<std::string> all_tags;
    const TestCase &test = TestRegistry::instance().all()[index];
    std::string &tags = all_tags.emplace_back();
    for (const auto &[tag, name] : kNames) {
        tags += test.tags & tag ? name : "";
    }
    uint32_t flags = 0;
    for (const auto &[tag, flag] : kFlags) {
        flags |= test.tags & tag ? flag : 0u;
    }
    return { abi::text(test.suite), abi::text(test.name), abi::place(test.file, test.line), abi::text(tags), {}, 0, flags };
}

static void before_run() {
    guard("", 0, "an adapter or the host's bootstrap threw an exception", [] {
        state.host_node = make_host_node();
        AdapterRegistry::instance().dispatch_ready(static_cast<godot::Node *>(state.host_node));
        bootstrap_host();
    });
}

static void after_run() {
    end_context();
    guard("", 0, "the host's shutdown threw an exception", shutdown_host);
}

static void select_test(size_t index) {
    state.test = TestRegistry::instance().all()[index];
    begin_context(state.test);
    state.started = false;
    // It runs last: the test's own teardowns may use the locals of a coroutine that timed out.
    state.context->add_teardown([] { state.task = {}; });
}

static abi::Step resume() {
    bool waiting = false;
    guard(state.test.file, state.test.line, "unexpected exception in test body", [&] {
        if (!std::exchange(state.started, true)) {
            if (!state.test.async_fn) {
                return state.test.fn(*state.context);
            }
            state.task = state.test.async_fn(*state.context);
            state.task.resume();
        } else if (state.wait && state.wait->await_ready()) {
            state.wait = nullptr;
            state.waiting.resume();
        }
        state.task.await_resume();
        waiting = !state.task.done();
    });
    return waiting ? abi::Step::Waiting : abi::Step::Done;
}

const abi::Suite &suite_table() {
    static constexpr abi::Suite kTable{ abi::kVersion, attach, describe, before_run, after_run, select_test, resume, [] {} };
    return kTable;
}

} // namespace detail

} // namespace gdextest
