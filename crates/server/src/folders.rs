//! The files that the server writes for the user.

pub use framelens_host::folders::{home, text, typed};

use crate::wrong;
use framelens_file::EXTENSION;
use framelens_query::Failure;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |cause| wrong(format!("cannot write {}: {cause}", path.display()))
}

/// A file that is removed unless it is given a name.
pub fn fresh_file(folder: &Path) -> io::Result<NamedTempFile> {
    let fresh = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder);
    // The temporary name would only confuse.
    fresh.map_err(|cause| cause.kind().into())
}

/// Names a file `STEM.flens`, or else `STEM (2).flens` and so on.
pub fn keep_under_free_name(mut fresh: NamedTempFile, folder: &Path, stem: &str) -> io::Result<PathBuf> {
    let (mut path, mut count) = (folder.join(format!("{stem}.{EXTENSION}")), 1);
    while let Err(taken) = fresh.persist_noclobber(&path) {
        if taken.error.kind() != io::ErrorKind::AlreadyExists {
            return Err(taken.error);
        }
        (fresh, count) = (taken.file, count + 1);
        path = folder.join(format!("{stem} ({count}).{EXTENSION}"));
    }
    Ok(path)
}
