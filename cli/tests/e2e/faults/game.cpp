#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <vector>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

namespace game {
struct Bag {
    std::vector<int> items;
    int get(size_t index) const {
        return items.at(index); // at: a_throw_in_the_library
    }
};

static void load() {
    throw std::runtime_error("no file"); // at: a_throw
}

struct Recovers {
    ~Recovers() {
        try {
            throw 1;
        } catch (int) {
        }
    }
};

static gdextest::Task step(gdextest::TestContext &ctx) {
    co_await ctx.await_frames(1);
    throw 3; // at: a_throw_after_a_wait
}

static void check(gdextest::TestContext &ctx, int number) {
    GDEX_EXPECT_EQ(number, 1); // at: a_check_in_a_helper
}
} // namespace game

GDEX_TEST(s, a_throw_in_the_library) { game::Bag().get(3); }
GDEX_TEST(s, a_check_in_a_helper) { game::check(ctx, 2); }
GDEX_TEST_ASYNC(s, a_throw_after_a_wait) { co_await game::step(ctx); }

GDEX_TEST(s, a_throw) {
    const game::Recovers recovers;
    game::load();
}

GDEX_TEST(s, an_assertion) {
    const auto insist = [](int number) {
        assert(number == 1); // at: an_assertion
    };
    std::printf("still in a buffer");
    insist(2);
}

// The C library aborts while it holds the allocator's lock.
GDEX_TEST(s, a_second_free) {
    void *volatile blocks[] = { std::malloc(2000), std::malloc(2000) };
    std::free(blocks[0]);
    std::free(blocks[0]); // at: a_second_free
}

GDEX_TEST(s, a_crash_on_a_thread) {
    std::thread([] {
        *reinterpret_cast<volatile int *>(8) = 1; // at: a_crash_on_a_thread
    }).join();
}

GDEX_TEST(s, a_hang) {
    std::thread waiter([] { std::this_thread::sleep_for(std::chrono::hours(1)); });
    waiter.join(); // at: a_hang
}

GDEX_TEST(s, its_own_signal_is_no_question) { GDEX_EXPECT_EQ(std::raise(SIGWINCH), 0); }

GDEX_TEST(s, an_exit_on_a_thread) {
    std::thread([] {
        std::exit(0); // at: an_exit_on_a_thread
    }).join();
}

struct Closes {
    ~Closes() { close(); }
    static void close() {
        throw std::runtime_error("not open"); // at: a_throw_from_a_destructor
    }
};

GDEX_TEST(s, a_throw_from_a_destructor) { const Closes closes; }

GDEX_TEST(s, an_overwritten_stack) {
    char name[8];
    char *volatile start = name;
    std::memset(start, 'a', 64);
} // at: an_overwritten_stack

static const bool is_loaded = [] {
    if (std::getenv("PUPPET_CRASH_AT_LOAD")) {
        std::abort(); // the crash at load
    }
    return true;
}();
