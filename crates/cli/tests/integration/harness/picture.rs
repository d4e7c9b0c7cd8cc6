//! Pictures from framelens and from the references, in one form that can be compared.

use std::io::Cursor;

/// Alpha is left out, because the programs' own pictures have none.
pub struct Picture {
    pub name: String,
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        let (width, pixels) = match name.rsplit('.').next() {
            Some("png") => png(bytes),
            Some("ppm") => ppm(bytes),
            Some("bmp") => bmp(bytes),
            _ => panic!("{name} is of no known format"),
        };
        Picture { name: name.into(), width, pixels }
    }

    pub fn from_bgra(name: &str, width: usize, bytes: &[u8]) -> Self {
        Picture { name: name.into(), width, pixels: from_bgr(bytes, 4).collect() }
    }

    #[track_caller]
    pub fn expect_same(&self, reference: &Picture) {
        let names = format!("{} and {}", self.name, reference.name);
        assert_eq!((self.width, self.pixels.len()), (reference.width, reference.pixels.len()), "the sizes of {names}");
        for (index, (pixel, expected)) in self.pixels.iter().zip(&reference.pixels).enumerate() {
            assert_eq!(pixel, expected, "{names} differ at ({}, {})", index % self.width, index / self.width);
        }
    }

    pub fn contains(&self, part: &Picture) -> bool {
        (0..self.pixels.len()).any(|corner| {
            let mut rows = part.pixels.chunks(part.width).enumerate();
            rows.all(|(y, row)| self.pixels.get(corner + y * self.width..).is_some_and(|rest| rest.starts_with(row)))
        })
    }
}

fn from_bgr(bytes: &[u8], pixel_bytes: usize) -> impl Iterator<Item = [u8; 3]> {
    bytes.chunks_exact(pixel_bytes).map(|pixel| [pixel[2], pixel[1], pixel[0]])
}

fn png(bytes: &[u8]) -> (usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let header = reader.next_frame(&mut samples).unwrap();
    let pixels = samples.chunks(header.color_type.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]);
    (header.width as usize, pixels.collect())
}

fn ppm(bytes: &[u8]) -> (usize, Vec<[u8; 3]>) {
    let fields: Vec<_> = bytes.splitn(5, u8::is_ascii_whitespace).collect();
    (str::from_utf8(fields[1]).unwrap().parse().unwrap(), fields[4].as_chunks().0.to_vec())
}

/// Uncompressed rows from the bottom, as GFXReconstruct writes them.
fn bmp(bytes: &[u8]) -> (usize, Vec<[u8; 3]>) {
    let field = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    let (start, width, pixel_bytes) = (field(10), field(18), usize::from(bytes[28] / 8));
    let rows = bytes[start..].chunks((width * pixel_bytes).next_multiple_of(4)).rev();
    (width, rows.flat_map(|row| from_bgr(row, pixel_bytes).take(width)).collect())
}
