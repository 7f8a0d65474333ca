"""Fills corpus/ with seeds and dictionaries, made from the project's own files."""

import base64
import hashlib
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / ".fuzz/corpus"
KEY_BYTES = {1: 32, 4: 32, 6: 1312}  # for each type of note key
LITERAL = re.compile(rb'r#"(.*?)"#|(?<![\'\\])"((?:[^"\\]|\\.)*)"', re.DOTALL)


def files(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        yield from (path.read_bytes() for path in sorted(ROOT.glob(pattern)))


def literals(*patterns: str) -> Iterator[bytes]:
    """The strings in Rust files: tests hold examples, and parsers their keywords."""
    for source in files(*patterns):
        for raw, plain in LITERAL.findall(source):
            yield raw or plain.replace(rb"\n", b"\n").replace(rb"\"", b'"').replace(b"\\\n", b"")


def examples(language: bytes) -> Iterator[bytes]:
    for page in files("README.md", "docs/*.md"):
        yield from re.findall(rb"```" + language + rb"\n(.*?)```", page, re.DOTALL)


def commits() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:

        def git(*args: str | Path) -> bytes:
            return subprocess.check_output(["git", "-C", folder, *args])

        git("init", "-q", "--bare")
        for bundle in ROOT.glob("tests/fixtures/*.bundle"):
            git("fetch", "-q", bundle, "meta-ledger")
            for commit in git("rev-list", "FETCH_HEAD").decode().split():
                yield git("cat-file", "commit", commit)


def json() -> Iterator[bytes]:
    for ledger in files("tests/fixtures/*.jsonl"):
        yield from ledger.splitlines()
    yield from literals("src/entry/json/*.rs", "src/entry/tests.rs")


def entry() -> Iterator[bytes]:
    for commit in commits():
        yield from (commit, commit.splitlines()[-1])
    yield from files("tests/fixtures/*.jsonl")


def pack() -> Iterator[bytes]:
    delta = bytes([40, 23, 0x91, 5, 20, 3]) + b"new"
    second = bytes([23, 23, 0x90, 23])
    for commit in commits():
        for kind in (b"o", b"r"):
            objects = [(b"c", 0, commit[-40:]), (kind, 0, delta), (kind, 1, second)]
            yield b"".join(it + bytes([base, len(body)]) + body for it, base, body in objects)


def registry() -> Iterator[bytes]:
    yield from files("config/s*.yaml")
    yield from examples(b"yaml")
    yield from literals("src/yaml/tests.rs", "tests/it/check/registry.rs")
    yield b"p@ss word\x01refused: \x01, \xe2\x80\xa6\x01 and p%40ss+word"


def spec() -> Iterator[bytes]:
    texts = [*examples(b"(?:yaml|json|ts|js)"), *literals("tests/it/guard/specs.rs")]
    for text in texts:
        if b"name" in text:
            yield from (it + b"\n" + text for it in (b"yaml", b"json", b"js", b"ts"))


def finders() -> Iterator[bytes]:
    frames = [
        ("rust", b"rs\n", b"#[test]\nfn t() { %s }\n"),
        ("python", b"py\n", b"def test_t():\n    %s\n"),
        ("go", b"go\n", b"package a\nfunc TestT(t *testing.T) { %s }\n"),
        ("javascript", b"js\n", b"it('t', () => { %s })\n"),
        ("javascript", b"tsx\n", b"it('t', () => { %s })\n"),
    ]
    for language, extension, frame in frames:
        folder = f"src/syntax/{language}"
        yield from (extension + text for text in files(f"{folder}/frozen.??.txt"))
        for text in literals(f"{folder}/tests.rs"):
            for code in (text, *re.split(rb"\n| ~ ", text)):
                code = code.strip().replace("¶".encode(), b"\n")
                yield from (extension + code, extension + frame % code)


def trust() -> Iterator[bytes]:
    yield from files("tests/fixtures/checkpoint.txt", "tests/fixtures/*-proof.txt")
    yield from literals("src/fuzzing/trust.rs")
    for commit in commits():
        yield from re.findall(rb'"key":"(.*?)"', commit)
    yield b"PRIVATE+KEY+name+00000000+" + base64.b64encode(b"\x01" * 33)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ssh-keygen", "-q", "-ted25519", "-N", "", "-f", f"{folder}/k"], check=True)
        yield Path(folder, "k").read_bytes()


def policy() -> Iterator[bytes]:
    def key(name: bytes, kind: int) -> bytes:
        tagged = bytes([kind]) + hashlib.shake_128(name).digest(KEY_BYTES[kind])
        digest = hashlib.sha256(name + b"\n" + tagged).hexdigest()[:8]
        return b"+".join([name, digest.encode(), base64.b64encode(tagged)])

    lines = b"".join(b"witness w%d %s http://w\n" % (it, key(b"%d" % it, it)) for it in KEY_BYTES)
    for log in (b"", *(b"log " + it + b"\n" for it in literals("src/fuzzing/trust.rs"))):
        yield log + lines + b"group a 1 w1 w4\ngroup b all a w6\nquorum b\n"
        yield log + b"# none\nquorum none\n"


def reply() -> Iterator[bytes]:
    yield from (text.split(b"\n\n")[1] for text in files("tests/fixtures/checkpoint.txt"))
    yield b"12\n"


def rows() -> Iterator[bytes]:
    for text in literals("tests/it/check/files.rs", "tests/it/check/types.rs"):
        yield from (mode + text for mode in (b"c", b"l", b"j", b" "))
        yield b'p{"a": [%s]}' % text
    for text in literals("src/check/source/rows/number.rs", "src/check/source/rows/form.rs"):
        yield from (b"n" + text, b"t1|%s|2|x" % text)


def reports() -> Iterator[bytes]:
    yield from examples(b"yaml")
    yield from literals("src/suite/runner/tests.rs")
    yield b'"start"{"passed":{"path":"a.js","titles":["a 1"],"line":1}}\0it("a %i", () => {})'
    events = (b'{"Action":"%s","Package":"m","Test":"TestA"}\n' % it for it in (b"run", b"fail"))
    yield b"".join(events) + b"\0package m\nfunc TestA(t *testing.T) {}\n"
    yield (
        b'{"reason":"compiler-artifact","executable":"e","profile":{"test":true},'
        b'"target":{"src_path":"lib.rs","kind":[],"name":"a"}}\n'
        b'{"reason":"build-finished","success":true}\n     Running e\nrunning 1 test\n'
        b"test a ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\0fn a() {}"
    )


# Each target's seeds, and the files whose strings make its dictionary.
TARGETS: dict[Callable[[], Iterator[bytes]], list[str]] = {
    json: ["src/entry/json/*.rs"],
    entry: ["src/entry/*.rs"],
    pack: ["src/repo/fuzzing.rs"],
    registry: [
        "src/yaml/*.rs",
        "src/check/registry/*.rs",
        "src/check/source/*.rs",
        "src/check/source/secrets/*.rs",
    ],
    spec: ["src/guard/spec/**/*.rs"],
    finders: ["src/syntax/**/*.rs"],
    reports: ["src/suite/config.rs", "src/suite/runner/*.rs"],
    trust: ["src/chain/**/*.rs"],
    policy: ["src/chain/proof/policy.rs"],
    reply: ["src/chain/proof/note.rs"],
    rows: ["src/check/source/csv/*.rs", "src/check/source/rows/*.rs"],
}

for seeds, sources in TARGETS.items():
    corpus = CORPUS / seeds.__name__
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds():
        (corpus / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    words = sorted({word for word in literals(*sources) if 0 < len(word) <= 24})
    lines = ['"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in words]
    corpus.with_suffix(".dict").write_text("".join(lines))
