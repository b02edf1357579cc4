// Screenshots, and the check that compares one with a stored picture.
#pragma once

#include "gdextest/async.h"

#ifdef GDEXTEST_ENABLED

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gdextest {

class TestContext;

// A drawn frame. It lasts until its test ends.
class Screenshot {
public:
    // With godot-cpp: `godot::Ref<godot::Image> image = shot.image<godot::Image>();`
    template <class Image> Image *image() const { return static_cast<Image *>(static_cast<typename Image::Object *>(object())); }

    uint64_t image_id() const { return image_; }

private:
    friend class ScreenshotAwaiter;

    void *object() const;

    // The runtime holds the image for as long as this wait is open.
    std::shared_ptr<Awaiter> wait_;
    uint64_t image_ = 0;
};

class [[nodiscard]] ScreenshotAwaiter {
public:
    ScreenshotAwaiter(Awaiter wait, uint64_t image);

    bool await_ready() { return shot_.wait_->await_ready(); }
    void await_suspend(std::coroutine_handle<> waiting) { shot_.wait_->await_suspend(waiting); }
    Screenshot await_resume() { return shot_; }

private:
    Screenshot shot_;
};

// In pixels. A godot::Rect2i converts to it.
struct Mask {
    int x, y, width, height;

    Mask(int left, int top, int its_width, int its_height) : x(left), y(top), width(its_width), height(its_height) {}
    template <class Rect, class = decltype(Rect::position)>
    Mask(const Rect &rect) : x{ rect.position.x }, y{ rect.position.y }, width{ rect.size.x }, height{ rect.size.y } {}
};

struct ScreenshotOptions {
    // Two pixels are alike if no channel differs by more than this. The default is 4.
    std::optional<int> tolerance{};
    // This many pixels may be unlike.
    int max_pixels = 0;
    // These regions are not compared.
    std::vector<Mask> masks{};
};

namespace detail {

inline uint64_t image_id(const Screenshot &shot) { return shot.image_id(); }

// For a godot::Ref or a pointer to a godot::Image.
template <class Handle> uint64_t image_id(const Handle &image) { return image == nullptr ? 0 : uint64_t{ image->get_instance_id() }; }

void expect_screenshot(const TestContext &context, Here here, uint64_t image, const std::string &name, const ScreenshotOptions &options = {});

} // namespace detail

} // namespace gdextest

// Takes a Screenshot or a godot::Image, the picture's name, and perhaps ScreenshotOptions in braces.
// The image has a statement of its own, since GCC cannot compile a `co_await` beside a list in braces.
#define GDEX_EXPECT_SCREENSHOT(image, ...)                                                                                          \
    do {                                                                                                                            \
        const auto &gdextest_image = (image);                                                                                       \
        ::gdextest::detail::expect_screenshot(ctx, ::gdextest::Here(), ::gdextest::detail::image_id(gdextest_image), __VA_ARGS__); \
    } while (false)

#endif
