use crate::{CANNOT_DO, layers, output};
use anyhow::{Context, Result, bail};
use framelens_file::Outline;
use framelens_host::{Options, Replayer};
use framelens_query::{DeviceInfo, Reply, Request};
use serde::Serialize;

/// Check that this machine can record and replay
#[derive(clap::Args)]
pub struct Arguments {
    /// Only use the graphics API, as a program that the check can record
    #[arg(long, hide = true)]
    as_subject: bool,
}

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    ok: bool,
    /// Whether framelens is of no use without it.
    required: bool,
    detail: String,
}

impl Finding {
    fn new(name: &'static str, required: bool, found: Result<String>) -> Self {
        Finding { name, required, ok: found.is_ok(), detail: found.unwrap_or_else(|error| format!("{error:#}")) }
    }
}

fn devices() -> Result<Vec<DeviceInfo>> {
    let mut devices = Vec::new();
    Replayer::default().request(&Request::Devices, &mut |reply, _: &[u8]| {
        devices.extend(if let Reply::Device(device) = reply { Some(device) } else { None });
        Ok(())
    })?;
    if devices.is_empty() {
        bail!("Vulkan finds no device: install your GPU's driver, or mesa-vulkan-drivers for a software one");
    }
    Ok(devices)
}

/// Records ourselves listing the devices, and gives the way that mapped memory would be tracked.
fn trial_recording() -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (command, file) =
        ([std::env::current_exe()?.into(), "doctor".into(), "--as-subject".into()], folder.path().join("trial.flens"));
    Options { output: file.clone(), ..Options::default() }.record(&command, layers::unpack, |_| (), &mut |_| ())?;
    if !file.exists() {
        bail!("a trial run recorded nothing: is FRAMELENS_DISABLE set, or the cache folder mounted noexec?");
    }
    Ok(super::read_outline(&file, Outline::read_and_check)?.process().cloned().unwrap_or_default().tracking)
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let devices = devices();
    if arguments.as_subject {
        return Ok(0);
    }
    let describe = |device: &DeviceInfo| {
        format!("{} (version {}{})", device.name, device.api_version, if device.software { ", software" } else { "" })
    };
    let listed = devices.as_ref().map(|devices| devices.iter().map(describe).collect::<Vec<_>>().join("; "));
    let mut findings = vec![Finding::new("vulkan", true, listed.map_err(|error| anyhow::anyhow!("{error:#}")))];
    if devices.is_ok() {
        let trial = trial_recording();
        let pages =
            trial.as_ref().is_ok_and(|tracking| tracking == "pages").then(|| "the kernel reports written pages".into());
        findings.push(Finding::new("recording", true, trial.map(|_| "the layer loads and records".into())));
        findings.push(Finding::new(
            "memory",
            false,
            pages.context("mapped memory is compared whole, which is slower; Linux 6.7 with userfaultfd avoids that"),
        ));
    }
    let display = ["WAYLAND_DISPLAY", "DISPLAY"]
        .into_iter()
        .find_map(|name| Some(format!("{name}={}", std::env::var(name).ok().filter(|value| !value.is_empty())?)));
    findings.push(Finding::new(
        "display",
        false,
        display.context("none is set; only `replay --window` and programs with windows need one"),
    ));
    let ok = findings.iter().all(|finding| finding.ok || !finding.required);
    if json {
        output::print_json(&serde_json::json!({"ok": ok, "checks": findings, "devices": devices.unwrap_or_default()}))?;
    } else {
        let mark = |finding: &Finding| {
            if finding.ok {
                "ok"
            } else if finding.required {
                "FAIL"
            } else {
                "note"
            }
        };
        output::print_lines(
            findings.iter().map(|finding| format!("{:<5}{:<11}{}", mark(finding), finding.name, finding.detail)),
        )?;
    }
    Ok(if ok { 0 } else { CANNOT_DO })
}
