//! How far two values are apart, and a picture of that.

/// The least that a difference shows as, so that none is lost beside a large one.
const FAINTEST: f64 = 32.0;

/// A value that stops or starts being a finite number differs by the whole of a colour's range.
pub fn distance(before: f64, after: f64) -> f64 {
    let distance = (after - before).abs();
    match distance.is_finite() {
        true => distance,
        false if before == after || before.is_nan() && after.is_nan() => 0.0,
        false => 1.0,
    }
}

/// Four bytes for each pixel's distances. The largest is at full brightness, and one in alpha shows in every channel.
pub fn difference_picture(distances: impl Iterator<Item = [f64; 4]> + Clone) -> Vec<u8> {
    let largest = distances.clone().flatten().fold(0.0, f64::max);
    let level = |distance: f64| if distance > 0.0 { (255.0 * distance / largest).max(FAINTEST) as u8 } else { 0 };
    let colour = |[red, green, blue, alpha]: [f64; 4]| [red, green, blue, 0.0].map(|it| level(it.max(alpha)));
    distances.flat_map(colour).collect()
}
