use super::ask;
use super::choices::FileChoice;
use crate::describe::{self, named, words};
use crate::output::{self, counted};
use crate::sheet::{Sheet, aligned};
use crate::words::are_same;
use anyhow::Result;
use framelens_query::{EventId, Resource, ResourceDetails, ResourceId, Use, View};
use std::collections::BTreeSet;

const MAX_ROWS: usize = 500;

/// List the objects of a frame, or show one with the events that read and write it
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: FileChoice,
    /// [default: the capture's first]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// The frame of this event
    #[arg(long, value_name = "EVENT", conflicts_with = "frame")]
    at: Option<EventId>,
    /// One object: how it was made, and its uses
    #[arg(long, value_name = "ID", visible_alias = "resource")]
    id: Option<ResourceId>,
    /// Only objects of this kind, such as image, buffer, shader or pipeline
    #[arg(long, conflicts_with = "id")]
    kind: Option<String>,
}

pub fn run(Arguments { file, frame, at, id, kind }: Arguments, json: bool) -> Result<()> {
    let mut capture = file.open()?;
    let frame = capture.frame_or_first(frame.or(at.map(|at| at.frame)));
    if let Some(id) = id {
        let (details, _) = ask!(capture, Resource, View::Resource { frame, id });
        return if json { output::print_json(&details) } else { print_one(&details, frame) };
    }
    let (mut list, _) = ask!(capture, Resources, View::Resources { frame });
    if let Some(wanted) = kind {
        let kinds: BTreeSet<_> = list.resources.iter().map(|resource| resource.named.kind.clone()).collect();
        let is_named = |word: &str| are_same(&wanted, word) || are_same(&wanted, &format!("{word}s"));
        list.resources.retain(|it| is_named(&it.named.kind) || it.named.kind == "image" && is_named("texture"));
        if list.resources.is_empty() {
            let kinds = Vec::from_iter(kinds).join(", ");
            output::tell(&format!("frame {frame} has no object of the kind '{wanted}'; its kinds are {kinds}"));
        }
    }
    if json { output::print_json(&list) } else { print_list(&list.resources) }
}

fn shape(resource: &Resource) -> Option<String> {
    resource.image.as_ref().map(|image| format!("{}, {}", describe::shape(image), image.format))
}

fn print_list(resources: &[Resource]) -> Result<()> {
    let heading = ["id", "kind", "name", "bytes", "reads", "writes", "image"].map(String::from);
    let rows = resources.iter().take(MAX_ROWS).map(|resource| {
        let Resource { named, bytes, reads, writes, .. } = resource;
        let [bytes, reads, writes] = [bytes.unwrap_or(0), *reads, *writes]
            .map(|count| if count == 0 { String::new() } else { count.to_string() });
        let shape = shape(resource).unwrap_or_default();
        [named.id.to_string(), named.kind.clone(), named.name.clone(), bytes, reads, writes, shape]
    });
    let mut sheet = Sheet::default();
    sheet.extend(aligned([heading].into_iter().chain(rows), |column| matches!(column, 0 | 3..=5)));
    sheet.more(
        resources.len().saturating_sub(MAX_ROWS) as u64,
        "object",
        "--kind narrows the list, and --json has all",
    );
    sheet.print()
}

fn print_one(ResourceDetails { resource, arguments, related, uses }: &ResourceDetails, frame: u32) -> Result<()> {
    let mut sheet = Sheet::default();
    let facts = [Some(named(&resource.named)), shape(resource), resource.bytes.map(|bytes| counted(bytes, "byte"))];
    sheet.line(facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    sheet.section(format!("Made by {}", resource.made_by));
    sheet.indented(describe::outline(arguments));
    sheet.list("Related objects", related.iter().take(MAX_ROWS).map(|object| [named(object)]));
    sheet.more(related.len().saturating_sub(MAX_ROWS) as u64, "object", "--json shows them");
    let runs: Vec<_> = uses.chunk_by(|a, b| (a.role, a.writes) == (b.role, b.writes)).collect();
    if runs.is_empty() {
        sheet.section(format!("No event of frame {frame} uses it"));
    }
    sheet.list(&format!("Uses in frame {frame}"), runs.iter().take(MAX_ROWS).map(|run| uses_row(run)));
    sheet.more(runs.iter().skip(MAX_ROWS).map(|run| run.len() as u64).sum(), "use", "--json shows them");
    sheet.print()
}

/// One row for uses of the same kind that follow each other.
fn uses_row(run: &[Use]) -> [String; 3] {
    let events = match run {
        [first, _, _, _, _, .., last] => format!("{} events from {} to {}", run.len(), first.event, last.event),
        _ => run.iter().map(|one| one.event.to_string()).collect::<Vec<_>>().join(", "),
    };
    [if run[0].writes { "write" } else { "read" }.into(), words(&run[0].role), events]
}
