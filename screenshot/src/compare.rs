//! Whether a screenshot is like a stored picture, and a picture of where it is not.

use std::fmt;

use gdextest_protocol::picture::{Region, Tolerance};
use gdextest_protocol::text::count;

use crate::Image;

const CHANGED: [u8; 4] = [255, 0, 64, 255];
const MASKED: [u8; 4] = [190, 215, 255, 255];

/// A screenshot with a tolerance under which it can still fail.
pub struct Comparison<'a> {
    actual: &'a Image,
    color: u8,
    pixels: usize,
    /// One for each pixel.
    is_masked: Vec<bool>,
}

pub enum Mismatch {
    Size {
        expected: [u32; 2],
        actual: [u32; 2],
    },
    Pixels {
        count: usize,
        allowed: usize,
        /// The largest difference in any channel.
        largest: u8,
        within: Region,
        /// The stored picture faded, with each unlike pixel in red and the masks in blue.
        difference: Image,
    },
}

impl<'a> Comparison<'a> {
    pub fn new(actual: &'a Image, tolerance: &Tolerance) -> Result<Self, String> {
        let Tolerance {
            color,
            pixels,
            masks,
        } = tolerance;
        let (width, height) = (actual.width as usize, actual.height as usize);
        let color = (u8::try_from(*color).ok().filter(|&color| color < u8::MAX))
            .ok_or_else(|| format!("`tolerance` must be from 0 to 254, and is {color}"))?;
        let pixels =
            usize::try_from(*pixels).map_err(|_| format!("`max_pixels` cannot be {pixels}"))?;
        let mut is_masked = vec![false; width * height];
        for mask in masks {
            let clip = |start: i32, length: i32, limit: usize| {
                let inside = |at: i32| usize::try_from(at).unwrap_or(0).min(limit);
                inside(start)..inside(start.saturating_add(length))
            };
            let (columns, rows) = (
                clip(mask.x, mask.width, width),
                clip(mask.y, mask.height, height),
            );
            if columns.is_empty() || rows.is_empty() {
                return Err(format!(
                    "the mask {mask} covers nothing of the image, which is {width} by {height}"
                ));
            }
            rows.for_each(|row| is_masked[row * width..][columns.clone()].fill(true));
        }
        let compared = is_masked.iter().filter(|is_masked| !**is_masked).count();
        if compared <= pixels {
            return Err(format!(
                "any picture would pass: the masks leave {} to compare, and {pixels} may differ",
                count(compared, "pixel")
            ));
        }
        Ok(Self {
            actual,
            color,
            pixels,
            is_masked,
        })
    }

    pub fn with(&self, expected: &Image) -> Option<Mismatch> {
        let sizes = [expected, self.actual].map(|image| [image.width, image.height]);
        if sizes[0] != sizes[1] {
            let [expected, actual] = sizes;
            return Some(Mismatch::Size { expected, actual });
        }
        if expected.bytes == self.actual.bytes {
            return None;
        }
        let distances = expected
            .pixels()
            .iter()
            .zip(self.actual.pixels())
            .map(|(&a, &b)| distance(a, b));
        let is_unlike =
            |&(at, distance): &(usize, u8)| distance > self.color && !self.is_masked[at];
        let unlike: Vec<(usize, u8)> = distances.enumerate().filter(is_unlike).collect();
        if unlike.len() <= self.pixels {
            return None;
        }
        let width = expected.width as usize;
        let columns = || unlike.iter().map(|(at, _)| (at % width) as i32);
        let row = |(at, _): &(usize, u8)| (at / width) as i32;
        let (x, y) = (columns().min()?, row(unlike.first()?));
        Some(Mismatch::Pixels {
            count: unlike.len(),
            allowed: self.pixels,
            largest: unlike.iter().map(|(_, distance)| *distance).max()?,
            within: Region {
                x,
                y,
                width: columns().max()? - x + 1,
                height: row(unlike.last()?) - y + 1,
            },
            difference: self.difference(expected, &unlike),
        })
    }

    fn difference(&self, expected: &Image, unlike: &[(usize, u8)]) -> Image {
        let faded = |(&[red, green, blue, alpha], &is_masked): (&[u8; 4], &bool)| {
            let light = (2 * u32::from(red) + 5 * u32::from(green) + u32::from(blue)) / 8;
            let gray = (255 - (255 - light) * u32::from(alpha) / 255 / 4) as u8;
            if is_masked {
                MASKED
            } else {
                [gray, gray, gray, 255]
            }
        };
        let mut pixels: Vec<[u8; 4]> = expected
            .pixels()
            .iter()
            .zip(&self.is_masked)
            .map(faded)
            .collect();
        unlike.iter().for_each(|&(at, _)| pixels[at] = CHANGED);
        Image {
            bytes: pixels.into_flattened(),
            renderer: None,
            ..*expected
        }
    }
}

/// Colour counts at alpha 0 too, which is what light that is added to a transparent viewport has.
fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).fold(0, |most, channel| most.max(a[channel].abs_diff(b[channel])))
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Size {
                expected: [stored_width, stored_height],
                actual: [width, height],
            } => {
                write!(
                    out,
                    "it is {width} by {height}, and the stored picture is {stored_width} by {stored_height}"
                )
            }
            Self::Pixels {
                count: number,
                allowed,
                largest,
                within,
                ..
            } => {
                let pixels = count(*number, "pixel");
                write!(
                    out,
                    "{pixels} changed, by up to {largest} of 255, in the region {within}"
                )?;
                match allowed {
                    0 => Ok(()),
                    _ => write!(out, "; {allowed} may change"),
                }
            }
        }
    }
}
