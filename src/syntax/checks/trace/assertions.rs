//! The assertions of all the usual libraries, as claims.

use super::super::logic::{binary, not, operation};
use super::super::term::keyed;
use super::{Dialect, Kind, Term, Tracer};

/// An assertion, without its library's spelling.
struct Assertion {
    /// In lower case, without `assert`, `to`, `be`, `is` and `not`.
    word: String,
    operands: Vec<Term>,
    /// The words before it, such as `not`, `deep` and `rejects`.
    modifiers: Vec<String>,
    is_expectation: bool,
}

impl Tracer<'_> {
    /// Notes the claim of a call, if it is an assertion.
    pub(super) fn assertion(&mut self, callee: &Term, arguments: &[Term]) -> Option<Term> {
        let mut it = self.read_assertion(callee, arguments)?;
        let has = |it: &Assertion, word: &str| it.modifiers.iter().any(|it| it == word);
        it.operands = Vec::from_iter(it.operands.iter().map(|it| self.concrete(it)));
        let throws = ["throw", "raises", "panics", "rejects", "warns"]
            .iter()
            .any(|word| it.word.starts_with(word));
        let subject = it.operands.first().cloned().unwrap_or_else(Term::nil);
        let thrower = subject
            .kids
            .last()
            .filter(|_| subject.is_op("function"))
            .unwrap_or(&subject)
            .clone();
        if throws && has(&it, "not") {
            self.note(Term::op("runs", [thrower]), false);
        } else if throws && self.dialect == Dialect::Python {
            // `assertRaises(Error, function, …)`. With no function, it is the head of a `with`.
            let at = it.operands.iter().skip(1).position(|it| !it.is_constant)? + 1;
            let (expected, call) = it.operands.split_at(at);
            let call = match call[0].kids.last().filter(|_| call[0].is_op("function")) {
                _ if call[0].kind == Kind::Pair => return None,
                Some(last) => last.clone(),
                None => Term::of(Kind::Call, call),
            };
            self.raises(&call, expected);
        } else if throws {
            let count = if it.is_expectation { 3 } else { 2 };
            let expected = it.operands.iter().take(count).skip(1).cloned();
            self.raises(&thrower, &Vec::from_iter(expected));
        } else {
            if has(&it, "rejects") && it.is_expectation {
                it.operands[0] = self.raises(&thrower, &[]);
            }
            let claim = self
                .relation(&it)
                .unwrap_or_else(|| Term::op(&it.word, it.operands.clone()));
            self.claim(&if has(&it, "not") { not(claim) } else { claim }, false);
        }
        self.run.is_floating = has(&it, "rejects") || has(&it, "resolves") || it.word == "rejects";
        Some(Term::op("asserted", []))
    }

    /// Notes that `call` must fail, as `expected` describes. Gives its error.
    pub(super) fn raises(&mut self, call: &Term, expected: &[Term]) -> Term {
        let call = self.concrete(call);
        let error = Term::op("error", [call.clone()]);
        self.note(Term::op("raises", [call]), false);
        let mut pending = expected.to_vec();
        while let Some(part) = pending.pop() {
            let claim = match part.kind {
                _ if part.is_nil()
                    || matches!(part.last_name(), "Exception" | "BaseException" | "Error")
                        && part.kind != Kind::Call =>
                {
                    continue;
                }
                Kind::Pair if &*part.kids[0].text == "msg" => continue,
                Kind::Pair if &*part.kids[0].text == "name" => {
                    binary("isa", error.clone(), Term::name(&part.kids[1].text))
                }
                Kind::Pair | Kind::Record => {
                    pending.extend(
                        part.kids
                            .iter()
                            .skip(usize::from(part.kind == Kind::Pair))
                            .cloned(),
                    );
                    continue;
                }
                Kind::Name | Kind::Code | Kind::Member | Kind::Class | Kind::List => {
                    binary("isa", error.clone(), part)
                }
                _ => binary("in", part, error.clone()),
            };
            self.claim(&claim, false);
        }
        error
    }

    fn read_assertion(&self, callee: &Term, arguments: &[Term]) -> Option<Assertion> {
        let (chain, name) = (callee.chain(), callee.last_name());
        let is_go = self.dialect == Dialect::Go;
        let starts = |it: &&Term| match it.kind {
            Kind::Call => {
                chain[0].kind == Kind::Name
                    && matches!(
                        it.last_name(),
                        "expect" | "Expect" | "soft" | "assert_that" | "expectTypeOf"
                    )
                    && self.dialect != Dialect::Rust
            }
            _ => it.is(Kind::Member, "should"),
        };
        let start = chain
            .iter()
            .position(starts)
            .filter(|at| at + 1 < chain.len());
        let members = chain[start.unwrap_or(0)..]
            .iter()
            .filter(|it| it.kind == Kind::Member);
        let mut modifiers = Vec::from_iter(members.map(|it| it.text.to_string()));
        let mut operands = Vec::from_iter(
            arguments
                .iter()
                .filter(|it| !it.is(Kind::Name, "tester"))
                .cloned(),
        );
        let object = callee.kids.first().filter(|_| callee.kind == Kind::Member);
        let is_own = object.is_some_and(|it| self.is_test_object(it));
        let is_library = chain[0].kind == Kind::Name
            && chain.iter().all(|it| it.kind != Kind::Call)
            && (matches!(&*chain[0].text, "assert" | "require")
                || modifiers.iter().any(|it| it == "assert"));
        let is_named = name
            .to_lowercase()
            .trim_start_matches("debug_")
            .starts_with("assert")
            && !name.starts_with("Assertion")
            || name == "raises";
        match start.map(|at| chain[at]) {
            Some(head) => operands.insert(0, head.kid(usize::from(head.kind == Kind::Call))),
            None if is_library && name == "New" => return None,
            None if is_library
                || is_own && (is_named || is_go && !matches!(name, "T" | "Require" | "Assert")) => {
            }
            None if is_named && (!arguments.is_empty() || self.dialect != Dialect::Rust) => {
                operands.splice(
                    0..0,
                    object
                        .filter(|it| it.chain()[0].kind != Kind::Name || it.kind == Kind::Call)
                        .cloned(),
                );
            }
            None => return None,
        }
        let mut word = name.to_lowercase().replace(['_', '!'], "");
        if is_go && !word.ends_with("of") {
            word = word.trim_end_matches('f').to_owned();
        }
        for prefix in ["assert", "to", "have", "been", "be", "does", "is", "not"] {
            if let Some(rest) = word.strip_prefix(prefix).filter(|_| word != "below") {
                modifiers.extend((prefix == "not").then(|| prefix.to_owned()));
                word = if rest.is_empty() && matches!(prefix, "be" | "is" | "not") {
                    "same"
                } else {
                    rest
                }
                .to_owned();
            }
        }
        Some(Assertion {
            word,
            operands,
            modifiers,
            is_expectation: start.is_some(),
        })
    }

    fn relation(&self, it: &Assertion) -> Option<Term> {
        let (options, plain): (Vec<_>, Vec<_>) = it
            .operands
            .iter()
            .cloned()
            .partition(|it| it.kind == Kind::Pair);
        let a = plain.first()?.clone();
        let has = |word: &str| it.modifiers.iter().any(|it| it == word);
        let with = |name: &str| Some(binary(name, a.clone(), plain.get(1)?.clone()));
        let against = |name: &str| Some(binary(name, plain.get(1)?.clone(), a.clone()));
        let is = |value: Term| binary("==", a.clone(), value);
        let length = operation("len", vec![a.clone()]);
        let is_script = self.dialect == Dialect::JavaScript;
        let is_loose = is_script && !it.is_expectation && !has("strict");
        let places = |count: Option<&Term>, usual: f64| match count {
            None => Term::atom(usual),
            Some(count) => count
                .number()
                .map_or(count.clone(), |it| Term::atom(0.5 * 10f64.powf(-it))),
        };
        let near = |gap: Term| Some(Term::op("near", [a.clone(), plain.get(1)?.clone(), gap]));
        Some(match &*it.word {
            "" | "ok" | "truthy" | "strict" => a,
            "true" if is_script => is(Term::atom(true)),
            "false" if is_script => is(Term::atom(false)),
            "true" => a,
            "false" | "falsy" => not(a),
            "eq" | "ne" if self.dialect == Dialect::Rust => {
                let same = match plain.get(1)? {
                    known if known.is(Kind::Atom, "true") => a,
                    known if known.is(Kind::Atom, "false") => not(a),
                    _ => with("==")?,
                };
                if it.word == "eq" { same } else { not(same) }
            }
            "equal" if self.dialect == Dialect::Go && a.is(Kind::Atom, "true") => {
                plain.get(1)?.clone()
            }
            "equal" if self.dialect == Dialect::Go && a.is(Kind::Atom, "false") => {
                not(plain.get(1)?.clone())
            }
            "equal" | "deepequal" if is_loose => with("alike")?,
            "strictequal" if it.is_expectation => with("exactly")?,
            "same" | "strictequal" => with("is")?,
            "equal" | "equals" | "eq" | "eql" | "deepequal" | "deepstrictequal" | "exactly"
            | "equalvalues" | "listequal" | "dictequal" | "tupleequal" | "setequal"
            | "sequenceequal" | "multilineequal" => with("==")?,
            "none" | "null" | "nil" | "noerror" | "iferror" => is(Term::nil()),
            "error" => not(is(Term::nil())),
            "undefined" => is(Term::atom("undefined")),
            "defined" | "exist" => not(is(Term::atom("undefined"))),
            "nan" if is_script => binary("is", a, Term::name("NaN")),
            "typeof" if is_script => binary("==", Term::op("typeof", [a]), plain.get(1)?.clone()),
            "calledonce" if is_script => Term::op("calledtimes", [a, Term::atom(1)]),
            "matchinlinesnapshot" if plain.len() == 2 => is(scalar_in(&plain[1])?),
            "zero" => is(Term::atom(0)),
            "empty" => binary("==", length, Term::atom(0)),
            "len" | "length" | "lengthof" => binary("==", length, plain.get(1)?.clone()),
            "in" => with("in")?,
            "contain" | "contains" | "include" | "includes" | "containequal" | "match"
            | "regex" => against("in")?,
            "errorcontains" | "equalerror" => {
                let text = a.clone().member("Error").call([]);
                let says = binary(
                    if it.word == "equalerror" { "==" } else { "in" },
                    plain.get(1)?.clone(),
                    text,
                );
                binary("&&", not(is(Term::nil())), says)
            }
            "erroris" => with("==")?,
            "instance" | "instanceof" => with("isa")?,
            "matchobject" => with("has")?,
            "property" if plain.len() == 3 => {
                binary("==", a.member(&plain[1].text), plain[2].clone())
            }
            "greater" | "greaterthan" | "above" => with(">")?,
            "greaterequal" | "greaterorequal" | "greaterthanorequal" | "least" => with(">=")?,
            "less" | "lessthan" | "below" => with("<")?,
            "lessequal" | "lessorequal" | "lessthanorequal" | "most" => with("<=")?,
            "almostequal" => near(
                keyed(&options, "delta")
                    .cloned()
                    .unwrap_or_else(|| places(keyed(&options, "places").or(plain.get(2)), 1e-6)),
            )?,
            "closeto" if !has("be") && it.is_expectation => near(places(plain.get(2), 0.005))?,
            "closeto" | "indelta" | "approximately" => near(plain.get(2)?.clone())?,
            _ => return None,
        })
    }
}

/// The text or the number that an inline snapshot shows.
fn scalar_in(snapshot: &Term) -> Option<Term> {
    let text = Some(snapshot.text.trim())
        .filter(|it| snapshot.kind == Kind::Text && !it.contains('\n'))?;
    match text.strip_prefix('"') {
        Some(rest) => rest.strip_suffix('"').map(Term::string),
        None => (text.parse::<f64>().ok().map(Term::atom)).filter(|it| *it.text == *text),
    }
}
