//! A picture in memory, and as a PNG that says what drew it.

use std::io::{self, Cursor};

use png::{BitDepth, ColorType, Compression, Decoder, Encoder, Transformations};

const RENDERER_KEY: &str = "Renderer";
/// That of the largest texture in Godot.
const LONGEST_SIDE: u32 = 16_384;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// Four for each pixel, as RGBA, in rows from the top.
    pub(crate) bytes: Vec<u8>,
    pub renderer: Option<String>,
}

impl Image {
    pub fn from_rgba(width: u32, height: u32, bytes: Vec<u8>) -> io::Result<Self> {
        if bytes.is_empty() || bytes.len() as u64 != u64::from(width) * u64::from(height) * 4 {
            return Err(io::Error::other("its pixels do not fill its size"));
        }
        Ok(Self {
            width,
            height,
            bytes,
            renderer: None,
        })
    }

    /// Takes any PNG, since tools that shrink them choose their own palette and depth.
    pub fn from_png(png: &[u8]) -> io::Result<Self> {
        let mut decoder = Decoder::new(Cursor::new(png));
        decoder
            .set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = reader.info().size();
        let size = reader
            .output_buffer_size()
            .filter(|_| width.max(height) <= LONGEST_SIDE);
        let too_large = || io::Error::other(format!("a side is longer than {LONGEST_SIDE} pixels"));
        let mut bytes = vec![0; size.ok_or_else(too_large)?];
        if reader.next_frame(&mut bytes)?.color_type == ColorType::GrayscaleAlpha {
            let pixels = bytes.as_chunks().0.iter();
            bytes = pixels
                .flat_map(|&[gray, alpha]| [gray, gray, gray, alpha])
                .collect();
        }
        let note = reader
            .info()
            .utf8_text
            .iter()
            .find(|text| text.keyword == RENDERER_KEY);
        Ok(Self {
            renderer: note.and_then(|note| note.get_text().ok()),
            ..Self::from_rgba(width, height, bytes)?
        })
    }

    /// For a file that stays in a repository.
    pub fn to_small_png(&self) -> io::Result<Vec<u8>> {
        self.encode(Compression::Balanced)
    }

    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        self.encode(Compression::Fast)
    }

    fn encode(&self, compression: Compression) -> io::Result<Vec<u8>> {
        let mut png = Vec::new();
        let mut encoder = Encoder::new(&mut png, self.width, self.height);
        encoder.set_color(ColorType::Rgba);
        encoder.set_depth(BitDepth::Eight);
        encoder.set_compression(compression);
        if let Some(renderer) = &self.renderer {
            encoder.add_itxt_chunk(RENDERER_KEY.to_owned(), renderer.clone())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.bytes)?;
        writer.finish()?;
        Ok(png)
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }
}
