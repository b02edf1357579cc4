#include <climits>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

// godot-cpp's `memnew` and `memdelete` call these two, which its entry looks up like this.
static void *(*mem_alloc)(size_t);
static void (*mem_free)(void *);

extern "C" __attribute__((visibility("default"))) char own_init(void *(*look_up)(const char *), void *, void *) {
    mem_alloc = reinterpret_cast<decltype(mem_alloc)>(look_up("mem_alloc"));
    mem_free = reinterpret_cast<decltype(mem_free)>(look_up("mem_free"));
    return 1;
}

GDEX_TEST(s, freed_by_the_engines_function) {
    auto *number = static_cast<int *>(mem_alloc(sizeof(int)));
    mem_free(number); // freed here
    *number = 1; // at: freed_by_the_engines_function
}

GDEX_TEST(s, freed_twice) {
    void *memory = mem_alloc(1);
    mem_free(memory);
    mem_free(memory); // at: freed_twice
}

GDEX_TEST(s, past_the_end) {
    std::vector<int> numbers(2);
    numbers[2] = 1; // at: past_the_end
}

static int next(int number) {
    return number + 1; // at: an_overflow
}

GDEX_TEST(s, an_overflow) { GDEX_EXPECT_NE(next(INT_MAX), 0); }

GDEX_TEST(s, what_libraries_allocate_is_no_fault) {
    std::ostringstream text;
    text << std::filesystem::canonical(".").string() << std::string(200, 'x');
    std::free(strdup(text.str().c_str()));
    mem_free(mem_alloc(0));
    GDEX_EXPECT_GT(text.str().size(), 200);
}
