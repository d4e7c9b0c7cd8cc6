//! The layer that this binary carries.

use framelens_host::Layers;
use std::io;
use std::path::Path;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.so"));

pub fn unpack(scratch: &Path) -> io::Result<Layers> {
    framelens_agent::unpack_layer(LIBRARY, scratch)
}
