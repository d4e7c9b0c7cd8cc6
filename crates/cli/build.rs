//! Builds the layer for the binary to embed, because `cargo install` installs no libraries.
//!
//! With FRAMELENS_SKIP_LAYER_BUILD set, nothing is embedded, and the binary takes the layer that
//! `cargo build --workspace` leaves beside it.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=FRAMELENS_SKIP_LAYER_BUILD");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let embedded = out.join("layer.so");
    if env::var_os("FRAMELENS_SKIP_LAYER_BUILD").is_some() {
        return Ok(std::fs::write(embedded, [])?);
    }
    for input in [
        "../../Cargo.toml",
        "../../Cargo.lock",
        "../file",
        "../gl",
        "../layer",
        "../layout",
        "../recorder",
        "../schema",
        "../spirv",
        "../texel",
        "../threads",
        "../vulkan",
    ] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Cargo never finds a file in its own checkouts changed, so two commits that shared a folder would share a layer.
    let (target, folder) = (env::var("TARGET")?, out.join(env::var("CARGO_MANIFEST_DIR")?.trim_start_matches('/')));
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--release", "--package", "framelens-layer", "--target", &target, "--target-dir"])
        .arg(&folder)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the layer did not build".into());
    }
    std::fs::copy(folder.join(target).join("release/libframelens_layer.so"), embedded)?;
    Ok(())
}
