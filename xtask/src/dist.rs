//! Packs a release: the one binary, the agents for other machines, the documentation and the licences.

use crate::{agents, release, workspace_root};
use anyhow::{Context, Result, ensure};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

const REQUIRED: [&str; 3] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"];

pub fn run() -> Result<()> {
    let root = workspace_root().canonicalize()?;
    let mut contents = documents(&root)?;
    contents.push(agents::build_for_linux(&agents::Arguments::default())?);
    let archive = pack(&release::build()?, &contents, &root.join("target/dist"))?;
    println!("{}", archive.display());
    Ok(())
}

fn documents(root: &Path) -> Result<Vec<PathBuf>> {
    for name in REQUIRED {
        ensure!(root.join(name).is_file(), "{name} is missing");
    }
    Ok(REQUIRED.iter().chain(&["docs"]).map(|name| root.join(name)).filter(|path| path.exists()).collect())
}

fn pack(binary: &Path, contents: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    let name = format!("framelens-{}-{}-linux", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    std::fs::create_dir_all(folder)?;
    let staging = tempfile::tempdir_in(folder)?;
    let (top, unfinished) = (staging.path().join(&name), staging.path().join("archive"));
    std::fs::create_dir(&top)?;
    for path in contents.iter().map(PathBuf::as_path).chain([binary]) {
        symlink(path, top.join(path.file_name().unwrap_or_default()))?;
    }
    // The archive says nothing of who built it.
    let status = Command::new("tar")
        .current_dir(staging.path())
        .args(["--create", "--gzip", "--dereference", "--sort=name", "--owner=0", "--group=0", "--numeric-owner"])
        .args(["--mode=u=rwX,go=rX", "--file=archive", &name])
        .status()
        .context("cannot run tar")?;
    ensure!(status.success(), "tar failed");
    let archive = folder.join(format!("{name}.tar.gz"));
    std::fs::rename(unfinished, &archive)?;
    Ok(archive)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_archive_unpacks_to_one_folder_of_plain_files() {
        let (source, unpacked) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = source.path();
        assert_eq!(documents(root).unwrap_err().to_string(), "README.md is missing");
        std::fs::create_dir(root.join("docs")).unwrap();
        let files = [REQUIRED.as_slice(), &["framelens", "docs/format.md"]].concat();
        files.iter().for_each(|name| std::fs::write(root.join(name), name).unwrap());
        let archive = pack(&root.join("framelens"), &documents(root).unwrap(), &root.join("dist")).unwrap();
        assert!(Command::new("tar").current_dir(&unpacked).arg("-xf").arg(&archive).status().unwrap().success());
        drop(source);
        let top = unpacked.path().join(archive.with_extension("").file_stem().unwrap());
        for name in files {
            assert_eq!(std::fs::read_to_string(top.join(name)).unwrap(), name);
        }
    }
}
