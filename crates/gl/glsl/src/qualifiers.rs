//! Gives every float of an ES shader one precision qualifier.

use crate::Numbers;
use crate::outputs::Basic;
use crate::tree::{Node, each_list_mut, mentions};
use crate::unit::{Item, Unit};

fn is_qualifier(node: &Node) -> bool {
    matches!(node.word(), "highp" | "mediump" | "lowp")
}

/// A uniform that two stages share must have one precision in both, so a program may link only if it `keeps_uniforms`.
/// Integers keep theirs, since they count and index.
pub fn with_qualifier(unit: &Unit, qualifier: &str, keeps_uniforms: bool) -> Unit {
    let default = |qualifier: &str| Item::of(&format!("precision {qualifier} float;"));
    let uniforms: Vec<Node> = unit.items.iter().filter(|it| it.has("uniform")).flat_map(|it| it.0.clone()).collect();
    let is_kept = |item: &Item| match &item.0[..] {
        [keyword, name, ..] if keyword.is("struct") => mentions(&uniforms, name.word()),
        _ => item.has("uniform") || item.has("buffer"),
    };
    // A texel has its sampler's precision, which is low unless the shader says otherwise.
    let samplers = ["sampler2D", "samplerCube"].map(|kind| Item::of(&format!("precision {qualifier} {kind};")));
    let (mut items, mut own_default) = (vec![default(qualifier)], "highp");
    items.extend(samplers.into_iter().filter(|_| !keeps_uniforms));
    let is_changed = |kind: &str| {
        Basic::named(kind).is_some_and(|basic| basic.numbers == Numbers::Float)
            || kind.starts_with("sampler") && !keeps_uniforms
    };
    for original in &unit.items {
        if let [keyword, own, kind, _] = &original.0[..]
            && keyword.is("precision")
            && kind.is("float")
        {
            own_default = own.word();
        }
        let mut item = original.clone();
        if keeps_uniforms && is_kept(&item) {
            items.extend([default(own_default), item, default(qualifier)]);
            continue;
        }
        each_list_mut(&mut item.0, &mut |list| {
            for place in 1..list.len() {
                if is_qualifier(&list[place - 1]) && is_changed(list[place].word()) {
                    list[place - 1] = Node::of(qualifier);
                }
            }
        });
        items.push(item);
    }
    Unit { items, ..unit.clone() }
}
