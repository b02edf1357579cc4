// Screenshots, each handed on to the runtime.

namespace gdextest {

ScreenshotAwaiter::ScreenshotAwaiter(Awaiter wait, uint64_t image) {
    shot_.wait_ = std::make_shared<Awaiter>(std::move(wait));
    shot_.image_ = image;
}

void *Screenshot::object() const { return detail::object_of(image_); }

static ScreenshotAwaiter begin_screenshot(const TestContext &context, uint64_t viewport, Here here) {
    uint64_t wait = 0;
    uint64_t image = 0;
    if (detail::may_wait(context, "screenshot()", here)) {
        accept(state.host->screenshot(abi::place(here.file, here.line), viewport, &wait, &image), here);
    }
    return { Awaiter(wait, 0, {}, here), image };
}

ScreenshotAwaiter TestContext::screenshot(Here here) const { return begin_screenshot(*this, 0, here); }

ScreenshotAwaiter TestContext::screenshot_of(void *viewport, Here here) const {
    // An id of 0 would stand for the window.
    return begin_screenshot(*this, viewport ? detail::instance_id(viewport) : ~uint64_t{ 0 }, here);
}

void detail::expect_screenshot(const TestContext &context, Here here, uint64_t image, const std::string &name, const ScreenshotOptions &options) {
    if (!is_live(&context.data())) {
        context.fail(here.file, here.line, "only the running test's own context can compare a screenshot");
        return;
    }
    std::vector<abi::Region> masks;
    masks.reserve(options.masks.size());
    for (const Mask &mask : options.masks) {
        masks.push_back({ mask.x, mask.y, mask.width, mask.height });
    }
    const abi::Tolerance tolerance{ options.tolerance.has_value(), options.tolerance.value_or(0), options.max_pixels, masks.data(), masks.size() };
    accept(state.host->expect_screenshot(abi::place(here.file, here.line), image, abi::text(name), &tolerance), here);
}

} // namespace gdextest
