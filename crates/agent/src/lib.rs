//! Does a host's errands on another machine: it records, keeps captures until they are fetched, and replays.
//!
//! It speaks only on its standard streams. Its home holds `agents/`, `copies/` of captures to replay, and `runs/`.

mod android;
mod copies;
mod recording;
mod runs;
mod serve;
mod shaders;
mod trial;

pub use shaders::{HOSTS_TOOLS, serve_shaders};
pub use trial::trial_recording;

use framelens_host::Layers;
use framelens_host::remote::LAYER_FILE;
use framelens_query::{Failure, FailureKind};
use std::ffi::OsString;
use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

const MANIFEST: &[u8] = include_bytes!("../../vulkan/layer/manifest.json");

pub type Unpack = fn(&Path) -> io::Result<Layers>;

/// A binary that has no layer embedded takes the one beside it.
pub fn unpack_layer(embedded: &[u8], scratch: &Path) -> io::Result<Layers> {
    if !embedded.is_empty() {
        return Layers::unpack(embedded, MANIFEST, scratch);
    }
    let beside = std::env::current_exe()?.with_file_name(LAYER_FILE);
    let library = std::fs::read(&beside).map_err(|cause| io::Error::other(format!("{}: {cause}", beside.display())))?;
    Layers::unpack(&library, MANIFEST, scratch)
}

/// Runs one of the agent's own command lines. The process must have only one thread.
pub fn run(words: &[OsString], unpack: Unpack) -> io::Result<()> {
    match (words.first().and_then(|word| word.to_str()), words.get(1)) {
        (Some("serve"), None) => serve::run(false, unpack),
        (Some("serve"), Some(package)) => Err(android::become_app(package)),
        (Some(android::IN_APP), None) => serve::run(true, unpack),
        (Some(recording::RECORD), Some(run)) => recording::record(run.as_ref(), unpack),
        (Some(recording::AWAIT_APP), Some(run)) => recording::await_app(run.as_ref()),
        (Some(trial::USE_GPU), None) => trial::use_gpu(),
        _ => Err(io::Error::other("the agent has no such command")),
    }
}

fn cannot<E: std::fmt::Display>(what: &str) -> impl Fn(E) -> Failure {
    move |cause| FailureKind::Unsupported.because(format!("the agent cannot {what}: {cause}"))
}

/// The agent is `HOME/agents/BUILD/framelens-agent`.
fn home() -> io::Result<PathBuf> {
    std::env::current_exe()?.ancestors().nth(3).map(Into::into).ok_or_else(|| io::Error::other("it has no home"))
}

fn private_folder(folder: PathBuf) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).map(|()| folder)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Holds a file or a folder until the result is dropped. The standard library has no locks on Android.
fn lock(path: &Path, how: rustix::fs::FlockOperation) -> io::Result<File> {
    let file = File::open(path)?;
    rustix::fs::flock(&file, how)?;
    Ok(file)
}

/// Readers see all of it or none.
fn replace_json(path: &Path, value: &impl serde::Serialize) -> io::Result<()> {
    let fresh = path.with_extension("new");
    std::fs::write(&fresh, serde_json::to_vec(value)?)?;
    std::fs::rename(fresh, path)
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}
