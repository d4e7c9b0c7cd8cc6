//! How edits change a frame's picture.

use crate::images::{self, Texture, difference_picture, distance};
use crate::{Laboratory, Result};
use framelens_query::{Edit, EventKind, FailureKind, PictureChange};

/// The figures, and a PNG in which the largest difference is at full brightness.
pub fn of(lab: &mut dyn Laboratory, edits: &[Edit]) -> Result<(PictureChange, Vec<u8>)> {
    let mut read = |edits| {
        lab.set_edits(edits)?;
        let none = || FailureKind::Unsupported.because("the frame neither presents nor writes a colour target");
        let (at, shown) = lab.picture()?.ok_or_else(none)?;
        let texture = Texture::new(shown.clone(), lab.image(at, &shown)?);
        Ok((shown, texture.values()?))
    };
    let ((image, before), (edited, after)) = (read(&[])?, read(edits)?);
    if (image.width, image.height) != (edited.width, edited.height) {
        return Err(FailureKind::Unsupported.because("with the edits, the picture has another size"));
    }
    // A window does not show alpha.
    let channels = if lab.events()?.iter().any(|event| event.kind == EventKind::Present) { 3 } else { 4 };
    let distances = || {
        before.iter().zip(&after).map(|(before, after)| -> [f64; 4] {
            std::array::from_fn(|at| if at < channels { distance(before[at].into(), after[at].into()) } else { 0.0 })
        })
    };
    let largest = distances().flatten().fold(0.0, f64::max);
    let squares: f64 = distances().flatten().map(|distance| distance * distance).sum();
    let rms = (squares / (before.len() * channels) as f64).sqrt();
    let peak = before.iter().flatten().filter(|value| value.is_finite()).fold(1.0, |peak, value| value.abs().max(peak));
    let file = images::png(image.width, image.height, &difference_picture(distances()), true)?;
    let change = PictureChange {
        image,
        changed_pixels: distances().filter(|pixel| *pixel != [0.0; 4]).count() as u64,
        pixels: before.len() as u64,
        largest_difference: largest,
        rms,
        psnr: (rms > 0.0).then(|| 20.0 * (f64::from(peak) / rms).log10()),
    };
    Ok((change, file))
}
