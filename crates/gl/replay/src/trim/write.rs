//! Writes the reachable records of a range.

use super::source::{Item, Source};
use crate::{Result, bad_request};
use framelens_file::{Fact, Head, Writer};
use framelens_gl_api::{Call, Command, definitions};
use rustc_hash::FxHashSet;
use std::fs::File;
use std::io;
use std::path::Path;

struct Output {
    writer: Writer,
    first_frame: u32,
    in_keyframe: bool,
    defined: FxHashSet<u16>,
    pictures: FxHashSet<u64>,
}

pub fn capture(source: &Source, reached: &FxHashSet<u64>, path: &Path) -> Result {
    let failed = |cause: io::Error| bad_request(format!("cannot write the capture: {cause}"));
    let writer = File::create(path).and_then(Writer::create_thorough).map_err(failed)?;
    let (defined, pictures) = Default::default();
    let mut output = Output { writer, first_frame: source.frames.first, in_keyframe: false, defined, pictures };
    let outline = source.files.last();
    let kept = outline.facts.iter().filter(|fact| source.whole_tail || !matches!(fact, Fact::Stopped(_))).cloned();
    let lacks = source.keyframe.iter().flat_map(|keyframe| &keyframe.lacks).cloned().map(Fact::Unrecorded);
    let trimmed_on = source.keyframe.iter().filter_map(|keyframe| keyframe.other_device.clone()).map(Fact::TrimmedOn);
    for fact in kept.chain(lacks.chain(trimmed_on).filter(|fact| !outline.facts.contains(fact))) {
        output.writer.write(&Head::Fact, &serde_json::to_vec(&fact).unwrap_or_default()).map_err(failed)?;
    }
    source.each(|item| if reached.contains(&item.about) { output.add(item).map_err(failed) } else { Ok(()) })?;
    output.enter_keyframe(false).map_err(failed)?;
    if outline.complete || !source.whole_tail { output.writer.finish() } else { output.writer.flush() }.map_err(failed)
}

impl Output {
    fn enter_keyframe(&mut self, inside: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.in_keyframe, inside), inside) {
            (false, true) => self.writer.write(&Head::KeyframeBegin { frame: self.first_frame }, &[]),
            (true, false) => self.writer.write(&Head::KeyframeEnd, &[]),
            _ => Ok(()),
        }
    }

    fn add(&mut self, item: Item) -> io::Result<()> {
        self.enter_keyframe(item.is_before)?;
        match item.head {
            Head::Checksum { picture, .. } if !self.pictures.remove(picture) => return Ok(()),
            Head::Commands { .. } => {
                let mut new = Vec::new();
                for call in Call::all_in(item.body).flatten() {
                    new.extend(self.defined.insert(call.command as u16).then_some(call.command));
                    self.pictures.extend((call.command == Command::AddedPicture).then(|| call.get::<u64>(0)));
                }
                if !new.is_empty() {
                    self.writer.write(&Head::Definitions, &definitions(new))?;
                }
            }
            _ => {}
        }
        self.writer.write(item.head, item.body)
    }
}
