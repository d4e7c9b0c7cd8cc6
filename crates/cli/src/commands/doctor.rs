use super::MachineChoice;
use crate::{CANNOT_DO, layers, output};
use anyhow::{Context, Result, bail};
use framelens_file::settings::Api;
use framelens_host::remote::Link;
use framelens_host::remote::errand::Errand;
use framelens_host::{Machine, Replayer};
use framelens_query::DeviceInfo;
use serde::Serialize;

/// Check that a machine can record and replay
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: MachineChoice,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Finding {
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
struct Survey {
    devices: Vec<DeviceInfo>,
    complaints: Vec<String>,
}

impl Survey {
    fn take(machine: &Machine) -> Self {
        let (devices, complaints) = Replayer::on(machine.clone())
            .devices()
            .unwrap_or_else(|failure| (Vec::new(), APIS.map(|(api, _)| format!("{}: {failure}", api.title())).into()));
        Survey { devices, complaints }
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

/// Gives the way that mapped memory would be tracked.
fn trial_recording(api: Api, link: Option<&mut Link>) -> Result<String> {
    let here = || framelens_agent::trial_recording(api, layers::unpack);
    Ok(link.map_or_else(here, |link| link.ask(&Errand::Trial(api)))?)
}

pub fn run(Arguments { machine: MachineChoice { on } }: Arguments, json: bool) -> Result<u8> {
    let mut link = (!on.is_local()).then(|| Link::open(&on)).transpose()?;
    let survey = Survey::take(&on);
    // One API is enough.
    let required = survey.devices.is_empty();
    let mut findings =
        Vec::from(APIS.map(|(api, packages)| Finding::new(api.name(), required, survey.describe(api, packages))));
    if let Some(device) = link.as_mut().filter(|_| on.is_android()) {
        let packages = Some(device.packages()?.join(", ")).filter(|names| !names.is_empty());
        findings.push(Finding::new("apps", false, packages.context("none is debuggable, so none can be recorded")));
    } else if !survey.devices.is_empty() {
        let present = APIS.iter().zip(&findings).filter(|(_, finding)| finding.ok);
        let trials: Result<Vec<_>> = present.map(|(&(api, _), _)| trial_recording(api, link.as_mut())).collect();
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
    let display = display.context("none is set; only `replay --window` and programs with windows need one");
    findings.extend(on.is_local().then(|| Finding::new("display", false, display)));
    let ok = findings.iter().all(|finding| finding.ok || !finding.required);
    if json {
        output::print_json(&crate::answers::Diagnosis { ok, checks: findings, devices: survey.devices })?;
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
