use super::ask;
use super::choices::FileChoice;
use crate::describe::{named, words};
use crate::output::{self, counted};
use crate::sheet::Sheet;
use anyhow::Result;
use framelens_query::{Message, View};

const MAX_MESSAGES: usize = 200;

/// Replay a frame under the validation layer, and show what it says about each event
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: FileChoice,
    /// [default: the capture's first]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
}

pub fn run(Arguments { file, frame }: Arguments, json: bool) -> Result<()> {
    let mut capture = file.open()?;
    let frame = capture.frame_or_first(frame);
    let (list, _) = ask!(capture, Messages, View::Messages { frame });
    if json {
        return output::print_json(&list);
    }
    let mut sheet = Sheet::default();
    sheet.line(format!("{} about frame {frame}", counted(list.messages.len() as u64, "message")));
    for Message { event, call, severity, rule, text, resources } in list.messages.iter().take(MAX_MESSAGES) {
        let event = event.map_or(String::new(), |event| format!("{event} "));
        sheet.section(format!("{event}{call}: {} {rule}", words(severity)));
        sheet.indented(text.lines().map(String::from));
        sheet.indented(resources.iter().map(|object| format!("about {}", named(object))));
    }
    sheet.more(list.messages.len().saturating_sub(MAX_MESSAGES) as u64, "message", "--json shows them");
    sheet.print()
}
