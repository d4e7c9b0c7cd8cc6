//! Builds the agent and its layer for other machines, into the folder where framelens looks for them.

use crate::release::{Artefacts, cargo, target_folder};
use anyhow::{Context, Result, ensure};
use framelens_host::remote::{AGENT_FILE, LAYER_FILE};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PROCESSORS: [&str; 2] = ["x86_64", "aarch64"];
const PACKAGES: [&str; 4] = ["--package", "framelens-agent", "--package", "framelens-layer"];
const UNOPTIMISED: [&str; 2] = ["--config", r#"profile.dev.package."*".opt-level=0"#];
/// Android 10, the first with GLES layers.
const ANDROID_API: u32 = 29;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// The one processor to build for [default: both]
    #[arg(long, value_parser = PROCESSORS)]
    processor: Option<String>,
    /// Build quickly, for the binary in target/debug
    #[arg(long)]
    debug: bool,
}

#[derive(clap::Args)]
pub struct AndroidArguments {
    #[command(flatten)]
    build: Arguments,
    /// The NDK's folder [default: $ANDROID_NDK_HOME]
    #[arg(long, value_name = "FOLDER")]
    ndk: Option<PathBuf>,
    /// Only check the code, for arm64, which needs no NDK
    #[arg(long, conflicts_with_all = ["ndk", "processor", "debug"])]
    check: bool,
}

/// Tells cargo, and the `cc` crate, a target's compiler and archiver. The user's own choice stands.
fn use_tools(command: &mut Command, target: &str, compiler: &Path, archiver: &Path) {
    let name = target.replace('-', "_");
    let linker = format!("CARGO_TARGET_{}_LINKER", name.to_uppercase());
    let tools = [(linker, compiler), (format!("CC_{name}"), compiler), (format!("AR_{name}"), archiver)];
    command.envs(tools.into_iter().filter(|(variable, _)| std::env::var_os(variable).is_none()));
}

fn use_gcc(command: &mut Command, target: &str, processor: &str) {
    let tool = |name| PathBuf::from(format!("{processor}-linux-gnu-{name}"));
    if processor != std::env::consts::ARCH {
        use_tools(command, target, &tool("gcc"), &tool("ar"));
    }
}

fn use_ndk(command: &mut Command, target: &str, ndk: &Path) -> Result<()> {
    let tools = std::path::absolute(ndk.join("toolchains/llvm/prebuilt/linux-x86_64/bin"))?;
    let compiler = tools.join(format!("{target}{ANDROID_API}-clang"));
    ensure!(
        compiler.is_file(),
        "{} is not an NDK of release 23 or later: it lacks {}",
        ndk.display(),
        compiler.display()
    );
    use_tools(command, target, &compiler, &tools.join("llvm-ar"));
    Ok(())
}

impl Arguments {
    /// Gives the folder that has a folder for each target.
    fn build(&self, system: &str, prepare: impl Fn(&mut Command, &str, &str) -> Result<()>) -> Result<PathBuf> {
        let agents = target_folder()?.join(if self.debug { "debug" } else { "release" }).join("agents");
        for processor in PROCESSORS.into_iter().filter(|&one| self.processor.as_ref().is_none_or(|only| one == only)) {
            let (target, mut command) = (format!("{processor}-{system}"), cargo("build"));
            command
                .args(PACKAGES)
                .args(UNOPTIMISED)
                .args(["--target", &target])
                .args((!self.debug).then_some("--release"));
            // A link may be slow.
            command.env("CARGO_PROFILE_DEV_STRIP", "true").env("CARGO_PROFILE_DEV_DEBUG", "false");
            prepare(&mut command, &target, processor)?;
            let built = Artefacts::of(command).with_context(|| {
                format!("cannot build for {target}, which needs a C compiler for it and `rustup target add {target}`")
            })?;
            std::fs::create_dir_all(agents.join(&target))?;
            for name in [AGENT_FILE, LAYER_FILE] {
                std::fs::copy(built.named(name)?, agents.join(&target).join(name))?;
            }
        }
        Ok(agents)
    }
}

pub fn build_for_linux(arguments: &Arguments) -> Result<PathBuf> {
    arguments.build("unknown-linux-gnu", |command, target, processor| {
        use_gcc(command, target, processor);
        Ok(())
    })
}

pub fn android(AndroidArguments { build, ndk, check }: AndroidArguments) -> Result<()> {
    if check {
        let (target, mut command) = ("aarch64-linux-android", cargo("check"));
        // zstd's build script wants a C compiler, though nothing is linked.
        use_tools(&mut command, target, "aarch64-linux-gnu-gcc".as_ref(), "aarch64-linux-gnu-ar".as_ref());
        command.args(PACKAGES).args(UNOPTIMISED).args(["--package", "framelens-app", "--target", target]);
        return Artefacts::of(command).map(drop);
    }
    let ndk = ndk.or(std::env::var_os("ANDROID_NDK_HOME").map(Into::into));
    let ndk = ndk.context("give the NDK's folder with --ndk, or in ANDROID_NDK_HOME")?;
    println!("{}", build.build("linux-android", |command, target, _| use_ndk(command, target, &ndk))?.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ndks_compiler_links_and_a_wrong_folder_is_named() {
        let (ndk, target, mut command) = (tempfile::tempdir().unwrap(), "x86_64-linux-android", Command::new("cargo"));
        assert!(use_ndk(&mut command, target, ndk.path()).unwrap_err().to_string().contains("is not an NDK"));
        let compiler = ndk.path().join("toolchains/llvm/prebuilt/linux-x86_64/bin/x86_64-linux-android29-clang");
        std::fs::create_dir_all(compiler.parent().unwrap()).unwrap();
        std::fs::write(&compiler, "").unwrap();
        use_ndk(&mut command, target, ndk.path()).unwrap();
        let linker = command.get_envs().find(|(name, _)| *name == "CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER");
        assert_eq!(linker.unwrap().1, Some(compiler.as_os_str()));
    }
}
