//! The table's entries for screenshots.

use gdextest_abi::{Place, Refusal, Text};
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::picture::{Region, Tolerance};
use gdextest_protocol::trace::Trace;

use super::answer::answer;
use crate::render::screenshot;
use crate::stack;

pub extern "C" fn take(place: Place, viewport: u64, wait: &mut u64, image: &mut u64) -> Refusal {
    let origin = Failure::at(Kind::Timeout, place.file.read(), place.line, "screenshot()");
    answer(|test| {
        (*wait, *image) = test.waits.begin_screenshot(viewport, origin)?;
        Ok(())
    })
}

pub unsafe extern "C" fn expect(
    place: Place,
    image: u64,
    name: Text,
    given: &gdextest_abi::Tolerance,
) -> Refusal {
    // SAFETY: the SDK gives this many regions, and the pointer is read only if there are any.
    let masks = (0..given.mask_count).map(|index| unsafe { *given.masks.add(index) });
    let region = |gdextest_abi::Region {
                      x,
                      y,
                      width,
                      height,
                  }| Region {
        x,
        y,
        width,
        height,
    };
    let mut tolerance = Tolerance {
        pixels: given.pixels,
        masks: masks.map(region).collect(),
        ..Tolerance::default()
    };
    if given.has_color {
        tolerance.color = given.color;
    }
    let place = Failure::at(Kind::Check, place.file.read(), place.line, "")
        .with(Trace::of(stack::capture(), false));
    answer(|test| screenshot::check(test.test.get(), place, image, name.read(), tolerance))
}
