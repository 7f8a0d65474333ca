//! Numbers that a format, a protocol or a library has fixed.

use tree_sitter::Node;

use super::place::Place;
use crate::syntax::tree::text_of;
use crate::text::among;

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

const DECIMAL: f64 = 10.0;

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
        .any(|it| among("format_specifier attribute_item jsx_attribute", it.0.kind()))
        || place.operator().is_empty()
            && place
                .outward()
                .take(2)
                .any(|it| it.0.kind() == "interpolation")
            && place.callee().is_empty()
        || place.operator().is_empty() && among(callees, &place.callee())
        || among(
            "indent width precision decimals ndigits padding tabsize figsize dpi fontsize linewidth",
            &place.keyword(),
        )
        || place.operator() == "*" && place.parent().named_child(0).is_some_and(is_padding)
}

pub(super) fn is_fixed(place: &Place<'_>) -> bool {
    let (value, operator) = (place.value, place.operator());
    let is_whole = value.fract() == 0.0 && !place.spelling.contains('.');
    value.is_nan()
        || among("<< >> >>> & | ^ &^ <<= >>= &= |= ^=", operator)
        || operator.contains(['*', '/', '%']) && UNITS.contains(&value) && !is_duration(place)
        || among("% %= // //= /=", operator) && value == DECIMAL
        || operator == "**"
            && (value == DECIMAL || place.parent().named_child(0) != Some(place.node))
        || !operator.contains(['*', '/'])
            && place
                .words()
                .iter()
                .any(|it| among("version major minor", it))
        || is_whole
            && (is_index(place) || is_argument(place) || is_bound(place) || is_status(place))
}

/// `60 * time.Second` is a choice, and so is `sleep(2 * 60)`.
fn is_duration(place: &Place<'_>) -> bool {
    let (other, use_of_it) = (place.other_words(), place.callee() + &place.keyword());
    let waits = ["sleep", "timeout", "interval", "delay"]
        .iter()
        .any(|it| use_of_it.contains(it));
    other.len() == 2 && other[0] == "time" || other.is_empty() && waits
}

/// One that is a position, a size or a radix.
fn is_argument(place: &Place<'_>) -> bool {
    let (callee, keyword) = (place.callee(), place.keyword());
    let fixed = "slice substring substr subarray splice at charat charcodeat codepointat nth splitat group \
        splitn rsplitn split rsplit splitaftern getframe caller callers reshape view zeros ones empty eye \
        permute transpose unsqueeze squeeze expanddims withcapacity make grow reserve uint8array \
        arraybuffer dataview alloc exit chr fromcharcode date datetime utc seed tobytes powi formatfloat";
    let conversions = "int parseint parseuint parsefloat formatint formatuint appendint tostring \
        fromstrradix todigit fromdigit isdigit log pow";
    let is_positional = keyword.is_empty()
        && among(
            "none - +",
            Some(place.operator())
                .filter(|it| !it.is_empty())
                .unwrap_or("none"),
        );
    among(
        "stacklevel maxsplit axis dim shape mode base radix errno exitcode seed randomstate",
        &keyword,
    ) || is_positional
        && (among(fixed, &callee)
            || callee == "get" && place.parent().named_child_count() == 1
            || BASES.contains(&place.value) && among(conversions, &callee)
            || EDGES.contains(&place.value) && among("min max clamp", &callee))
}

/// A comparison with a type's limit, a character's code, or the number of a tuple's parts.
fn is_bound(place: &Place<'_>) -> bool {
    let other = place.other_words();
    let says = |list: &str| other.iter().any(|it| among(list, it));
    let is_exact = !place.operator().contains(['<', '>']) || says("args argv parts fields");
    place.role() == "compared"
        && (EDGES.contains(&place.value)
            || says("shape ndim errno winerror ord char rune signal")
            || place.value <= MOST_PARTS && is_exact && says("len length"))
}

/// A registered HTTP status, or the end of a class of them, where a status is due.
fn is_status(place: &Place<'_>) -> bool {
    let is_known = matches!(place.value as u16, 100..=103 | 200..=208 | 299..=308 | 399..=431 | 451 | 499..=511 | 599);
    let is_name = |word: &String| among("status code statuscode", word);
    let callees =
        "json string html data abort redirect error httperror httpexception response writeheader";
    let is_last_returned = || {
        let mut around = place.outward().map(|it| it.0.kind());
        around.next() == Some("expression_list")
            && around.next() == Some("return_statement")
            && place.node.next_named_sibling().is_none()
    };
    is_known
        && match (place.role(), place.keyword()) {
            ("compared", _) => {
                let other = Vec::from_iter(
                    place
                        .other_words()
                        .into_iter()
                        .filter(|it| !among("as u", it)),
                );
                other.last().is_some_and(is_name) && other[0] != "len"
            }
            (_, keyword) if !keyword.is_empty() => is_name(&keyword),
            _ => {
                among(callees, &place.callee())
                    || is_last_returned()
                    || place.words().iter().any(is_name)
            }
        }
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
