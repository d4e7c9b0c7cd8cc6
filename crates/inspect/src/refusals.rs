//! Why a view cannot be given, in the same words whatever the API.

use crate::Result;
use framelens_query::{Aspect, EventId, Failure, FailureKind, ImageShape, Named, ResourceId, ShaderId, word};
use std::fmt::Display;

fn bad_request(message: String) -> Failure {
    FailureKind::BadRequest.because(message)
}

/// As in "57 is an image, not a buffer".
pub fn wrong_kind(Named { id, kind, .. }: &Named, wanted: &str) -> Failure {
    let article = if kind.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
    bad_request(format!("{id} is {article} {}, not {wanted}", kind.replace('_', " ")))
}

pub fn no_target(at: EventId, call: &str) -> Failure {
    bad_request(format!(
        "event {at} ({call}) has no target, nor has any before it: name an image or a buffer as the resource"
    ))
}

/// `what` is a mip, a layer or a sample.
pub fn no_such_part(image: ResourceId, what: &str, chosen: u32, count: u32) -> Failure {
    bad_request(format!("image {image} has no {what} {chosen}: it has {count}, counted from 0"))
}

pub fn require_part(image: ResourceId, what: &str, chosen: u32, count: u32) -> Result<()> {
    if chosen < count { Ok(()) } else { Err(no_such_part(image, what, chosen, count)) }
}

pub fn no_such_aspect(image: ResourceId, shape: &ImageShape, aspect: Aspect) -> Failure {
    let has: Vec<_> = shape.aspects.iter().map(word).collect();
    bad_request(format!("image {image} has no {} aspect, only {}", word(&aspect), has.join(" and ")))
}

pub fn no_mesh(at: EventId, call: &str) -> Failure {
    bad_request(format!("event {at} ({call}) is not a draw, so it has no mesh"))
}

pub fn overlay_needs_draw(at: EventId, call: &str) -> Failure {
    bad_request(format!("this overlay shows a draw, and event {at} is {call}"))
}

pub fn not_drawn_to(at: EventId, image: ResourceId) -> Failure {
    bad_request(format!("event {at} does not draw to that part of image {image}"))
}

pub fn no_pixel_history(format: &str) -> Failure {
    FailureKind::Unsupported
        .because(format!("{format} has no pixel history, since its texels are not stored one by one"))
}

pub fn unused_shader(frame: u32, id: ShaderId) -> Failure {
    bad_request(format!("no draw or dispatch of frame {frame} uses shader {id}"))
}

pub fn bad_replacement(shader: impl Display, errors: impl Display) -> Failure {
    bad_request(format!("the replacement for shader {shader} does not compile: {errors}"))
}
