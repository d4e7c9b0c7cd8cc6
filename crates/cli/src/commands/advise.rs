use super::experiment::change;
use super::{DeviceChoice, OpenCapture};
use crate::describe::{self, words};
use crate::output::{self, counted};
use crate::sheet::Sheet;
use anyhow::Result;
use std::path::PathBuf;

const MAX_EVENTS: usize = 12;

/// Look for faults and waste in a frame, and measure what removing the waste gains
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// [default: the capture's first]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// How often to time each gain, up to 1000; fewer than 8 count as 8, and 0 as not at all [default: as many as fit in a few seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1000))]
    rounds: Option<u32>,
    #[command(flatten)]
    device: DeviceChoice,
}

pub fn run(Arguments { file, frame, rounds, device }: Arguments, json: bool) -> Result<()> {
    let bar = output::progress("searching", None);
    let mut capture = OpenCapture::client(file, device, &bar)?;
    let advice = capture.advice(frame.unwrap_or(capture.summary().frames.first), rounds)?;
    bar.finish_and_clear();
    if json {
        return output::print_json(&advice);
    }
    let mut sheet = Sheet::default();
    sheet.line(format!("frame {}: {}", advice.frame, counted(advice.findings.len() as u64, "finding")));
    for finding in advice.findings {
        sheet.section(format!("{}: {}", words(&finding.kind), finding.summary));
        let (listed, rest) = finding.events.split_at(finding.events.len().min(MAX_EVENTS));
        let rest = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        sheet.indented([finding.evidence, format!("events {}{rest}", describe::list(listed))]);
        sheet.indented(
            finding.gain.map(|gain| format!("without them: {}, {}", words(&gain.verdict), change(&gain).join(" "))),
        );
    }
    sheet.list("Notes", advice.notes.into_iter().map(|note| [note]));
    sheet.print()
}
