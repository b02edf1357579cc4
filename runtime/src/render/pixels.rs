//! Reads a viewport's pixels, and hands an image to the runner.

use std::sync::atomic::{AtomicU64, Ordering};

use gdextest_protocol::picture::RawImage;
use godot::classes::image::Format;
use godot::classes::{Image, RenderingServer, Viewport};
use godot::prelude::*;

use crate::link;
use crate::objects::Refused;

/// What the viewport drew last, in the colours that a player sees.
pub fn of_viewport(viewport: &Gd<Viewport>) -> Option<Gd<Image>> {
    let mut image = viewport
        .get_texture()?
        .get_image()
        .filter(|image| !image.is_empty())?;
    // OpenGL draws in sRGB either way.
    let is_opengl =
        || RenderingServer::singleton().get_current_rendering_method() == "gl_compatibility";
    if viewport.is_using_hdr_2d() && !is_opengl() {
        image = from_linear(image)?;
    }
    if !viewport.has_transparent_background() {
        // Blending may have left any alpha, which the screen ignores.
        image.convert(Format::RGB8);
    }
    image.convert(Format::RGBA8);
    Some(image)
}

/// For an RGBA8 image: whether it is as a new texture is.
pub fn is_blank(image: &Gd<Image>) -> bool {
    let bytes = image.get_data();
    bytes
        .as_slice()
        .as_chunks::<4>()
        .0
        .iter()
        .all(|pixel| pixel[..3] == [0; 3])
}

/// A value that 8 bits would clamp, so that a change of it could not be seen.
fn value_out_of_range(image: &Gd<Image>) -> Option<f32> {
    let format = image.get_format().ord();
    if !(Format::RF.ord()..=Format::RGBE9995.ord()).contains(&format) {
        return None;
    }
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    copy.convert(Format::RGBAF);
    let values = copy.get_data().to_float32_array();
    values
        .as_slice()
        .iter()
        .copied()
        .find(|value| !(-0.001..=1.001).contains(value))
}

/// The engine's own conversion rounds to 8 bits first, which loses most shades of dark.
fn from_linear(mut image: Gd<Image>) -> Option<Gd<Image>> {
    image.convert(Format::RGBAF);
    let channels = image.get_data().to_float32_array();
    let encode = |&[r, g, b, a]: &[f32; 4]| {
        let [r, g, b] = [r, g, b].map(|linear| match linear < 0.003_130_8 {
            true => 12.92 * linear,
            false => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        });
        [r, g, b, a].map(|channel| (channel * 255.0).round() as u8)
    };
    let bytes: Vec<u8> = channels
        .as_slice()
        .as_chunks()
        .0
        .iter()
        .flat_map(encode)
        .collect();
    Image::create_from_data(
        image.get_width(),
        image.get_height(),
        false,
        Format::RGBA8,
        &bytes.into(),
    )
}

/// An image's pixels as RGBA. It holds no engine object, which the checks for leaks would see.
pub struct Pixels {
    size: Vector2i,
    /// Mipmaps may follow.
    bytes: PackedByteArray,
}

impl Pixels {
    pub fn of(image: &Gd<Image>) -> Result<Self, Refused> {
        if image.is_empty() {
            return Err("the image is empty".to_owned());
        }
        let mut copy = Image::new_gd();
        copy.copy_from(image);
        if copy.is_compressed() && copy.decompress() != godot::global::Error::OK {
            return Err(
                "the image is compressed in a format that the engine cannot read".to_owned(),
            );
        }
        if let Some(value) = value_out_of_range(&copy) {
            return Err(format!(
                "a stored picture holds values from 0 to 1, and the image has {value}: scale it first"
            ));
        }
        copy.convert(Format::RGBA8);
        Ok(Self {
            size: copy.get_size(),
            bytes: copy.get_data(),
        })
    }

    pub fn hand_over(&self) -> Result<RawImage, Refused> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let home = link::home().ok_or(
            "only `gdextest test` compares screenshots, and this engine was started by hand",
        )?;
        let file = home.join(format!("{}.rgba", NEXT.fetch_add(1, Ordering::Relaxed)));
        let (width, height) = (self.size.x.cast_unsigned(), self.size.y.cast_unsigned());
        let bytes = &self.bytes.as_slice()[..width as usize * height as usize * 4];
        std::fs::write(&file, bytes)
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
        Ok(RawImage {
            width,
            height,
            file,
        })
    }
}
