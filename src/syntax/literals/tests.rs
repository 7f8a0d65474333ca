use super::*;

/// Each line names the class of its numbers above 2, in a comment.
const SAMPLES: [(&str, &str); 4] = [
    (
        "a.py",
        r#"
LIMIT = 30 * 60  # named
class Colour(Enum):
    RED = 7  # trivial
def f(lag, retries=5):  # configurable
    port = int(os.environ.get("PORT", 8080))  # configurable
    patience = 45  # named
    rows = [(3, 4), (5, 6)]  # data
    print(round(lag, 3), f"{lag:{12}}")  # data
    if lag > 30:  # inline
        sleep(5)  # inline
    cost = lag * 0.85  # inline
    requests.get(config.url, timeout=30)  # inline
    if response.status_lag > 500 or len(row.code) > 400:  # inline
        sleep(2 * 60)  # inline
    if lag:
        return jsonify(datetime(2024, 12, 31)), 201  # trivial
    # why: the proxy waits that long
    # explained
    sleep(7)  # explained
    # why:
    sleep(8)  # inline
    x = rows[3][4:5], lag / 1000, lag & 15, 0o755  # trivial
    if response.status_code == 404 or sys.version_info < (3, 11):  # trivial
        return image.reshape(28, 28)  # trivial
    elif len(parts) == 3:  # trivial
        pass
    if lag == 404: pass  # inline
"#,
    ),
    (
        "a.ts",
        r#"
const LIMIT = 30; // named
enum Colour { Red = 7 } // trivial
function f(lag: number, retries = 5) { // configurable
  const port = Number(process.env.PORT || 8080); // configurable
  const rows = [3, 4, 5]; // data
  log(lag.toFixed(3)); // data
  if (lag > 30) setTimeout(f, 500); // inline
  const cost = lag * 0.85; // inline
  axios.get(url, { timeout: 3500 }); // inline
  setTimeout(f, 60 * 1000); // inline
  show(row.score ?? 0.93); // inline
  show(opts.limit ?? 20, lag ?? 7); // configurable
  if (res.status >= 400) show(lag / (60 * 1000)); // trivial
  /* why: the proxy waits that long */
  sleep(7); // explained
  // TODO why: no reason comes first
  sleep(8); // inline
  res.status(404).send(rows[3], parseInt(text, 10), lag >> 3); // trivial
}
"#,
    ),
    (
        "a.go",
        r#"
package a
const Limit = 30 // named
func f(lag int) {
	port := flag.Int("port", 8080, "") // configurable
	rows := []int{3, 4, 5} // data
	if lag > 30 { // inline
		time.Sleep(60 * time.Second) // inline
	}
	// why: the proxy waits that long
	wait(7) // explained
	os.WriteFile(name, rows[3:], 0644) // trivial
	strconv.ParseInt(name, 10, 64) // trivial
}
"#,
    ),
    (
        "a.rs",
        r#"
const LIMIT: u32 = 30; // named
enum Colour { Red = 7 } // trivial
fn f(lag: u32, key: [u8; 32]) { // trivial
    let port = env::var("PORT").map_or(8080, parse); // configurable
    let rows = vec![3, 4, 5]; // data
    if lag > 30 { // inline
        sleep(Duration::from_secs(5)); // inline
    }
    assert!(lag < 99u32); // inline
    match lag { 0..=59 => a(), 60..=84 => b(), _ => c() } // inline
    // why: the proxy waits that long
    wait(7); // explained
    show(pair.3, key[4], lag & 0xff); // trivial
}
"#,
    ),
];

fn found(path: &str, text: &str) -> Vec<Literal> {
    literals(&SourceFile::alone(path, text)).unwrap()
}

#[test]
fn each_class_is_told_in_each_language() {
    for (path, text) in SAMPLES {
        let (all, lines) = (found(path, text), Vec::from_iter(text.lines()));
        for literal in all
            .iter()
            .filter(|it| !matches!(&*it.spelling, "0" | "1" | "2"))
        {
            let line = lines[literal.line - 1];
            assert!(
                line.ends_with(&format!("{:?}", literal.class).to_lowercase()),
                "{literal:?}: {line}"
            );
        }
        let classes = std::collections::BTreeSet::from_iter(all.iter().map(|it| it.class));
        assert_eq!(classes.len(), 6, "{path}");
    }
}

#[test]
fn rusts_tests_are_left_out() {
    let text = "#[cfg(test)]\n#[allow(x)]\nmod tests { fn t() { f(31) } }\n#[test]\nfn u() { f(32) }\n#[cfg(not(test))]\nfn g() { f(33) }";
    assert_eq!(
        Vec::from_iter(found("a.rs", text).iter().map(|it| &it.spelling)),
        ["33"]
    );
}

#[test]
fn a_reason_stays_with_a_statement_that_is_broken_up() {
    for text in [
        "f(a, 30)  # why: measured\n",
        "f(\n    a, 30\n)  # why: measured\n",
        "# why: measured\nf(\n    a,\n    30,\n)\n",
        "if (\n    a > 30\n):  # why: measured\n    pass\n",
    ] {
        assert_eq!(found("a.py", text)[0].class, Class::Explained, "{text}");
    }
    for text in [
        "g()  # why: measured\nf(30)\n",
        "# why: measured\n\nf(30)\n",
        "if a > 30:\n    g()  # why: measured\n",
    ] {
        assert_eq!(found("a.py", text)[0].class, Class::Inline, "{text}");
    }
}

#[test]
fn rust_that_is_newer_than_its_grammar_is_searched() {
    let text = "unsafe extern \"C\" { safe fn f(x: f64) -> f64; }\nfn g() { f(0.85); }";
    assert_eq!(found("a.rs", text)[0].class, Class::Inline);
}

#[test]
fn code_that_is_nested_too_deeply_is_refused() {
    let text = format!("x = {}3{}", "[".repeat(600), "]".repeat(600));
    assert!(literals(&SourceFile::alone("a.py", &text)).is_err());
}
