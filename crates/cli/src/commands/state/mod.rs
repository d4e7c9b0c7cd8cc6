mod graphics;

use super::ask;
use super::choices::EventChoice;
use crate::describe::{self, named, words};
use crate::output;
use crate::sheet::Sheet;
use anyhow::Result;
use framelens_query::{BoundBuffer, BoundImage, BoundShader, Descriptor, View};

/// Of each binding that is an array.
const MAX_ELEMENTS: usize = 16;

/// Show the whole pipeline at an event: shaders, descriptors with their values, fixed functions and targets
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    event: EventChoice,
}

pub fn run(Arguments { event: EventChoice { file, at } }: Arguments, json: bool) -> Result<()> {
    let (state, _) = ask!(file.open_at(at)?, State, View::State { at });
    if json {
        return output::print_json(&state);
    }
    let mut sheet = Sheet::default();
    sheet.line(format!("{} {}", state.event.id, describe::event(&state.event)));
    sheet.extend(state.pipeline.as_ref().map(named));
    state.graphics.iter().for_each(|graphics| graphics::before_shaders(&mut sheet, graphics));
    state.shaders.iter().for_each(|bound| shader(&mut sheet, bound));
    state.graphics.iter().for_each(|graphics| graphics::after_shaders(&mut sheet, graphics));
    sheet.list("Targets", state.targets.iter().map(|target| [target.slot.clone(), image(target)]));
    // A shader's inputs have been shown with its descriptors.
    if state.shaders.is_empty() || state.graphics.is_some_and(|graphics| !graphics.fixed_stages.is_empty()) {
        sheet.list("Inputs", state.inputs.iter().map(|input| [input.slot.clone(), image(input)]));
    }
    sheet.print()
}

fn shader(sheet: &mut Sheet, shader: &BoundShader) {
    let mut stage = words(&shader.stage);
    stage[..1].make_ascii_uppercase();
    let name = describe::with_name(format!("shader {}", shader.id), &shader.name);
    sheet.section(format!("{stage} {name}, entry point {}", shader.entry_point));
    let inner = |line| format!("  {line}");
    for elements in shader.descriptors.chunk_by(|a, b| (a.set, a.binding, &a.name) == (b.set, b.binding, &b.name)) {
        for element in elements.iter().take(MAX_ELEMENTS) {
            sheet.indented([heading(element)]);
            sheet.indented(contents(element).into_iter().map(inner));
        }
        sheet.more(elements.len().saturating_sub(MAX_ELEMENTS) as u64, "element", "--json shows them");
    }
    let BoundShader { uniforms, push_constants, specialization, .. } = shader;
    for (title, values) in
        [("uniforms", uniforms), ("push constants", push_constants), ("specialisation", specialization)]
    {
        sheet.indented((!values.is_empty()).then(|| title.into()));
        sheet.indented(describe::variables(values).into_iter().map(inner));
    }
}

fn heading(descriptor: &Descriptor) -> String {
    let Descriptor { set, binding, name, .. } = descriptor;
    let element = descriptor.element.map_or(String::new(), |element| format!("[{element}]"));
    let writable = if descriptor.writable { ", writable" } else { "" };
    let unused = if descriptor.used { "" } else { ", unused" };
    let set = set.map_or(String::new(), |set| format!("set {set}, "));
    format!("{set}binding {binding}: {name}{element} ({}{writable}{unused})", descriptor.kind.replace('_', " "))
}

fn contents(descriptor: &Descriptor) -> Vec<String> {
    let mut lines = Vec::from_iter(descriptor.image.as_ref().map(image));
    if let Some(sampler) = &descriptor.sampler {
        lines.push(format!("{}: {}", named(&sampler.resource), describe::members(&sampler.settings)));
    }
    lines.extend(descriptor.buffer.as_ref().map(buffer));
    lines.extend(describe::variables(&descriptor.values));
    if lines.is_empty() { vec!["nothing is bound".into()] } else { lines }
}

fn image(bound: &BoundImage) -> String {
    let mut parts = vec![named(&bound.resource), describe::shape(&bound.shape), bound.format.clone()];
    parts.extend(bound.view.as_ref().map(|view| format!("through {}", named(view))));
    for (noun, first, count, all) in
        [("mip", bound.mip, bound.mips, bound.shape.mips), ("layer", bound.layer, bound.layers, bound.shape.layers)]
    {
        parts.extend((first > 0 || count < all).then(|| match count {
            0 | 1 => format!("{noun} {first}"),
            _ => format!("{noun}s {first}-{}", first.saturating_add(count - 1)),
        }));
    }
    parts.join(", ")
}

fn buffer(bound: &BoundBuffer) -> String {
    let format = bound.format.as_ref().map_or(String::new(), |format| format!(", {format}"));
    format!("{}, {} from {}{format}", named(&bound.resource), output::counted(bound.bytes, "byte"), bound.offset)
}
