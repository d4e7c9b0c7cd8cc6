//! Compares whole captures. A replay of each shows which frames are worth looking into.

use super::{Comparison, Diff, Options, compare_frames};
use crate::{Capture, Result};
use framelens_file::checksum_after;
use framelens_query::{FrameRange, Query, Replay, Reply, Subject};
use std::collections::HashMap;

/// For each frame that has a picture or a readback, a checksum of them.
fn results(capture: &mut Capture, frames: FrameRange) -> Result<HashMap<u32, u64>> {
    let (mut results, replay) =
        (HashMap::new(), Replay { frames: Some(frames), pictures: true, checks: true, ..Replay::default() });
    capture.ask(Query::Replay(replay), |reply, texels| {
        let (frame, checksum) = match reply {
            Reply::Picture { frame, image, .. } => (frame, checksum_after(image.width.into(), texels)),
            Reply::Check(check) if check.subject == Subject::Readback => {
                (check.frame.unwrap_or(frames.last), check.replayed)
            }
            _ => return Ok(()),
        };
        let sum: &mut u64 = results.entry(frame).or_default();
        *sum = sum.wrapping_add(checksum);
        Ok(())
    })?;
    capture.replayer.restart();
    Ok(results)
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
    let known = if more > 0 { [results(a, up_to(more)[0])?, results(b, up_to(more)[1])?] } else { Default::default() };
    for offset in 0..=more {
        let frames = starts.map(|first| first + offset);
        if known[0].get(&frames[0]).is_some_and(|own| known[1].get(&frames[1]) == Some(own)) {
            continue;
        }
        let mut found = compare_frames([a, b], frames, options)?;
        if found.diff.first_difference.is_some() || more == 0 {
            found.diff.frames = up_to(offset).into();
            found.diff.notes.extend(notes);
            return Ok(found);
        }
        notes.extend(found.diff.notes.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
    }
    let (frames, alignment) = (up_to(more).into(), Vec::new());
    let diff = Diff { frames, first_difference: None, picture: None, same: 0, unlike: 0, alignment, notes };
    Ok(Comparison { diff, picture: None })
}
