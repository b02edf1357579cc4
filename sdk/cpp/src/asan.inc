// Gives godot-cpp AddressSanitizer's allocator in place of the engine's, so that it sees `memnew` and `memdelete`.

#ifdef GDEXTEST_ASAN

#include <cstdlib>
#include <string_view>

extern "C" int __sanitizer_get_ownership(const volatile void *memory);
extern "C" const char *__asan_locate_address(void *memory, char *name, size_t name_size, void **start, size_t *size);

namespace gdextest::detail {

using Lookup = void *(*)(const char *name);

// The engine leaves this much before each block, and godot-cpp keeps an array's length there.
constexpr size_t kBlockHeader = 16;

static char *block_of(void *memory) { return static_cast<char *>(memory) - kBlockHeader; }

// Whether ASan can judge the freeing of this, which it also can for a block that is freed already.
static bool is_known(void *memory) {
    return !memory || __sanitizer_get_ownership(memory) ||
            std::string_view(__asan_locate_address(memory, nullptr, 0, nullptr, nullptr)) != "heap-invalid";
}

// Other memory is the engine's.
static bool is_ours(void *memory) { return !memory || is_known(block_of(memory)); }

template <class Function> static Function *engines(const char *name) {
    return reinterpret_cast<Function *>(reinterpret_cast<Lookup>(state.get_proc_address)(name));
}

// Since Godot 4.6 each function has a second form, named with a 2, that also takes a flag.
template <class... Flag> struct Allocator {
    static void *allocate(size_t bytes, Flag... flag) { return reallocate(nullptr, bytes, flag...); }

    static void *reallocate(void *memory, size_t bytes, Flag... flag) {
        if (!is_ours(memory)) {
            return engines<void *(void *, size_t, Flag...)>(sizeof...(Flag) ? "mem_realloc2" : "mem_realloc")(memory, bytes, flag...);
        }
        if (memory && bytes == 0) {
            std::free(block_of(memory));
            return nullptr;
        }
        void *block = std::realloc(memory ? block_of(memory) : nullptr, bytes + kBlockHeader);
        return block ? static_cast<char *>(block) + kBlockHeader : nullptr;
    }

    static void release(void *memory, Flag... flag) {
        if (!is_ours(memory)) {
            engines<void(void *, Flag...)>(sizeof...(Flag) ? "mem_free2" : "mem_free")(memory, flag...);
        } else if (memory) {
            std::free(block_of(memory));
        }
    }

    static void *find(std::string_view name) {
        if (name == "mem_alloc") {
            return reinterpret_cast<void *>(allocate);
        }
        if (name == "mem_realloc") {
            return reinterpret_cast<void *>(reallocate);
        }
        return name == "mem_free" ? reinterpret_cast<void *>(release) : nullptr;
    }
};

static void *look_up(const char *function) {
    const std::string_view name = function;
    void *ours = name.ends_with('2') ? Allocator<uint8_t>::find(name.substr(0, name.size() - 1)) : Allocator<>::find(name);
    void *the_engines = reinterpret_cast<Lookup>(state.get_proc_address)(function);
    return ours && the_engines ? ours : the_engines;
}

static void *lookup_for_bindings() { return reinterpret_cast<void *>(look_up); }

} // namespace gdextest::detail

// ASan is loaded with this library, and not first as it expects. It leaves signals to the runtime, and aborts so that
// the runtime takes the stack. It overwrites freed memory, so that godot-cpp, which it cannot check, crashes on it.
extern "C" __attribute__((visibility("default"))) const char *__asan_default_options() {
    return "verify_asan_link_order=0:detect_leaks=0:abort_on_error=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:"
           "use_sigaltstack=0:max_free_fill_size=4096:print_legend=0:stack_trace_format='    #%n %F %S [%m+%o]'";
}

// The C library allocates with its own `malloc` what its caller frees, as in `getcwd`. The linker's `--wrap` leads here.
#ifdef __GLIBC__
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void __real_free(void *memory);
void __libc_free(void *memory);
void *__real_realloc(void *memory, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);

void __wrap_free(void *memory) { gdextest::detail::is_known(memory) ? __real_free(memory) : __libc_free(memory); }

void *__wrap_realloc(void *memory, size_t bytes) {
    return gdextest::detail::is_known(memory) ? __real_realloc(memory, bytes) : __libc_realloc(memory, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

#else

namespace gdextest::detail {
static void *lookup_for_bindings() { return state.get_proc_address; }
}

#endif
