//! The captures that hosts have sent to be replayed, and the files that they fetch.

use crate::{entries, lock, private_folder};
use framelens_host::remote::transfer::{Identity, piece};
use rustix::fs::FlockOperation::{LockExclusive, LockShared, NonBlockingLockExclusive};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const KEPT_COPIES: usize = 4;
/// After this long unused, an unfinished transfer or an agent of another build is removed.
const SHELF_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct Copies {
    home: PathBuf,
    folder: PathBuf,
    /// The copy that is being replayed, which no other agent may remove.
    held: Option<(PathBuf, File)>,
    /// The agent's own folder, likewise.
    _own: File,
}

fn last_use(path: &Path) -> SystemTime {
    path.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

fn is_stale(path: &Path) -> bool {
    last_use(path).elapsed().is_ok_and(|age| age > SHELF_LIFE)
}

fn hold(path: &Path) -> io::Result<File> {
    let file = lock(path, LockShared)?;
    file.set_modified(SystemTime::now()).map(|()| file)
}

fn if_there<T>(found: io::Result<T>) -> io::Result<Option<T>> {
    found.map(Some).or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(None) } else { Err(cause) })
}

pub fn identify(path: &Path) -> io::Result<Option<Identity>> {
    if_there(File::open(path).and_then(|file| Identity::of(&file, u64::MAX)))
}

pub fn get(path: &Path, offset: u64) -> io::Result<Vec<u8>> {
    piece(&File::open(path)?, offset, u64::MAX)
}

impl Copies {
    pub fn open(home: &Path) -> io::Result<Self> {
        let own = hold(std::env::current_exe()?.parent().unwrap_or(home))?;
        for old in entries(&home.join("agents")).into_iter().filter(|agent| is_stale(agent)) {
            let _ = lock(&old, NonBlockingLockExclusive).and_then(|_unused| fs::remove_dir_all(&old));
        }
        Ok(Copies { home: home.into(), folder: private_folder(home.join("copies"))?, held: None, _own: own })
    }

    pub fn hold(&mut self, copy: &Path) {
        if self.held.as_ref().is_none_or(|(held, _)| held != copy) {
            self.held = hold(copy).ok().map(|file| (copy.into(), file));
        }
    }

    fn make_room(&self) {
        let is_whole = |path: &PathBuf| path.extension().is_some_and(|end| end == framelens_file::EXTENSION);
        let (mut whole, unfinished): (Vec<_>, Vec<_>) = entries(&self.folder).into_iter().partition(is_whole);
        whole.sort_by_cached_key(|copy| std::cmp::Reverse(last_use(copy)));
        for old in whole.iter().skip(KEPT_COPIES - 1).chain(unfinished.iter().filter(|path| is_stale(path))) {
            let _ = lock(old, NonBlockingLockExclusive).and_then(|_unused| fs::remove_file(old));
        }
    }

    /// Gives how many bytes are here. Several links may be sending the same capture.
    pub fn put(&mut self, wanted: Identity, offset: u64, bytes: &[u8]) -> io::Result<u64> {
        let (copy, _turn) = (wanted.copy_in(&self.home), lock(&self.folder, LockExclusive)?);
        if !copy.metadata().is_ok_and(|found| found.len() == wanted.bytes) {
            let partial = copy.with_extension("partial");
            let mut file = File::options().read(true).append(true).create(true).open(&partial)?;
            if offset == 0 {
                self.make_room();
            }
            if file.metadata()?.len() == offset {
                file.write_all(bytes)?;
            }
            let length = file.metadata()?.len();
            if length < wanted.bytes {
                return Ok(length);
            } else if Identity::of(&file, u64::MAX)? != wanted {
                return file.set_len(0).map(|()| 0);
            }
            file.sync_all()?;
            fs::rename(partial, &copy)?;
        }
        self.hold(&copy);
        Ok(wanted.bytes)
    }

    /// A fetched capture is likely to be replayed here next.
    pub fn release(&self, path: &Path, copy: Option<Identity>) -> io::Result<()> {
        let Some(copy) = copy else { return if_there(fs::remove_file(path)).map(drop) };
        self.make_room();
        if_there(fs::rename(path, copy.copy_in(&self.home))).map(drop)
    }
}
