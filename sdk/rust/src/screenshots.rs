//! Screenshots, and the check that compares one with a stored picture.

use gdextest_abi::Region;
use godot::classes::{Image, Viewport};
use godot::prelude::*;

use crate::abi::host;
use crate::{TestContext, Wait};

/// Screenshots. They need the tag `render`.
impl TestContext {
    /// Waits for the window's next drawn frame, and gives it as RGBA8.
    #[track_caller]
    pub fn screenshot(&self) -> Wait<'static, Gd<Image>> {
        begin(0)
    }

    /// The same for any viewport in the tree, also one that nothing shows.
    #[track_caller]
    pub fn screenshot_of<T: Inherits<Viewport>>(
        &self,
        viewport: &Gd<T>,
    ) -> Wait<'static, Gd<Image>> {
        begin(host::id(viewport))
    }
}

#[track_caller]
fn begin(viewport: u64) -> Wait<'static, Gd<Image>> {
    let (mut wait, mut image) = (0, 0);
    host::accept((host::get().screenshot)(
        host::caller(),
        viewport,
        &mut wait,
        &mut image,
    ));
    Wait::of_id(wait, |arguments| arguments[0].to())
}

/// Each method is an option of `expect_screenshot!`.
#[derive(Default)]
pub struct ScreenshotOptions {
    color: Option<u8>,
    pixels: u32,
    masks: Vec<Region>,
}

impl ScreenshotOptions {
    pub fn tolerance(self, color: u8) -> Self {
        Self {
            color: Some(color),
            ..self
        }
    }

    pub fn max_pixels(self, pixels: u32) -> Self {
        Self { pixels, ..self }
    }

    pub fn mask(mut self, Rect2i { position, size }: Rect2i) -> Self {
        let (Vector2i { x, y }, (width, height)) = (position, size.to_tuple());
        self.masks.push(Region {
            x,
            y,
            width,
            height,
        });
        self
    }

    #[track_caller]
    pub fn check(self, image: &Gd<Image>, name: &str) {
        host::expect_screenshot(host::id(image), name, self.color, self.pixels, &self.masks);
    }
}

/// Records a failure unless the image is like `__screenshots__/NAME.png`, beside the test's file.
/// `gdextest test --update-snapshots` stores that picture.
///
/// | Option | Meaning |
/// |---|---|
/// | `tolerance = 8` | Two pixels are alike if no channel differs by more than this. The default is 4. |
/// | `max_pixels = 20` | This many pixels may be unlike. The default is 0. |
/// | `mask = rect` | The `Rect2i` is not compared. It can be given several times. |
#[macro_export]
macro_rules! expect_screenshot {
    ($image:expr, $name:expr $(, $option:ident = $value:expr)* $(,)?) => {
        match (&$image, &$name) {
            (image, name) => $crate::__private::ScreenshotOptions::default()$(.$option($value))*.check(image, name),
        }
    };
}
