//! The layers that the binary carries, unpacked where a program's loader can find them.

use framelens_file::settings::Api;
use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

const LIBRARY: &str = "libframelens_layer.so";
const MANIFESTS: &str = "vulkan/implicit_layer.d";

pub struct Layers {
    folder: PathBuf,
}

impl Layers {
    /// Unpacks into the user's cache, or into `otherwise` where that cannot be written.
    pub fn unpack(library: &[u8], manifest: &[u8], otherwise: &Path) -> io::Result<Self> {
        let files = [(LIBRARY.into(), library), (Path::new(MANIFESTS).join("framelens.json"), manifest)];
        let name = format!("{:016x}", framelens_file::checksum_after(framelens_file::checksum(library), manifest));
        let set = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let cache = set("XDG_CACHE_HOME").or_else(|| Some(set("HOME")?.join(".cache")));
        // LD_PRELOAD cannot name a path with a space in it.
        let cache = cache.filter(|cache| !cache.as_os_str().as_encoded_bytes().contains(&b' '));
        let cached = cache.and_then(|cache| Self::write(cache.join("framelens").join(&name), &files).ok());
        cached.map_or_else(|| Self::write(otherwise.join(name), &files), Ok)
    }

    fn write(folder: PathBuf, files: &[(PathBuf, &[u8])]) -> io::Result<Self> {
        std::env::join_paths([&folder]).map_err(io::Error::other)?;
        DirBuilder::new().recursive(true).mode(0o700).create(folder.join(MANIFESTS))?;
        for (name, bytes) in files {
            if fs::read(folder.join(name)).ok().as_deref() != Some(bytes) {
                // Another program may have the old file mapped, so it is replaced rather than rewritten.
                let fresh = tempfile::NamedTempFile::new_in(&folder)?;
                fs::write(&fresh, bytes)?;
                fresh.persist(folder.join(name))?;
            }
        }
        Ok(Layers { folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The variables that make a program and its children load the layers.
    pub fn environment(&self, api: Option<Api>) -> Vec<(&'static str, OsString)> {
        let before = |first: &Path, rest: OsString| [first.as_os_str(), &rest].join(":".as_ref());
        let set = |variable| std::env::var_os(variable).filter(|value| !value.is_empty());
        let data_folders = set("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".into());
        let enables_vulkan = if api == Some(Api::Gl) { "0" } else { "1" };
        let mut variables =
            vec![("FRAMELENS_VULKAN", enables_vulkan.into()), ("XDG_DATA_DIRS", before(&self.folder, data_folders))];
        // This puts us before GL. Programs also look for RenderDoc's in-application API among the loaded libraries.
        let library = self.folder.join(LIBRARY);
        variables.push((
            "LD_PRELOAD",
            set("LD_PRELOAD")
                .map_or_else(|| library.clone().into(), |others| [&others, library.as_os_str()].join(":".as_ref())),
        ));
        // Where this is set, the loader looks nowhere else.
        variables.extend(
            set("VK_IMPLICIT_LAYER_PATH")
                .map(|rest| ("VK_IMPLICIT_LAYER_PATH", before(&self.folder.join(MANIFESTS), rest))),
        );
        variables
    }
}
