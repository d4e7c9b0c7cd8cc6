//! Writes the reachable records of a range.

use super::source::{self, Item};
use crate::Result;
use framelens_engine::{Excerpt, TrimmedFile};
use framelens_file::Head;
use framelens_gl_api::{Call, Command, definitions};
use rustc_hash::FxHashSet;
use std::path::Path;

struct Output {
    file: TrimmedFile,
    defined: FxHashSet<u16>,
    pictures: FxHashSet<u64>,
}

pub fn capture(excerpt: &Excerpt, reached: &FxHashSet<u64>, path: &Path) -> Result {
    let file = TrimmedFile::create(path, excerpt)?;
    let mut output = Output { file, defined: Default::default(), pictures: Default::default() };
    source::each(excerpt, |item| if reached.contains(&item.about) { output.add(item) } else { Ok(()) })?;
    output.file.finish()
}

impl Output {
    fn add(&mut self, item: Item) -> Result {
        self.file.enter_keyframe(item.is_before)?;
        match item.head {
            Head::Checksum { picture, .. } if !self.pictures.remove(picture) => return Ok(()),
            Head::Commands { .. } => {
                let mut new = Vec::new();
                for call in Call::all_in(item.body).flatten() {
                    new.extend(self.defined.insert(call.command as u16).then_some(call.command));
                    self.pictures.extend((call.command == Command::AddedPicture).then(|| call.get::<u64>(0)));
                }
                if !new.is_empty() {
                    self.file.write(&Head::Definitions, &definitions(new))?;
                }
            }
            _ => {}
        }
        self.file.write(item.head, item.body)
    }
}
