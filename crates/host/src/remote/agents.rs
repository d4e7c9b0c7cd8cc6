//! The agents that this installation can put on other machines.

use super::unsupported;
use framelens_query::Failure;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub const AGENT_FILE: &str = "framelens-agent";
pub const LAYER_FILE: &str = "libframelens_layer.so";
/// It names the folder that has a folder for each target, in the place of `agents` beside the binary.
pub const AGENTS_VARIABLE: &str = "FRAMELENS_AGENTS";

pub struct Agent {
    pub program: PathBuf,
    /// The whole of framelens carries its own.
    pub layer: Option<PathBuf>,
    /// Its folder's name on the other machine, which differs for each build.
    pub name: String,
}

fn locate(target: &str) -> Result<(PathBuf, PathBuf), Failure> {
    let own = std::env::current_exe().map_err(|cause| unsupported(format!("cannot find this binary: {cause}")))?;
    let agents = std::env::var_os(AGENTS_VARIABLE).map_or_else(|| own.with_file_name("agents"), PathBuf::from);
    let mut programs = vec![agents.join(target).join(AGENT_FILE)];
    // `cargo install` installs nothing but the one binary, which can do an agent's work too.
    if target == format!("{}-unknown-linux-gnu", std::env::consts::ARCH) {
        programs.extend([own.with_file_name(AGENT_FILE), own]);
    }
    let program = programs.into_iter().find(|program| program.is_file()).ok_or_else(|| {
        let task = if target.ends_with("android") { "android" } else { "dist" };
        unsupported(format!(
            "there is no agent for {target} in {}: `cargo xtask {task}` builds those for x86-64 and arm64, and \
             {AGENTS_VARIABLE} names their folder",
            agents.display()
        ))
    })?;
    Ok((program.with_file_name(LAYER_FILE), program))
}

pub fn find(target: &str) -> Result<Agent, Failure> {
    let (layer, program) = locate(target)?;
    let stamp = |path: &Path| {
        path.metadata().map_or([0; 3], |file| [file.len().cast_signed(), file.mtime(), file.mtime_nsec()])
    };
    let stamps: Vec<u8> =
        [stamp(&program), stamp(&layer)].as_flattened().iter().flat_map(|part| part.to_le_bytes()).collect();
    let name = format!("{:016x}", framelens_file::checksum(&stamps));
    Ok(Agent { program, layer: Some(layer).filter(|layer| layer.is_file()), name })
}
