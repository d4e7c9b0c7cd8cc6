//! Moves files over a link. An unfinished one is named after its checksum, so a later attempt goes on from its end.

use super::errand::Errand;
use super::{Link, unsupported};
use crate::{Cancel, open_capture};
use framelens_file::{EXTENSION, Outline, checksum_after};
use framelens_query::{Failure, FailureKind};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub const PIECE_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    pub checksum: u64,
    pub bytes: u64,
}

/// The piece at an offset, of a file that is taken to end at `end` if not before.
pub fn piece(file: &File, offset: u64, end: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; end.min(file.metadata()?.len()).saturating_sub(offset).min(PIECE_BYTES) as usize];
    file.read_exact_at(&mut bytes, offset).map(|()| bytes)
}

impl Identity {
    /// Of a file's first bytes.
    pub fn of(file: &File, at_most: u64) -> io::Result<Self> {
        let mut identity = Identity { checksum: 0, bytes: 0 };
        loop {
            let next = piece(file, identity.bytes, at_most)?;
            if next.is_empty() {
                return Ok(identity);
            }
            identity.checksum = checksum_after(identity.checksum, &next);
            identity.bytes += next.len() as u64;
        }
    }

    /// Where an agent has the capture.
    pub fn copy_in(self, home: &Path) -> PathBuf {
        home.join("copies").join(format!("{:016x}.{EXTENSION}", self.checksum))
    }
}

/// Gives a capture's path on the other machine. Its attachments stay here, so a new note costs no transfer.
pub(super) fn upload(link: &mut Link, capture: &Path, cancel: &Cancel) -> Result<PathBuf, Failure> {
    let (source, outline) = open_capture(capture, Outline::read)?;
    let unreadable = |cause| crate::summary::unreadable(capture, cause);
    let file = Identity::of(&source, outline.readable_bytes).map_err(unreadable)?;
    let (mut offset, mut bytes, mut restarts) = (0, Vec::new(), 0);
    loop {
        cancel.check()?;
        let (held, _): (u64, _) = link.carry(&Errand::Put { file, offset }, &bytes)?;
        if held >= file.bytes {
            return Ok(file.copy_in(&link.home));
        }
        restarts += u32::from(held == 0 && !bytes.is_empty());
        if restarts > 1 {
            return Err(unsupported(format!("{} arrives damaged on {}", capture.display(), link.machine)));
        }
        (offset, bytes) = (held, piece(&source, held, file.bytes).map_err(unreadable)?);
        if bytes.is_empty() {
            return Err(unreadable(io::ErrorKind::UnexpectedEof.into()));
        }
    }
}

/// Gives a checked file in `folder` for the caller to rename, or nothing if the other machine lacks it.
pub(super) fn download(
    link: &mut Link,
    path: &Path,
    folder: &Path,
    report: &mut dyn FnMut(u64, u64),
) -> Result<Option<(PathBuf, Identity)>, Failure> {
    let Some(wanted): Option<Identity> = link.ask(&Errand::Identify { path: path.into() })? else { return Ok(None) };
    let partial = folder.join(format!(".framelens-{:016x}.partial", wanted.checksum));
    let cannot = |cause| FailureKind::BadRequest.because(format!("cannot write in {}: {cause}", folder.display()));
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&partial).map_err(cannot)?;
    // What an earlier attempt left may be damaged, which only the end shows.
    for _ in 0..2 {
        let mut offset = file.metadata().map_err(cannot)?.len();
        while offset < wanted.bytes {
            report(offset, wanted.bytes);
            let ((), bytes) = link.carry(&Errand::Get { path: path.into(), offset }, &[])?;
            if bytes.is_empty() {
                break;
            }
            file.write_all_at(&bytes, offset).map_err(cannot)?;
            offset += bytes.len() as u64;
        }
        if Identity::of(&file, u64::MAX).map_err(cannot)? == wanted {
            return file.sync_all().map(|()| Some((partial, wanted))).map_err(cannot);
        }
        file.set_len(0).map_err(cannot)?;
    }
    let _ = std::fs::remove_file(partial);
    Err(unsupported(format!("{} arrives damaged from {}, where it still is", path.display(), link.machine)))
}
