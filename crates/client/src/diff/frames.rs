//! Compares whole captures. A replay of each shows which frames are worth looking into.

use super::{Comparison, Diff, Options, Pairing, Relation, compare_frames};
use crate::{Capture, Result};
use framelens_file::checksum_after;
use framelens_query::{FrameRange, Query, Replay, Reply, Subject};
use std::collections::HashMap;

/// Checksums of what a frame showed and what it read back.
#[derive(Default, Clone, Copy, PartialEq)]
struct Results {
    pictures: Option<u64>,
    readbacks: u64,
}

fn results(capture: &mut Capture, frames: FrameRange) -> Result<HashMap<u32, Results>> {
    let (mut results, replay) = (
        HashMap::<u32, Results>::new(),
        Replay { frames: Some(frames), pictures: true, checks: true, ..Replay::default() },
    );
    capture.ask(Query::Replay(replay), |reply, texels| {
        match reply {
            Reply::Picture { frame, image, .. } => {
                let sum = results.entry(frame).or_default().pictures.get_or_insert(0);
                *sum = sum.wrapping_add(checksum_after(image.width.into(), texels));
            }
            Reply::Check(check) if check.subject == Subject::Readback => {
                let own = results.entry(check.frame.unwrap_or(frames.last)).or_default();
                own.readbacks = own.readbacks.wrapping_add(check.replayed);
            }
            _ => {}
        }
        Ok(())
    })?;
    capture.replayer.restart();
    Ok(results)
}

/// For frames in which no event's output differs. What a readback covers depends on timing, so that alone proves nothing.
fn account_for([a, b]: [Results; 2], diff: &mut Diff, options: Options) {
    let is_one_sided = |one: &Pairing| matches!(one.relation, Relation::OnlyInA | Relation::OnlyInB);
    if a.pictures.is_some() != b.pictures.is_some() {
        diff.unexplained = Some("only one side has a picture".into());
    } else if a.readbacks != b.readbacks && options.tolerance == 0.0 {
        if diff.alignment.iter().any(is_one_sided) {
            diff.unexplained = Some("what the program read back differs".into());
        } else {
            diff.notes.push("The program read back other bytes, or other ranges, on the two sides.".into());
        }
    }
}

pub fn compare_one([a, b]: [&mut Capture; 2], frames: [u32; 2], options: Options) -> Result<Comparison> {
    let mut found = compare_frames([a, b], frames, options)?;
    if found.diff.first_difference.is_none() {
        let of = |capture: &mut Capture, frame| -> Result<Results> {
            Ok(results(capture, FrameRange { first: frame, last: frame })?.remove(&frame).unwrap_or_default())
        };
        account_for([of(a, frames[0])?, of(b, frames[1])?], &mut found.diff, options);
    }
    Ok(found)
}

pub fn compare_all([a, b]: [&mut Capture; 2], options: Options) -> Result<Comparison> {
    let (held, mut notes) = ([a.summary().frames, b.summary().frames], Vec::new());
    let (first, last) = (held[0].first.max(held[1].first), held[0].last.min(held[1].last));
    // Captures with no frame in common are compared from their starts.
    let (starts, more) = match last.checked_sub(first) {
        Some(more) => ([first; 2], more),
        None => {
            (held.map(|own| own.first), held.iter().map(|own| own.last.saturating_sub(own.first)).min().unwrap_or(0))
        }
    };
    let up_to = |offset: u32| starts.map(|first| FrameRange { first, last: first + offset });
    if up_to(more) != held {
        notes.push(format!("The first capture has {}, and the second {}.", held[0], held[1]));
    }
    if more == 0 {
        let mut found = compare_one([a, b], starts, options)?;
        found.diff.notes.extend(notes);
        return Ok(found);
    }
    let known = [results(a, up_to(more)[0])?, results(b, up_to(more)[1])?];
    for offset in 0..=more {
        let frames = starts.map(|first| first + offset);
        let own = [0, 1].map(|side| known[side].get(&frames[side]).copied());
        if own[0].is_some() && own[0] == own[1] {
            continue;
        }
        let mut found = compare_frames([a, b], frames, options)?;
        if found.diff.first_difference.is_none() {
            account_for(own.map(Option::unwrap_or_default), &mut found.diff, options);
        }
        if found.diff.differs() {
            found.diff.frames = up_to(offset).into();
            found.diff.notes.extend(notes);
            return Ok(found);
        }
        notes.extend(found.diff.notes.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
    }
    let (frames, alignment) = (up_to(more).into(), Vec::new());
    let diff =
        Diff { frames, first_difference: None, unexplained: None, picture: None, same: 0, unlike: 0, alignment, notes };
    Ok(Comparison { diff, picture: None })
}
