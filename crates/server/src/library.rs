//! The user's captures. Each is remembered by a small file that holds its path, so several servers need no lock.

use crate::api::{Capture, ReplayContext, Summary};
use crate::folders::{self, cannot_write, text};
use crate::http::Refusal;
use crate::machines::Contexts;
use crate::wrong;
use framelens_file::{EXTENSION, Outline, checksum};
use framelens_host::open_capture;
use framelens_query::{Failure, FailureKind};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

pub struct Entry {
    pub id: String,
    pub path: PathBuf,
    added: SystemTime,
}

/// What a file holds now.
pub struct Contents {
    pub summary: Summary,
    /// It changes when the records do, and not with the notes.
    pub identity: u64,
    stamp: Option<Stamp>,
}

type Stamp = (u64, u64, i64, i64);

fn stamp(file: Metadata) -> Stamp {
    (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

pub struct Library {
    entries: PathBuf,
    covers: PathBuf,
    pub captures_folder: PathBuf,
    pub contexts: Arc<Contexts>,
    read: Mutex<HashMap<PathBuf, Arc<Contents>>>,
}

fn own_folder(variable: &str, in_home: &str, name: &str) -> Result<PathBuf, Failure> {
    let base = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = base.unwrap_or_else(|| folders::home().join(in_home)).join("framelens").join(name);
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.canonicalize());
    made.map_err(|cause| wrong(format!("cannot make {}: {cause}; {variable} can name another place", folder.display())))
}

impl Entry {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

impl Library {
    pub fn open(usual: ReplayContext) -> Result<Self, Failure> {
        Ok(Library {
            entries: own_folder("XDG_DATA_HOME", ".local/share", "library")?,
            captures_folder: own_folder("XDG_DATA_HOME", ".local/share", "captures")?,
            covers: own_folder("XDG_CACHE_HOME", ".cache", "covers")?,
            contexts: Arc::new(Contexts::new(usual)),
            read: Mutex::default(),
        })
    }

    pub fn contents(&self, path: &Path) -> Result<Arc<Contents>, Failure> {
        let stamp = fs::metadata(path).ok().map(stamp);
        if let Some(known) = self.read.lock().get(path).filter(|known| stamp.is_some() && known.stamp == stamp) {
            return Ok(Arc::clone(known));
        }
        let (_, outline) = open_capture(path, Outline::read)?;
        let summary = Summary::of(&outline);
        let traits = [stamp.unwrap_or_default().0, outline.readable_bytes, outline.record_bytes, summary.pid.into()];
        let identity = checksum(traits.map(u64::to_le_bytes).as_flattened());
        let contents = Arc::new(Contents { summary, identity, stamp });
        self.read.lock().insert(path.into(), Arc::clone(&contents));
        Ok(contents)
    }

    pub fn add(&self, path: &Path) -> Result<Capture, Failure> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        self.contents(&path)?;
        let bytes = path.as_os_str().as_encoded_bytes();
        let id = format!("{:016x}", checksum(bytes));
        replace(&self.entries.join(&id), bytes).map_err(cannot_write(&self.entries))?;
        self.find(&id).map(|entry| self.describe(&entry)).map_err(|Refusal(_, failure)| failure)
    }

    pub fn upload(&self, name: &str, bytes: &mut impl Read) -> Result<Capture, Failure> {
        let folder = &self.captures_folder;
        let mut fresh = folders::fresh_file(folder).map_err(cannot_write(folder))?;
        io::copy(&mut io::BufReader::with_capacity(1 << 20, bytes), fresh.as_file_mut())
            .map_err(|cause| wrong(format!("cannot save {name} in {}: {cause}", folder.display())))?;
        open_capture(fresh.path(), Outline::read_and_check)
            .map_err(|failure| FailureKind::BadFile.because(failure.message.replace(&text(fresh.path()), name)))?;
        let has_extension = Path::new(name).extension().is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION));
        let stem = if has_extension { Path::new(name).file_stem() } else { Path::new(name).file_name() };
        let stem = stem.unwrap_or("capture".as_ref()).to_string_lossy();
        let kept = folders::keep_under_free_name(fresh, folder, &stem[..stem.floor_char_boundary(200)]);
        self.add(&kept.map_err(cannot_write(&folder.join(&*stem)))?)
    }

    pub fn find(&self, id: &str) -> Result<Entry, Refusal> {
        let read = || {
            let entry = id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| self.entries.join(id))?;
            let path = OsString::from_vec(fs::read(&entry).ok()?).into();
            Some(Entry { id: id.into(), path, added: entry.metadata().ok()?.modified().ok()? })
        };
        read().ok_or_else(|| Refusal::not_found(format!("the library has no capture {id}")))
    }

    pub fn describe(&self, entry: &Entry) -> Capture {
        let contents = self.contents(&entry.path);
        Capture {
            id: entry.id.clone(),
            name: entry.name(),
            path: text(&entry.path),
            added: entry.added.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
            summary: contents.as_ref().ok().map(|contents| contents.summary.clone()),
            problem: contents.err().map(|failure| failure.message),
            context: self.contexts.of(&entry.path),
        }
    }

    pub fn list(&self) -> Vec<Capture> {
        let files = fs::read_dir(&self.entries).into_iter().flatten().flatten();
        let mut entries: Vec<_> = files.filter_map(|file| self.find(file.file_name().to_str()?).ok()).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.added));
        entries.iter().map(|entry| self.describe(entry)).collect()
    }

    pub fn forget(&self, entry: &Entry) -> Result<(), Failure> {
        self.read.lock().remove(&entry.path);
        let _ = fs::remove_file(self.covers.join(&entry.id));
        fs::remove_file(self.entries.join(&entry.id)).map_err(cannot_write(&self.entries))
    }

    /// A cover is kept behind the identity of the records that it shows.
    pub fn cover(
        &self,
        entry: &Entry,
        draw: impl FnOnce(&Summary) -> Result<Vec<u8>, Failure>,
    ) -> Result<Vec<u8>, Failure> {
        let (contents, path) = (self.contents(&entry.path)?, self.covers.join(&entry.id));
        let identity = contents.identity.to_le_bytes();
        if let Some(png) = fs::read(&path).unwrap_or_default().strip_prefix(&identity) {
            return Ok(png.into());
        }
        let png = draw(&contents.summary)?;
        let _ = replace(&path, &[&identity, png.as_slice()].concat());
        Ok(png)
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut fresh = folders::fresh_file(path.parent().unwrap_or(path))?;
    fresh.write_all(bytes)?;
    // The file system's own clock is too coarse to order two captures that are added together.
    fresh.as_file().set_modified(SystemTime::now())?;
    Ok(fresh.persist(path).map(drop)?)
}
