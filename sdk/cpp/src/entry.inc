// The library's entry point. It calls the project's own, if there is one, and adds the adapters to it.

#include <cstdlib>
#include <fstream>

#include "asan.inc"
#include "coverage.inc"
#include "throws.inc"

#ifdef _WIN32
#include <windows.h>
#define GDEXTEST_EXPORT_ __declspec(dllexport)
#else
#include <dlfcn.h>
#define GDEXTEST_EXPORT_ __attribute__((visibility("default")))
#endif

// The project's entry and its callbacks are declared with Godot's types, and are called here with equivalent ones.
#ifdef __clang__
#define GDEXTEST_CALLS_ENTRY_ __attribute__((no_sanitize("function")))
#else
#define GDEXTEST_CALLS_ENTRY_
#endif

namespace gdextest::detail {

using EntryPoint = uint8_t (*)(void *get_proc_address, void *library, Initialization *initialization);

// The fixture names the project's entry here, having chosen it among this library's exports.
// The engine's working directory is the fixture.
constexpr const char *kEntryFile = "addons/gdextest/entry_symbol.txt";

static Initialization inner;

#ifdef _WIN32
static EntryPoint find_in_this_library(const char *symbol) {
    HMODULE self = nullptr;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
            reinterpret_cast<LPCSTR>(&inner), &self);
    return reinterpret_cast<EntryPoint>(reinterpret_cast<void *>(GetProcAddress(self, symbol)));
}

static void set_variable(const char *name, const std::string &value) { SetEnvironmentVariableA(name, value.c_str()); }
#else
static EntryPoint find_in_this_library(const char *symbol) {
    Dl_info self{};
    void *handle = dladdr(&inner, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : nullptr;
    return handle ? reinterpret_cast<EntryPoint>(dlsym(handle, symbol)) : nullptr;
}

static void set_variable(const char *name, const std::string &value) { setenv(name, value.c_str(), 1); }
#endif

GDEXTEST_CALLS_ENTRY_ static void initialize(void *, int level) {
    if (inner.initialize) {
        inner.initialize(inner.userdata, level);
    }
    guard("", 0, "an adapter threw an exception",
            [&] { AdapterRegistry::instance().dispatch_initialize(static_cast<godot::ModuleInitializationLevel>(level)); });
}

GDEXTEST_CALLS_ENTRY_ static void deinitialize(void *, int level) {
    guard("", 0, "an adapter threw an exception",
            [&] { AdapterRegistry::instance().dispatch_uninitialize(static_cast<godot::ModuleInitializationLevel>(level)); });
    if (inner.deinitialize) {
        inner.deinitialize(inner.userdata, level);
    }
}

} // namespace gdextest::detail

extern "C" GDEXTEST_EXPORT_ GDEXTEST_CALLS_ENTRY_ uint8_t gdextest_suite_init(void *get_proc_address, void *library, gdextest::detail::Initialization *initialization) {
    using namespace gdextest::detail;
    state.get_proc_address = get_proc_address;
    state.library = library;
    explain_terminate();
    std::string symbol;
    std::ifstream(kEntryFile) >> symbol;
    const EntryPoint own = symbol.empty() ? nullptr : find_in_this_library(symbol.c_str());
    void *lookup = lookup_for_bindings();
    if (symbol.empty() ? !init_bindings(lookup, library, &inner) : !own || !own(lookup, library, &inner)) {
        return 0;
    }
    *initialization = { inner.minimum_level, nullptr, initialize, deinitialize };
    set_variable(gdextest::abi::kSuiteVariable, std::to_string(reinterpret_cast<uintptr_t>(&measured_table())));
    return 1;
}
