//! Reading, comparing and naming pictures.

use std::path::{Component, Path};

use gdextest_protocol::picture::{Region, Tolerance};
use gdextest_screenshot::{Comparison, Image, Mismatch, file_name};
use png::{BitDepth, ColorType, Encoder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SIDE: usize = 8;

fn image(bytes: Vec<u8>) -> Image {
    Image::from_rgba(SIDE as u32, SIDE as u32, bytes).unwrap()
}

fn region() -> impl Strategy<Value = Region> {
    (-2..6, -2..6, 3..6, 3..6).prop_map(|(x, y, width, height)| Region {
        x,
        y,
        width,
        height,
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_png_keeps_every_pixel_and_its_renderer(bytes in prop::collection::vec(any::<u8>(), SIDE * SIDE * 4), renderer: Option<String>) {
        let mut image = image(bytes);
        image.renderer = renderer;
        prop_assert_eq!(&Image::from_png(&image.to_png().unwrap()).unwrap(), &image);
        prop_assert_eq!(Image::from_png(&image.to_small_png().unwrap()).unwrap(), image);
    }

    #[test]
    fn a_damaged_png_is_an_error_or_the_same_picture(at in 0..80_usize, byte: u8, length in 0..200_usize) {
        let whole = image(vec![200; SIDE * SIDE * 4]);
        let mut png = whole.to_small_png().unwrap();
        let at = at % png.len();
        png[at] = byte;
        png.truncate(length);
        prop_assert!(Image::from_png(&png).map_or(true, |read| read == whole));
    }

    #[test]
    fn exactly_the_unmasked_pixels_past_the_tolerance_count(
        changes in prop::collection::btree_map(0..SIDE * SIDE, (0..4_usize, 1..12_u8), 0..9),
        color in 0..9_u8,
        pixels in 0..3_usize,
        masks in prop::collection::vec(region(), 0..3),
    ) {
        let mut bytes = vec![100; SIDE * SIDE * 4];
        let expected = image(bytes.clone());
        changes.iter().for_each(|(at, (channel, by))| bytes[at * 4 + channel] += by);
        let is_masked = |at: usize| {
            let (x, y) = ((at % SIDE) as i32, (at / SIDE) as i32);
            masks.iter().any(|mask| (mask.x..mask.x + mask.width).contains(&x) && (mask.y..mask.y + mask.height).contains(&y))
        };
        let unlike = changes.iter().filter(|(at, (_, by))| *by > color && !is_masked(**at)).count();
        let tolerance = Tolerance { color: color.into(), pixels: pixels as i64, masks: masks.clone() };
        let found = match Comparison::new(&image(bytes), &tolerance).unwrap().with(&expected) {
            Some(Mismatch::Pixels { count, .. }) => Some(count),
            _ => None,
        };
        prop_assert_eq!(found, (unlike > pixels).then_some(unlike));
    }

    #[test]
    fn a_name_never_leaves_its_folder(name in r"[a.\\/ :é]{0,8}") {
        if let Ok(file) = file_name(&name) {
            prop_assert!(Path::new(&file).components().all(|part| matches!(part, Component::Normal(_))));
            prop_assert!(file.ends_with(".png") && !file.contains(['\\', ':']));
        }
    }
}

#[test]
fn a_picture_that_a_tool_has_shrunk_reads_the_same() {
    let gray = Image::from_rgba(1, 1, vec![7, 7, 7, 255]).unwrap();
    for (color, depth, data) in [
        (ColorType::Grayscale, BitDepth::Eight, &[7][..]),
        (ColorType::Rgb, BitDepth::Sixteen, &[7; 6]),
        (ColorType::Indexed, BitDepth::One, &[0]),
    ] {
        let mut png = Vec::new();
        let mut encoder = Encoder::new(&mut png, 1, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(&[7, 7, 7][..]);
        }
        encoder
            .write_header()
            .unwrap()
            .write_image_data(data)
            .unwrap();
        assert_eq!(Image::from_png(&png).unwrap(), gray);
    }
}

#[test]
fn names_are_those_that_every_system_allows() {
    assert_eq!(file_name("menü 1/a.b.PNG").unwrap(), "menü 1/a.b.png");
    for name in [
        "",
        "/a",
        "a//b",
        "nul",
        "Com1.x",
        "a?",
        "a.",
        ".png",
        &"a".repeat(201),
    ] {
        assert!(file_name(name).is_err(), "{name}");
    }
}
