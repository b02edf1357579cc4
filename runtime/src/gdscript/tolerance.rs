//! Reads the options of a script's `expect_screenshot`.

use gdextest_protocol::picture::{Region, Tolerance};
use godot::prelude::*;

use crate::objects::Refused;

pub fn read(options: &AnyDictionary) -> Result<Tolerance, Refused> {
    let mut tolerance = Tolerance::default();
    for (key, value) in options.iter_shared() {
        let whole = || {
            value
                .try_to::<i64>()
                .map_err(|_| format!("`{key}` takes an int, and not {value}"))
        };
        match &*key.to_string() {
            "tolerance" => tolerance.color = whole()?,
            "max_pixels" => tolerance.pixels = whole()?,
            "masks" => {
                let list = value.try_to::<AnyArray>().ok();
                let masks =
                    list.and_then(|list| list.iter_shared().map(|mask| region(&mask)).collect());
                tolerance.masks = masks.ok_or_else(|| {
                    format!("`masks` takes an Array of Rect2i or Rect2, and not {value}")
                })?;
            }
            _ => {
                return Err(format!(
                    "expect_screenshot has no option `{key}`: it takes tolerance, max_pixels and masks"
                ));
            }
        }
    }
    Ok(tolerance)
}

/// A Rect2, as a Control gives it, covers every pixel that it touches.
fn region(mask: &Variant) -> Option<Region> {
    let covering = |rect: Rect2| {
        Rect2i::from_position_end(
            rect.position.floor().to_vector2i(),
            rect.end().ceil().to_vector2i(),
        )
    };
    let Rect2i { position, size } = mask
        .try_to()
        .or_else(|_| mask.try_to().map(covering))
        .ok()?;
    Some(Region {
        x: position.x,
        y: position.y,
        width: size.x,
        height: size.y,
    })
}
