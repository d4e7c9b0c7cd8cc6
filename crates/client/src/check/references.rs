//! A capture's reference pictures, in a folder such as `replay --screenshots` writes.

use super::{Checked, Limits, Outcome};
use crate::diff::side_by_side;
use crate::{Capture, Result};
use framelens_inspect::images::png;
use framelens_query::{FailureKind, Query, Replay, Reply};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

const MAX_BYTES: usize = 1 << 30;

pub struct References {
    pub folder: PathBuf,
    pub limits: Limits,
}

struct Picture {
    size: [u32; 2],
    rgba8: Vec<u8>,
    /// Alpha is not compared where a window or a file has none.
    is_opaque: bool,
}

fn read(path: &Path) -> Result<Picture, Box<dyn std::error::Error>> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().filter(|&size| size <= MAX_BYTES).ok_or("it is over 1 GiB")?];
    let info = reader.next_frame(&mut bytes)?;
    let channels = info.color_type.samples();
    let widen = |pixel: &[u8]| match *pixel {
        [red, green, blue, ref alpha @ ..] => [red, green, blue, alpha.first().copied().unwrap_or(255)],
        _ => [pixel[0], pixel[0], pixel[0], pixel.get(1).copied().unwrap_or(255)],
    };
    let rgba8 = bytes[..info.buffer_size()].chunks_exact(channels).flat_map(widen).collect();
    Ok(Picture { size: [info.width, info.height], rgba8, is_opaque: channels % 2 == 1 })
}

fn replay(capture: &mut Capture, mut take: impl FnMut(u32, Picture) -> Result<()>) -> Result<()> {
    capture.ask(Query::Replay(Replay { pictures: true, ..Replay::default() }), |reply, texels| {
        let Reply::Picture { frame, presented, image } = reply else { return Ok(()) };
        let cannot = || FailureKind::Unsupported.because(format!("{} cannot be shown as a picture", image.format_name));
        let rgba8 = image.texels.as_ref().ok_or_else(cannot)?.to_rgba8(texels);
        take(frame, Picture { size: [image.width, image.height], rgba8, is_opaque: presented })
    })
}

impl References {
    /// By frame.
    fn list(&self) -> BTreeMap<u32, PathBuf> {
        let numbered = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.to_ascii_lowercase();
            Some((name.strip_prefix("frame-")?.strip_suffix(".png")?.parse().ok()?, path))
        };
        std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| numbered(entry.path()))
            .collect()
    }

    /// A replay that fails leaves the old pictures as they were.
    pub fn update(&self, capture: &mut Capture, checked: &mut Checked) -> Result<()> {
        let cannot = |cause: std::io::Error| {
            FailureKind::BadRequest.because(format!("cannot write in {}: {cause}", self.folder.display()))
        };
        std::fs::create_dir_all(&self.folder).map_err(cannot)?;
        let (fresh, mut names) = (tempfile::tempdir_in(&self.folder).map_err(cannot)?, BTreeMap::new());
        replay(capture, |frame, Picture { size: [width, height], rgba8, is_opaque }| {
            let name = names.entry(frame).or_insert(format!("frame-{frame:06}.png"));
            std::fs::write(fresh.path().join(name), png(width, height, &rgba8, is_opaque)?).map_err(cannot)
        })?;
        if names.is_empty() {
            return Err(FailureKind::BadFile.because("no frame has a picture"));
        }
        self.list().values().try_for_each(std::fs::remove_file).map_err(cannot)?;
        names
            .values()
            .try_for_each(|name| std::fs::rename(fresh.path().join(name), self.folder.join(name)))
            .map_err(cannot)?;
        checked.message = format!("pictures written to {}: {}", self.folder.display(), names.len());
        Ok(())
    }

    /// Frames that have no reference are not compared.
    pub fn compare(&self, capture: &mut Capture, checked: &mut Checked) -> Result<()> {
        let (mut waiting, mut first) = (self.list(), None);
        if waiting.is_empty() {
            let folder = self.folder.display();
            return Err(FailureKind::BadFile
                .because(format!("there is no reference picture in {folder}; --update writes them")));
        }
        replay(capture, |frame, own| {
            let Some(path) = waiting.remove(&frame) else { return Ok(()) };
            let reference = read(&path)
                .map_err(|cause| FailureKind::BadFile.because(format!("cannot read {}: {cause}", path.display())))?;
            checked.compared += 1;
            let Some((how, spots)) = self.difference(&reference, &own) else { return Ok(()) };
            checked.different += 1;
            if first.is_none() {
                first = Some(format!("frame {frame} is the first to differ from its reference: {how}"));
                checked.picture = Some(side_by_side([&reference, &own].map(|it| (it.size, &it.rgba8[..])), &spots)?);
            }
            Ok(())
        })?;
        checked.different += waiting.len() as u64;
        checked.compared += waiting.len() as u64;
        let first = first
            .or(waiting.keys().next().map(|frame| format!("frame {frame} has a reference, and the replay no picture")));
        checked.outcome = if first.is_some() { Outcome::Differs } else { Outcome::Passed };
        checked.message = first.unwrap_or(format!("pictures that match their references: {}", checked.compared));
        Ok(())
    }

    fn difference(&self, reference: &Picture, own: &Picture) -> Option<(String, Vec<(u32, f32)>)> {
        let ([width, height], [own_width, own_height]) = (reference.size, own.size);
        if reference.size != own.size {
            return Some((format!("it is {own_width}x{own_height}, not {width}x{height}"), Vec::new()));
        } else if reference.rgba8 == own.rgba8 {
            return None;
        }
        let (channels, tolerance) =
            (if reference.is_opaque || own.is_opaque { 3 } else { 4 }, self.limits.tolerance.unwrap_or(0.0));
        let steps =
            |(a, b): (&[u8], &[u8])| a.iter().zip(b).take(channels).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0);
        let distances =
            reference.rgba8.chunks(4).zip(own.rgba8.chunks(4)).map(|pixels| f64::from(steps(pixels)) / 255.0);
        let spots: Vec<_> =
            (0..).zip(distances).filter(|&(_, far)| far > tolerance).map(|(place, far)| (place, far as f32)).collect();
        let largest = spots.iter().map(|spot| spot.1).fold(0.0, f32::max);
        let how =
            format!("{} of {} pixels differ, by up to {largest:.3}", spots.len(), u64::from(width) * u64::from(height));
        (spots.len() as u64 > self.limits.pixels.unwrap_or(0)).then_some((how, spots))
    }
}
