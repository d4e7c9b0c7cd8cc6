//! The layer that this binary carries.

use framelens_host::Layers;
use std::io;
use std::path::Path;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.so"));
const MANIFEST: &[u8] = include_bytes!("../../vulkan/layer/manifest.json");

pub fn unpack(scratch: &Path) -> io::Result<Layers> {
    if LIBRARY.is_empty() {
        let beside = std::env::current_exe()?.with_file_name("libframelens_layer.so");
        let library =
            std::fs::read(&beside).map_err(|cause| io::Error::other(format!("{}: {cause}", beside.display())))?;
        return Layers::unpack(&library, MANIFEST, scratch);
    }
    Layers::unpack(LIBRARY, MANIFEST, scratch)
}
