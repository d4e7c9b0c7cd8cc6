use super::MachineChoice;
use crate::output;
use anyhow::Result;
use framelens_host::control::{Mode, Target};
use framelens_host::remote::Control;

/// List your programs that are running under framelens
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: MachineChoice,
}

fn line(target: &Target) -> String {
    let mode = match target.mode {
        Mode::WholeRun => "whole run",
        Mode::FlightRecorder => "flight recorder",
        Mode::OnRequest if target.capturing => "capturing",
        Mode::OnRequest => "waiting",
    };
    format!("{:<9}{mode:<17}frame {:<9}{}", target.pid, target.frames + 1, target.command.join(" "))
}

pub fn run(Arguments { machine }: Arguments, json: bool) -> Result<()> {
    let targets = Control::of(&machine.on)?.targets()?;
    if json {
        return output::print_json(&crate::answers::TargetList { targets });
    } else if targets.is_empty() {
        output::tell("no program is running under framelens");
    }
    output::print_lines(targets.iter().map(line))
}
