use super::ask;
use super::choices::{EventChoice, PartChoice};
use crate::describe::{self, number, numbers, words};
use crate::output;
use crate::sheet::{Sheet, aligned};
use anyhow::Result;
use framelens_query::{Aspect, Change, Fragment, Number, PixelEvent, Test, View};

/// Of each event.
const MAX_FRAGMENTS: usize = 20;

/// Show every event and fragment that touched a pixel, from the start of the frame up to an event
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    event: EventChoice,
    /// The pixel's column, from the left
    #[arg(allow_negative_numbers = true)]
    x: u32,
    /// The pixel's row, from the top
    #[arg(allow_negative_numbers = true)]
    y: u32,
    #[command(flatten)]
    part: PartChoice,
}

pub fn run(Arguments { event: EventChoice { file, at }, x, y, part }: Arguments, json: bool) -> Result<()> {
    let (pixel, _) = ask!(file.open_at(at)?, Pixel, View::Pixel { at, part: part.into(), x, y });
    if json {
        return output::print_json(&pixel);
    }
    let mut sheet = Sheet::default();
    sheet.line(format!("pixel ({x}, {y}) of {}, up to event {at}", describe::shown(&pixel.image)));
    if pixel.history.is_empty() {
        sheet.section("No event touched it");
    }
    pixel.history.iter().for_each(|event| add_event(&mut sheet, event, pixel.image.aspect));
    sheet.print()
}

fn add_event(sheet: &mut Sheet, event: &PixelEvent, aspect: Aspect) {
    let groups = if event.groups.is_empty() { String::new() } else { format!(" in [{}]", event.groups.join(" > ")) };
    let verdict = verdict(event.passed, event.rejected_by);
    sheet.section(format!("{} {}{groups} ({}): {verdict}", event.event, event.name, words(&event.role)));
    sheet.indented(aligned(changes(&event.change, aspect), |_| false));
    sheet.indented(event.note.as_ref().map(|note| format!("note: {note}")));
    let has_several = event.fragments.len() > 1;
    for fragment in event.fragments.iter().take(MAX_FRAGMENTS) {
        sheet.indented([fragment_line(fragment)]);
        if has_several && fragment.passed {
            sheet
                .indented(aligned(changes(&fragment.change, aspect), |_| false).iter().map(|line| format!("  {line}")));
        }
    }
    sheet.more(event.fragments.len().saturating_sub(MAX_FRAGMENTS) as u64, "fragment", "--json shows them");
}

fn verdict(passed: bool, rejected_by: Option<Test>) -> String {
    match rejected_by {
        _ if passed => "passed".into(),
        None => "changed nothing".into(),
        Some(Test::Discard) => "discarded by the shader".into(),
        Some(test @ (Test::Scissor | Test::DepthBounds | Test::Stencil | Test::Depth)) => {
            format!("rejected by the {} test", words(&test))
        }
        Some(test) => format!("rejected by {}", words(&test)),
    }
}

fn fragment_line(fragment: &Fragment) -> String {
    let primitive = fragment.primitive.map_or("fragment".into(), |primitive| format!("primitive {primitive}"));
    let face = if fragment.front_facing { "front" } else { "back" };
    let output = fragment.output.map_or(String::new(), |output| format!(", output {}", numbers(&output)));
    let verdict = verdict(fragment.passed, fragment.rejected_by);
    format!("{primitive} ({face}), z {}{output}: {verdict}", number(fragment.z))
}

fn changes(change: &Change, aspect: Aspect) -> impl Iterator<Item = [String; 2]> {
    let (name, channels) = match aspect {
        Aspect::Depth | Aspect::Stencil => (words(&aspect), 1),
        _ => ("colour".into(), 4),
    };
    let value = |value: [Number; 4]| if channels == 1 { number(value[0]) } else { numbers(&value) };
    let rows = [
        Some((name, [change.before.map_or("undefined".into(), value), value(change.after)])),
        change.depth.filter(|_| aspect != Aspect::Depth).map(|depth| ("depth".into(), depth.map(number))),
        change.stencil.filter(|_| aspect != Aspect::Stencil).map(|it| ("stencil".into(), it.map(|n| n.to_string()))),
    ];
    rows.into_iter().flatten().map(|(name, [before, after])| {
        [name, if before == after { format!("stays {after}") } else { format!("{before} -> {after}") }]
    })
}
