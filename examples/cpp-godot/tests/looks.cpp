// Screenshots with godot-cpp's types.

#include <godot_cpp/classes/color_rect.hpp>
#include <godot_cpp/classes/image.hpp>
#include <godot_cpp/classes/sub_viewport.hpp>

#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/registry.h"

using namespace godot;

GDEX_TEST_ASYNC_T(looks, a_viewport_gives_its_image, TAG_RENDER) {
    SubViewport *viewport = gdextest::add_child(ctx, memnew(SubViewport));
    viewport->set_size(Vector2i(16, 16));
    ColorRect *box = memnew(ColorRect);
    box->set_color(Color(1, 0, 0));
    box->set_size(Vector2(16, 16));
    viewport->add_child(box);

    const gdextest::Screenshot shot = co_await ctx.screenshot_of(viewport);
    const Ref<Image> image = shot.image<Image>();
    GDEX_EXPECT_EQ(image->get_pixel(1, 1), Color(1, 0, 0));
    image->fill_rect(Rect2i(0, 0, 2, 2), Color(0, 0, 1));
    GDEX_EXPECT_SCREENSHOT(image, "red", { .masks = { Rect2i(0, 0, 2, 2) } });
}
