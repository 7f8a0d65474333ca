//! Numbers that a format, a protocol or a library has fixed.

use tree_sitter::Node;

use super::place::{Place, among};
use crate::syntax::tree::text_of;

/// Of time, size, share and angle.
const UNITS: [f64; 19] = [
    8.0,
    24.0,
    60.0,
    100.0,
    180.0,
    255.0,
    256.0,
    360.0,
    365.0,
    1e3,
    1024.0,
    1440.0,
    3600.0,
    6e4,
    86_400.0,
    1e6,
    1_048_576.0,
    36e5,
    1e9,
];

/// Radixes, and the widths of integers.
const BASES: [f64; 6] = [8.0, 10.0, 16.0, 32.0, 36.0, 64.0];

/// The greatest values of integer types, and of ASCII.
const EDGES: [f64; 5] = [127.0, 255.0, 32_767.0, 65_535.0, 2_147_483_647.0];

/// How many parts a tuple or a split text is checked to have, at most.
const MOST_PARTS: f64 = 8.0;

pub(super) fn is_width(place: &Place<'_>) -> bool {
    let callees = "round tofixed toprecision padstart padend ljust rjust center zfill repeat expandtabs stringify \
        rpad lpad indent newwriter";
    let is_padding = |it: Node<'_>| it.kind() == "string";
    place
        .in_statement()
        .any(|it| among("format_specifier attribute_item", it.0.kind()))
        || place.operator().is_empty()
            && place
                .outward()
                .take(2)
                .any(|it| it.0.kind() == "interpolation")
            && place.callee().is_empty()
        || place.operator().is_empty() && among(callees, &place.callee())
        || among(
            "indent width precision decimals ndigits padding tabsize",
            &place.keyword(),
        )
        || place.operator() == "*" && place.parent().named_child(0).is_some_and(is_padding)
}

pub(super) fn is_fixed(place: &Place<'_>) -> bool {
    let (value, operator, words) = (place.value, place.operator(), place.words());
    let says = |list: &str| words.iter().any(|it| among(list, it));
    let callee = if among("- +", operator) || operator.is_empty() {
        place.callee()
    } else {
        String::new()
    };
    let is_whole = value.fract() == 0.0 && !place.spelling.contains('.');
    // `60 * time.Second` is a choice.
    let is_duration = text_of(place.parent(), place.text)
        .get(..60)
        .unwrap_or(text_of(place.parent(), place.text))
        .contains("* time.");
    let is_factor = operator.contains(['*', '/', '%']) && !is_duration;
    let is_compared = place.role() == "compared";
    let positions = "slice substring substr subarray splice at charat charcodeat codepointat nth splitat get group \
        splitn rsplitn split rsplit splitaftern getframe caller callers";
    let shapes = "reshape view zeros ones empty eye permute transpose unsqueeze squeeze expanddims \
        withcapacity make grow reserve uint8array arraybuffer dataview alloc exit chr fromcharcode";
    let conversions = "int parseint parseuint parsefloat formatint formatuint formatfloat appendint tostring \
        fromstrradix todigit fromdigit isdigit log pow";
    value.is_nan()
        || among("<< >> >>> & | ^ &^ <<= >>= &= |= ^=", operator)
        || is_whole && is_index(place)
        || is_factor && UNITS.contains(&value)
        || among("** % %= // //= /=", operator) && value == 10.0
        || operator == "**" && value == 0.5
        || is_whole && (among(positions, &callee) || among(shapes, &callee))
        || BASES.contains(&value) && among(conversions, &callee)
        || EDGES.contains(&value) && (is_compared || among("min max clamp", &callee))
        || is_whole
            && among(
                "stacklevel maxsplit axis dim shape mode base radix errno exitcode",
                &place.keyword(),
            )
        || is_whole
            && (100.0..600.0).contains(&value)
            && is_status(value)
            && says("status code http response resp res abort redirect header")
        || is_whole && is_compared && says("shape ndim errno winerror ord char rune signal")
        || says("version major minor") && !is_factor
        || is_whole
            && value <= MOST_PARTS
            && operator.contains('=')
            && !operator.contains(['<', '>'])
            && says("len length")
}

/// The registered HTTP statuses, and the ends of their classes.
fn is_status(value: f64) -> bool {
    matches!(value as u16, 100..=103 | 200..=208 | 299..=308 | 399..=431 | 451 | 499..=511 | 599)
}

fn is_index(place: &Place<'_>) -> bool {
    let between =
        "binary_operator binary_expression slice range_expression parenthesized_expression";
    let around = place.outward().find(|it| !among(between, it.0.kind()));
    around.is_some_and(|(it, child)| match it.kind() {
        "token_tree" => {
            text_of(it, place.text).starts_with('[')
                || child.prev_sibling().is_some_and(|it| it.kind() == ".")
        }
        kind => {
            among(
                "subscript subscript_expression index_expression slice_expression",
                kind,
            ) && it.named_child(0) != Some(child)
        }
    })
}
