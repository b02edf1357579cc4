// The registries, and the table through which the runtime lists and runs the tests.

#include "gdextest/host.h"

namespace gdextest {

TestRegistry &TestRegistry::instance() {
    static TestRegistry registry;
    return registry;
}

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

static void before_run() {
    report_unused_hooks();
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

const abi::Suite &suite_table() {
    static constexpr abi::Suite kTable{ abi::kVersion, attach, describe, before_run, after_run, select_test, resume, stop };
    return kTable;
}

} // namespace detail

} // namespace gdextest
