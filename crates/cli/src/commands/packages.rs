use crate::output;
use anyhow::{Result, ensure};
use framelens_host::Machine;
use framelens_host::remote::Link;

/// List the apps of an Android device that can be recorded: the debuggable ones
#[derive(clap::Args)]
pub struct Arguments {
    /// The device, as adb:SERIAL [default: the only one]
    #[arg(long, value_name = "MACHINE", default_value = "adb:", hide_default_value = true)]
    on: Machine,
}

pub fn run(Arguments { on }: Arguments, json: bool) -> Result<()> {
    ensure!(on.is_android(), "only an Android device has packages: give --on adb:SERIAL");
    let packages = Link::open(&on)?.packages()?;
    if json {
        return output::print_json(&framelens_server::api::PackageList { packages });
    } else if packages.is_empty() {
        output::tell("no debuggable app is installed: build yours with android:debuggable");
    }
    output::print_lines(packages)
}
