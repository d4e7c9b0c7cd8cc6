use super::OpenCapture;
use crate::output::{self, JsonList};
use anyhow::Result;
use framelens_query::{Event, EventKind, Query, Reply};
use indicatif::ProgressBar;
use std::path::PathBuf;

/// List a frame's events in the order that they run
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    #[arg(long, value_name = "N")]
    frame: u32,
    /// Every event, not only actions, passes and debug groups
    #[arg(long)]
    all: bool,
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let (mut capture, mut list, mut depth) = (OpenCapture::new(arguments.file, None)?, JsonList::new("events"), 0usize);
    capture.ask(Query::Events { frame: arguments.frame }, &ProgressBar::hidden(), |reply, _| {
        let Reply::Events(events) = reply else { return Ok(()) };
        let (mut shown, mut lines) = (Vec::new(), Vec::new());
        for event in events {
            let opens = matches!(event.kind, EventKind::BeginPass | EventKind::BeginGroup);
            depth = depth.saturating_sub(matches!(event.kind, EventKind::EndPass | EventKind::EndGroup).into());
            if arguments.all || opens || event.kind.is_action() || event.kind == EventKind::Marker {
                if json { shown.push(event) } else { lines.push(line(&event, depth)) }
            }
            depth += usize::from(opens);
        }
        list.extend(&shown).and_then(|()| output::print_lines(lines))
    })?;
    if json { list.finish() } else { Ok(()) }
}

fn line(event: &Event, depth: usize) -> String {
    const DEEPEST_INDENT: usize = 16;
    let target = event.target.map_or(String::new(), |target| format!(" -> image {target}"));
    let text = event.label.as_ref().map_or(event.name.clone(), |label| format!("[{label}]"));
    format!("{:<10} {}{text}{target}", event.id, "  ".repeat(depth.min(DEEPEST_INDENT)))
}
