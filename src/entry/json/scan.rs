//! Recognises canonical JSON in one pass over its bytes, without building a
//! tree. It accepts exactly the texts that `canonical(parse(text))` returns
//! unchanged, and a property test holds it to that.

use super::MAX_DEPTH;

/// A cursor over canonical JSON. Every method gives `None` at the first byte
/// that the canonical form would not have.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub(crate) fn position(&self) -> usize {
        self.at
    }

    pub(crate) fn at_object(&self) -> bool {
        self.rest().starts_with(b"{")
    }

    pub(crate) fn at_end(&self) -> bool {
        self.at == self.text.len()
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Passes over exactly `expected`.
    #[inline]
    pub(crate) fn token(&mut self, expected: &str) -> Option<()> {
        (self.rest().starts_with(expected.as_bytes())).then(|| self.at += expected.len())
    }

    /// Passes over `width` bytes, which the caller checks.
    pub(crate) fn fixed(&mut self, width: usize) -> Option<&'a str> {
        let text = self.text.get(self.at..self.at + width)?;
        self.at += width;
        Some(text)
    }

    /// Passes over one value, and returns its text.
    pub(crate) fn value(&mut self) -> Option<&'a str> {
        self.nested(MAX_DEPTH)
    }

    /// Passes over an object, showing `member` each key and value as written.
    pub(crate) fn members(&mut self, member: impl FnMut(&'a str, &'a str)) -> Option<()> {
        self.object(MAX_DEPTH - 1, member)
    }

    fn nested(&mut self, depth_left: usize) -> Option<&'a str> {
        let start = self.at;
        match self.rest().first()? {
            b'"' => drop(self.string()?),
            b'{' => self.object(depth_left.checked_sub(1)?, |_, _| ())?,
            b'[' => self.array(depth_left.checked_sub(1)?)?,
            b't' => self.token("true")?,
            b'f' => self.token("false")?,
            b'n' => self.token("null")?,
            _ => self.number()?,
        }
        self.text.get(start..self.at)
    }

    fn array(&mut self, depth_left: usize) -> Option<()> {
        self.token("[")?;
        if self.token("]").is_some() {
            return Some(());
        }
        loop {
            self.nested(depth_left)?;
            if self.token(",").is_none() {
                return self.token("]");
            }
        }
    }

    fn object(
        &mut self,
        depth_left: usize,
        mut member: impl FnMut(&'a str, &'a str),
    ) -> Option<()> {
        self.token("{")?;
        if self.token("}").is_some() {
            return Some(());
        }
        let mut previous = None;
        loop {
            let key = self.string()?;
            if previous.is_some_and(|previous| !sorts_before(previous, key)) {
                return None;
            }
            previous = Some(key);
            self.token(":")?;
            member(key, self.nested(depth_left)?);
            if self.token(",").is_none() {
                return self.token("}");
            }
        }
    }

    /// Passes over a string, and returns what stands between its quotes.
    pub(crate) fn string(&mut self) -> Option<&'a str> {
        self.token("\"")?;
        let start = self.at;
        loop {
            self.at += plain_prefix(self.rest());
            self.at += match self.rest() {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [
                    b'\\',
                    b'u',
                    b'0',
                    b'0',
                    b'0',
                    b'0'..=b'7' | b'b' | b'e' | b'f',
                    ..,
                ] => 6,
                [b'\\', b'u', b'0', b'0', b'1', b'0'..=b'9' | b'a'..=b'f', ..] => 6,
                _ => return None,
            };
        }
        self.at += 1;
        self.text.get(start..self.at - 1)
    }

    fn number(&mut self) -> Option<()> {
        let is_numeric = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e');
        let length = self.rest().iter().take_while(is_numeric).count();
        let literal = self.text.get(self.at..self.at + length)?;
        self.at += length;
        let small_integer = length <= 15
            && matches!(literal.as_bytes(), [b'0'] | [b'1'..=b'9', ..])
            && literal.bytes().all(|byte| byte.is_ascii_digit());
        if small_integer || is_short_decimal(literal) {
            return Some(());
        }
        let float = literal
            .parse()
            .ok()
            .filter(|float: &f64| float.is_finite())?;
        (ryu_js::Buffer::new().format(float) == literal).then_some(())
    }
}

/// A decimal of at most 15 digits survives a double, so it is the shortest form
/// of its value unless it has a spare zero. Below 1e-6 the form has an exponent.
fn is_short_decimal(literal: &str) -> bool {
    let digits = literal.strip_prefix('-').unwrap_or(literal).as_bytes();
    digits.len() <= 16
        && matches!(
            digits,
            [b'1'..=b'9', .., b'1'..=b'9'] | [b'0', b'.', .., b'1'..=b'9']
        )
        && !digits.starts_with(b"0.000000")
        && digits
            .iter()
            .filter(|byte| !byte.is_ascii_digit())
            .eq([&b'.'])
}

/// How many bytes come before the first quote, backslash or control byte.
#[inline]
fn plain_prefix(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // A borrow can only flag bytes after a true match, so the first is exact.
        let found = (below(word, 0x20) | equal(word, b'"') | equal(word, b'\\')) & (ONES << 7);
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    let is_plain = |&&byte: &&u8| byte >= 0x20 && byte != b'"' && byte != b'\\';
    words.len() * 8 + tail.iter().take_while(is_plain).count()
}

/// Compares two keys, as written, by their UTF-16 code units.
fn sorts_before(a: &str, b: &str) -> bool {
    // Byte order is UTF-16 order, but for escapes and from U+E000 up.
    let is_simple = |byte: u8| byte != b'\\' && byte < 0xee;
    for (x, y) in a.bytes().zip(b.bytes()) {
        if !is_simple(x) || !is_simple(y) {
            let units = |key: &str| -> Vec<u16> {
                let key: String = serde_json::from_str(&format!("\"{key}\"")).unwrap_or_default();
                key.encode_utf16().collect()
            };
            return units(a) < units(b);
        }
        if x != y {
            return x < y;
        }
    }
    a.len() < b.len()
}
