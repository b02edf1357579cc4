// Values that differ never print alike. The CLI's tests also link this with a static libstdc++.

#include <map>
#include <numeric>
#include <optional>
#include <sstream>
#include <variant>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

namespace shapes {
struct Point {
    double x;
    int layer;
    bool operator==(const Point &) const = default;
};
std::ostream &operator<<(std::ostream &out, const Point &point) { return out << point.x << " on " << point.layer; }

struct Ring {
    int radius;
    bool operator==(const Ring &) const = default;
};
std::string stringify(const Ring &ring) {
    std::ostringstream out;
    out << "ring of " << ring.radius;
    return out.str();
}

struct Handle {
    int id;
    // A check that missed the operator below would compare by this.
    operator bool() const { return true; }
};
std::string stringify(const Handle &handle) { return "handle " + std::to_string(handle.id); }
} // namespace shapes

static bool operator==(const shapes::Handle &a, const shapes::Handle &b) { return a.id == b.id; }

GDEX_TEST(values, are_typed) {
    using Names = std::map<int, std::string>;
    using Either = std::variant<int, std::string>;
    const std::string copy = "text";
    GDEX_EXPECT_EQ(0.1F, 0.1);
    GDEX_EXPECT_NE(1, 1.0);
    GDEX_EXPECT_EQ('1', 1);
    GDEX_EXPECT_EQ(std::string("tab\t\"é\"\xc2\xa0\xff"), "1");
    GDEX_EXPECT_EQ(copy.c_str(), &"a text"[2]);
    GDEX_EXPECT_EQ(std::optional<int>(), std::optional(1));
    GDEX_EXPECT_EQ(Either(1), Either("1"));
    GDEX_EXPECT_EQ((Names{ { 1, "1" } }), Names());
    GDEX_EXPECT_NEAR(std::vector<int>(1), std::vector<int>(2), 1);
    GDEX_EXPECT_NEAR(std::vector<int>(1, 5), std::vector<float>(1), 1);
    GDEX_EXPECT_EQ(shapes::Handle{ 1 }, shapes::Handle{ 2 });
}

GDEX_TEST(values, go_through_a_tests_own_streams) {
    GDEX_EXPECT_EQ((shapes::Point{ 0.5, 1 }), (shapes::Point{ 0.5, 4242 }));
    GDEX_EXPECT_EQ((shapes::Point{ 1, 1 }), (shapes::Point{ 1 + 0x1p-30, 1 }));
    GDEX_EXPECT_EQ(shapes::Ring{ 1 }, shapes::Ring{ 2 });
}

GDEX_TEST(values, are_diffed_when_long) {
    std::vector<int> counted(40);
    std::iota(counted.begin(), counted.end(), 0);
    std::vector<int> changed = counted;
    changed[20] = -1;
    GDEX_EXPECT_EQ(counted, changed);
    const std::string rule = std::string(40, '-') + "\n";
    GDEX_EXPECT_STR_EQ(rule + "one\n" + rule, rule + "two\n" + rule);
    GDEX_EXPECT_EQ(std::string(200, 'a') + "b", std::string(200, 'a') + "c");
}
