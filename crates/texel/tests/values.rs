use framelens_texel::{Channel::*, Numeric::*, *};

fn format(numeric: Numeric, parts: &[(Channel, u32)]) -> TexelFormat {
    let mut end = 0;
    let place = |&(channel, bits): &(Channel, u32)| {
        end += bits;
        Component { channel, offset: end - bits, bits, numeric }
    };
    let components = parts.iter().map(place).collect();
    TexelFormat { name: String::new(), bytes: end.div_ceil(8), components }
}

fn bits(numeric: Numeric, bits: u32, value: f64) -> u64 {
    let bytes = format(numeric, &[(Red, bits)]).encode([value, 0.0, 0.0, 0.0]);
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[test]
fn values_are_exact() {
    assert_eq!(format(Uint, &[(Red, 32)]).values(&[255; 4]), [4294967295.0, 0.0, 0.0, 1.0]);
    assert_eq!(format(Unorm, &[(Depth, 24)]).values(&[1, 0, 0]), [1.0 / 16777215.0, 0.0, 0.0, 0.0]);
    assert_eq!(format(Srgb, &[(Blue, 8), (Alpha, 8)]).values(&[51, 0]), [0.0, 0.0, 0.2, 0.0]);
}

#[test]
fn encoding_clamps_and_rounds() {
    assert_eq!([-1.0, 0.5, 2.0, f64::NAN].map(|value| bits(Unorm, 8, value)), [0, 128, 255, 0]);
    assert_eq!([-2.0, 0.5, 2.0, f64::NAN].map(|value| bits(Snorm, 8, value)), [0x81, 64, 127, 0]);
    assert_eq!([-200.0, -1.0, 200.0].map(|value| bits(Sint, 8, value)), [0x80, 0xff, 0x7f]);
    assert_eq!([-1.0, 4294967294.0, 1e20].map(|value| bits(Uint, 32, value)), [0, 0xffff_fffe, 0xffff_ffff]);
    assert_eq!([-2.0, 1e9].map(|value| bits(Float, 16, value)), [0xc000, 0x7c00]);
    assert_eq!([-1.0, 1.999, 1e300, f64::INFINITY].map(|value| bits(Ufloat, 11, value)), [0, 0x400, 0x7bf, 0x7c0]);
    assert_eq!(bits(Fixed5, 16, -1.5), 0xffd0);
}

#[test]
fn every_pattern_comes_back() {
    let kinds = [(Unorm, 10), (Snorm, 8), (Srgb, 8), (Uint, 16), (Sint, 10), (Float, 16), (Ufloat, 10), (Ufloat, 11)];
    for (numeric, width) in kinds {
        let format = format(numeric, &[(Red, width)]);
        for pattern in 0..1u64 << width {
            let value = format.values(&pattern.to_le_bytes())[0];
            if !value.is_nan() && (numeric, pattern) != (Snorm, 0x80) {
                assert_eq!(bits(numeric, width, value), pattern, "{numeric:?} {width}");
            }
        }
    }
}

#[test]
fn a_shared_exponent_suits_the_largest_value() {
    let format = format(SharedExponent, &[(Red, 9), (Green, 9), (Blue, 9)]);
    assert_eq!(format.encode([1.0, 0.5, -1.0, 1.0]), (256u32 | 128 << 9 | 16 << 27).to_le_bytes());
    assert_eq!(format.values(&format.encode([1.9999, 0.25, 0.0, 1.0])), [2.0, 0.25, 0.0, 1.0]);
    assert_eq!(format.values(&format.encode([1e9, f64::NAN, 0.0, 1.0])), [65408.0, 0.0, 0.0, 1.0]);
}

#[test]
fn srgb_matches_known_points() {
    assert!((srgb_to_linear(0.5) - 0.214041).abs() < 1e-6);
    assert!((linear_to_srgb(0.18) - 0.461356).abs() < 1e-6);
    assert!((linear_to_srgb(srgb_to_linear(0.01)) - 0.01).abs() < 1e-12);
}

#[test]
fn a_signature_holds_the_mean_of_each_cell() {
    // The left cell is black in its upper quarter and else orange. The right one is blue.
    let colour = |index: usize| match (index % 32, index / 32) {
        (16.., _) => [0.0, 0.0, 1.0, 1.0],
        (_, ..4) => [0.0; 4],
        _ => [0.8, 0.4, 0.0, 1.0],
    };
    let (bytes, halves) = ([(Blue, 8), (Green, 8), (Red, 8), (Alpha, 8)], [(Red, 16), (Green, 16), (Blue, 16)]);
    for format in [format(Unorm, &bytes), format(Float, &halves)] {
        let texels: Vec<u8> = (0..32 * 16).flat_map(|index| format.encode(colour(index))).collect();
        assert_eq!(format.signature(32, 16, &texels), [153, 77, 0, 0, 0, 255]);
        assert_eq!(format.signature(32, 17, &texels), []);
    }
    assert_eq!(signature_distance(&[1, 9, 5], &[3, 2, 5]), Some(7));
    assert_eq!([signature_distance(&[], &[]), signature_distance(&[1], &[1, 1])], [None; 2]);
}
