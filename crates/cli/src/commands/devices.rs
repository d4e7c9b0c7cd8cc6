use super::MachineChoice;
use crate::output;
use anyhow::Result;
use framelens_host::Replayer;
use framelens_host::remote::adb::{self, AndroidDevice};
use framelens_query::DeviceInfo;

/// List a machine's GPUs, and the Android devices that adb sees from this one
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: MachineChoice,
}

fn gpu_line(gpu: &DeviceInfo) -> String {
    format!("{:<8}{} (version {}{})", gpu.api, gpu.name, gpu.api_version, if gpu.software { ", software" } else { "" })
}

fn android_line(device: &AndroidDevice) -> String {
    let model = device.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
    format!("{:<8}{}{model}: {}", "android", device.on, device.problem.as_deref().unwrap_or("ready"))
}

pub fn run(Arguments { machine }: Arguments, json: bool) -> Result<()> {
    let (gpus, mut problems, android) = if machine.on.is_local() {
        // A machine with no driver can still drive a phone.
        let (gpus, problems) =
            Replayer::default().devices().unwrap_or_else(|failure| (Vec::new(), vec![failure.message]));
        (gpus, problems, adb::devices())
    } else {
        Replayer::on(machine.on).devices().map(|(gpus, problems)| (gpus, problems, Ok(Vec::new())))?
    };
    let android = android.inspect_err(|failure| problems.push(format!("Android: {failure}"))).unwrap_or_default();
    if json {
        return output::print_json(&crate::answers::DeviceList { devices: gpus, android, problems });
    }
    output::print_lines(gpus.iter().map(gpu_line).chain(android.iter().map(android_line)))?;
    problems.iter().for_each(|problem| output::tell(&format!("note: {problem}")));
    Ok(())
}
