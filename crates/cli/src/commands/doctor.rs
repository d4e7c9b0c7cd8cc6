use crate::{CANNOT_DO, layers, output};
use anyhow::{Context, Result, bail};
use framelens_file::Outline;
use framelens_file::settings::Api;
use framelens_host::{Options, Replayer};
use framelens_query::{DeviceInfo, Reply, Request};
use serde::Serialize;

/// Check that this machine can record and replay
#[derive(clap::Args)]
pub struct Arguments {
    /// Only use the graphics APIs, as a program that the check can record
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

const APIS: [(Api, &str); 2] = [(Api::Vulkan, "mesa-vulkan-drivers"), (Api::Gl, "libegl1 and libgl1-mesa-dri")];

/// What the replay process finds, and why it finds no more.
#[derive(Default)]
struct Survey {
    devices: Vec<DeviceInfo>,
    complaints: Vec<String>,
}

impl Survey {
    fn take() -> Self {
        let mut survey = Survey::default();
        let asked = Replayer::default().request(&Request::Devices, &mut |reply, _: &[u8]| {
            match reply {
                Reply::Device(device) => survey.devices.push(device),
                Reply::Warning(complaint) => survey.complaints.push(complaint),
                _ => {}
            }
            Ok(())
        });
        if let Err(failure) = asked {
            survey.complaints.extend(APIS.map(|(api, _)| format!("{}: {failure}", api.title())));
        }
        survey
    }

    fn describe(&self, api: Api, software_packages: &str) -> Result<String> {
        let describe = |device: &DeviceInfo| {
            let software = if device.software { ", software" } else { "" };
            format!("{} (version {}{software})", device.name, device.api_version)
        };
        let found: Vec<_> = self.devices.iter().filter(|device| device.api == api.name()).map(describe).collect();
        if found.is_empty() {
            let complaint = self.complaints.iter().find_map(|text| text.strip_prefix(api.title())?.strip_prefix(": "));
            bail!(complaint.map(String::from).unwrap_or_else(|| format!(
                "{} finds no device: install your GPU's driver, or {software_packages} for a software one",
                api.title()
            )));
        }
        Ok(found.join("; "))
    }
}

/// Records ourselves listing the devices, and gives the way that mapped memory would be tracked.
fn trial_recording(api: Api) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (command, file) =
        ([std::env::current_exe()?.into(), "doctor".into(), "--as-subject".into()], folder.path().join("trial.flens"));
    let options = Options { output: file.clone(), api: Some(api), ..Options::default() };
    options.record(&command, layers::unpack, |_| (), &mut |_| ())?;
    if !file.exists() {
        let api = api.title();
        bail!("a trial run of {api} recorded nothing: is FRAMELENS_DISABLE set, or the cache folder mounted noexec?");
    }
    Ok(super::read_outline(&file, Outline::read_and_check)?.process().cloned().unwrap_or_default().tracking)
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let survey = Survey::take();
    if arguments.as_subject {
        return Ok(0);
    }
    // One API is enough.
    let required = survey.devices.is_empty();
    let mut findings =
        Vec::from(APIS.map(|(api, packages)| Finding::new(api.name(), required, survey.describe(api, packages))));
    if !survey.devices.is_empty() {
        let present = APIS.iter().zip(&findings).filter(|(_, finding)| finding.ok);
        let trials: Result<Vec<_>> = present.map(|(&(api, _), _)| trial_recording(api)).collect();
        let has_pages = trials.as_ref().is_ok_and(|trials| trials.iter().all(|tracking| tracking == "pages"));
        findings.push(Finding::new("recording", true, trials.map(|_| "the layer loads and records".into())));
        let pages = has_pages.then(|| "the kernel reports written pages".into());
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
        output::print_json(&serde_json::json!({"ok": ok, "checks": findings, "devices": survey.devices}))?;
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
