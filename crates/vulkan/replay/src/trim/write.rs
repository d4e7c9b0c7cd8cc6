//! Writes the reachable records of a range.

use super::reach::{Reach, is_passive};
use super::source::{self, Item, Part};
use crate::Result;
use framelens_engine::{Excerpt, TrimmedFile};
use framelens_file::runs::{self, RunWriter};
use framelens_file::{Head, filter};
use framelens_query::Failure;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{schema, vk};
use framelens_vulkan_state::State;
use rustc_hash::FxHashSet;
use std::path::Path;

struct Output<'a> {
    file: TrimmedFile,
    reach: &'a Reach,
    about: (u64, bool),
    described: FxHashSet<usize>,
    pictures: FxHashSet<u64>,
}

pub fn capture(excerpt: &Excerpt, reach: &Reach, path: &Path) -> Result {
    let file = TrimmedFile::create(path, excerpt)?;
    let (about, described, pictures) = Default::default();
    let mut output = Output { file, reach, about, described, pictures };
    source::each(excerpt, |item, state| Ok(output.add(item, state)?))?;
    Ok(output.file.finish()?)
}

impl Output<'_> {
    fn add(&mut self, item: Item, state: &State) -> Result<(), Failure> {
        self.file.enter_keyframe(item.part != Part::Frames)?;
        let is_kept = match (item.part, item.head) {
            (Part::Keyframe, Head::KeyframeEnd) => {
                // What follows in this keyframe was found reachable as frames are, and must stay so.
                self.about = (0, false);
                return self.file.write(&Head::About { object: 0, contents: false }, &[]);
            }
            (_, Head::Definitions | Head::KeyframeBegin { .. }) => false,
            (_, &Head::About { object, contents }) => {
                self.about = (object, contents);
                self.reach.has(self.about)
            }
            (Part::Keyframe, _) => self.reach.has(self.about),
            (Part::Before, Head::FrameEnd { .. } | Head::Picture(_) | Head::Readback { .. }) => false,
            (_, Head::Picture(picture)) => self.pictures.insert(picture.serial),
            (_, Head::Checksum { picture, .. }) => self.pictures.remove(picture),
            _ => !is_passive(&item) || item.mentions.inputs.iter().all(|&id| self.reach.has((id, false))),
        };
        if !is_kept {
            return Ok(());
        }
        let mut definitions = Vec::new();
        item.mentions
            .layouts
            .iter()
            .for_each(|&index| schema().collect(index, &mut |index| self.described.insert(index), &mut definitions));
        if !definitions.is_empty() {
            self.file.write(&Head::Definitions, &serde_json::to_vec(&definitions).unwrap_or_default())?;
        }
        match *item.head {
            Head::MemoryWrite { memory } if item.part == Part::Keyframe => {
                let mut kept = RunWriter::default();
                for (offset, bytes) in runs::read(item.body).flatten() {
                    for part in self.reach.parts(memory, offset..offset + bytes.len() as u64) {
                        kept.push(part.start, &bytes[(part.start - offset) as usize..(part.end - offset) as usize]);
                    }
                }
                self.file.write(item.head, kept.bytes())
            }
            Head::ImageContents { image, queue, aspect, level, planes: 0 } => {
                let format = state
                    .images
                    .get(&image)
                    .and_then(|image| Format::of(image.format))
                    .filter(|format| format.block_extent == [1; 3]);
                let planes = format
                    .map_or(0, |format| format.block_bytes(vk::ImageAspectFlags::from_bits_truncate(aspect)) as u8);
                let filtered = (planes > 0 && item.body.len().is_multiple_of(planes.into()))
                    .then(|| filter::apply(item.body, planes.into()));
                match filtered.filter(|filtered| filter::helps(item.body, filtered)) {
                    Some(filtered) => {
                        self.file.write(&Head::ImageContents { image, queue, aspect, level, planes }, &filtered)
                    }
                    None => self.file.write(item.head, item.body),
                }
            }
            _ => self.file.write(item.head, item.body),
        }
    }
}
