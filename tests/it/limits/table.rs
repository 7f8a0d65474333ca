//! Each limit, as shell commands that are run once for each size `$N`.

pub struct Limit {
    pub name: &'static str,
    pub sizes: &'static [u64],
    pub prepare: &'static str,
    pub run: &'static str,
    /// The exit code, and a part of the message.
    pub refusal: (i32, &'static str),
}

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
/// The size of a sparse file.
const HUGE: u64 = 8 << 30;

const PAST_256_KIB: &[u64] = &[256 * KIB + 1, HUGE];
const TEXT_256_KIB: &str = "longer than the limit of 262144 bytes";

/// A file `f` that is too long for `run`.
const fn long(
    name: &'static str,
    sizes: &'static [u64],
    run: &'static str,
    text: &'static str,
) -> Limit {
    limit(name, sizes, "grow f $N", run, (2, text))
}

const fn limit(
    name: &'static str,
    sizes: &'static [u64],
    prepare: &'static str,
    run: &'static str,
    refusal: (i32, &'static str),
) -> Limit {
    Limit {
        name,
        sizes,
        prepare,
        run,
        refusal,
    }
}

const TEXT_8_MIB: &str = "longer than the limit of 8388608 bytes";
const TEXT_4_MIB: &str = "longer than the limit of 4194304 bytes";
const TEXT_64_KIB: &str = "longer than the limit of 65536 bytes";
const TOO_MANY: &str = "past the limit of 160 MiB in memory";
const PAST_8_MIB: &[u64] = &[8 * MIB + 1, HUGE];
const PAST_4_MIB: &[u64] = &[4 * MIB + 1, HUGE];
const PAST_64_KIB: &[u64] = &[64 * KIB + 1, HUGE];

#[rustfmt::skip]
pub const LIMITS: &[Limit] = &[
    limit("payload", &[MIB - 1, 8 * MIB - 2],
        r#"{ printf '"'; letters $N; printf '"'; } >f"#,
        "meta append note --file f", (2, "past the limit of 1 MiB")),
    limit("payload nesting", &[65, MIB],
        "{ repeat $N [; repeat $N ]; } >f",
        "meta append note --file f", (2, "deeper than the limit of 64")),
    limit("payload of small objects", &[300_000, MIB],
        r#"{ printf [; repeat $N '{"":0},'; echo 0]; } >f"#,
        "meta append note --file f", (2, TOO_MANY)),
    long("payload file", PAST_8_MIB, "meta append note --file f", TEXT_8_MIB),
    long("payload pipe", &[0], "meta append note --file - </dev/zero", TEXT_8_MIB),
    long("batch line", PAST_8_MIB, "meta append --batch f", TEXT_8_MIB),
    long("batch pipe", &[0], "ulimit -f 200000; meta append --batch - </dev/zero", TEXT_8_MIB),
    long("import line", PAST_8_MIB, "meta import f", TEXT_8_MIB),
    long("import pipe", &[0], "ulimit -f 200000; meta import /dev/zero", TEXT_8_MIB),
    long("line of a ledger file", PAST_8_MIB, "meta verify --file f", TEXT_8_MIB),
    limit("violations in a file", &[10_001, 1 << 40], "",
        "yes | head -n $N | meta verify --file -", (1, "the limit of 10000 violations")),
    limit("pushed commit", &[16 * MIB + 1],
        r#"git clone -q --bare . ../server && meta -C ../server hooks install --server &&
        letters $N | git commit-tree -p meta-ledger meta-ledger^{tree} >id"#,
        "git push ../server $(cat id):meta-ledger", (1, "larger than the limit of 16 MiB")),

    long("registry", PAST_4_MIB, "meta check --registry f", TEXT_4_MIB),
    limit("YAML nesting", &[58, 2 * MIB - 1], "{ repeat $N '- '; echo; } >r.yaml",
        "check", (2, "deeper than the limit of 56")),
    limit("YAML punctuation", &[499_999, 2 * MIB - 2], "{ printf [; repeat $N a,; echo ]; } >r.yaml",
        "check", (2, "the limit of 500000 punctuation marks")),
    limit("YAML values", &[MIB / 2], "yes -- '- a' | head -n $N >r.yaml",
        "check", (2, "passes the limit of 16 MiB")),
    limit("YAML aliases", &[18, 50],
        r#"echo 'k0: &a0 x' >r.yaml; i=0
        while [ $i -lt $N ]; do echo "k$((i + 1)): &a$((i + 1)) [*a$i, *a$i]"; i=$((i + 1)); done >>r.yaml"#,
        "check", (2, "passes the limit of 16 MiB")),
    limit("sources of an object", &[65, 10_000],
        r#"{ echo 'objects: {o: {}}'; echo sources:
        seq $N | sed 's/.*/- {name: s&, object: o, kind: csv, config: {path: f}}/'; } >r.yaml"#,
        "check", (2, "at most 64 sources")),
    limit("registry name", &[201, MIB], r#"printf 'objects:\n ? %s\n : {}' $(letters $N) >r.yaml"#,
        "check", (2, "1 to 200 bytes")),
    limit("passwords inside a password", &[100_000],
        r#"source_of nothing "url: $(repeat $N pass=)""#,
        "check", (2, "unknown kind")),

    limit("spec file", PAST_4_MIB, "grow a.guard.yaml $N", "meta guard bind", (2, TEXT_4_MIB)),
    limit("spec file with a byte order mark", &[4 * MIB],
        r#"{ printf '\357\273\277name: a\n#'; letters $N; printf '\nstepOrigin: 1'; } >a.guard.yaml"#,
        "meta guard bind", (2, TEXT_4_MIB)),
    limit("spec file in a commit", &[4 * MIB + 1, 64 * MIB],
        "echo 'name: a' >a.guard.yaml && meta guard bind && grow a.guard.yaml $N &&
        git add . && git commit -qm large",
        "meta verify --rev HEAD", (1, TEXT_4_MIB)),
    limit("spec module's exports", &[17, 60],
        r#"{ echo 'const a0 = 1'; i=0
        while [ $i -lt $N ]; do echo "const a$((i + 1)) = [a$i, a$i]"; i=$((i + 1)); done
        echo "export default {name: 'a', sweepValues: a$N}"; } >a.guard.js"#,
        "meta guard bind", (2, "past the limit of 8 MiB")),
    limit("test file", &[16 * MIB + 1, HUGE], "grow test_a.py $N",
        "meta guard bind test_a.py", (2, "longer than the limit of 16777216 bytes")),
    limit("a title above many tests", &[400_000],
        r#"{ printf 'describe("'; letters $N; printf '", () => {'; repeat 4000 'it("a", () => {});'; echo '})'; } >a.test.js"#,
        "meta guard bind a.test.js", (2, "the limit of 64 MiB")),
    limit("brackets that never close", &[50_000], "repeat $N '(' >a.test.ts",
        "meta guard bind a.test.ts", (2, "a syntax error")),
    limit("code nesting", &[501, 50_000], "{ repeat $N [; repeat $N ]; } >a.test.js",
        "meta guard bind a.test.js", (2, "deeper than the limit of 500")),
    limit("operators in code", &[50_000], "{ repeat $N -; printf 1; } >test_a.py",
        "meta guard bind test_a.py", (2, "deeper than the limit of 500")),
    limit("ambiguous code", &[MIB / 2], "repeat $N 'a<' >a.test.ts",
        "meta guard bind a.test.ts", (2, "the limit of 300 times its size")),
    limit("broken code", &[MIB / 4], "repeat $N ')a{.' >a.test.ts",
        "meta guard bind a.test.ts", (2, "a syntax error")),
    limit("Rust brackets", &[201, 2 * MIB - 9], "{ printf test; repeat $N [; repeat $N ]; } >a.rs",
        "meta guard bind a.rs", (2, "deeper than the limit of 200")),
    limit("Rust tokens", &[3_000_000, 16 * MIB - 20], "{ printf '#[test] fn a() {'; repeat $N -; printf '1}'; } >a.rs",
        "meta guard bind a.rs", (2, "the limit of 3000000 tokens")),
    limit("sweep values", &[1001, 20_000],
        r#"echo "{name: a, run: [echo], invariantKind: equals-sweep, sweepVariable: V, sweepValues: [$(repeat $N 1,)]}" >a.guard.yaml &&
        meta guard bind"#,
        "meta guard run", (3, "1 to 1000 values")),
    limit("a guard's value", &[64 * KIB + 1, 16 * MIB],
        "letters $N >f; echo '{name: a, run: [cat, f], invariantKind: equals, invariantExpected: 1}' >a.guard.yaml &&
        meta guard bind",
        "meta guard run", (3, "more than 64 KiB")),

    limit("a command's reply", &[16 * MIB + 1, HUGE],
        "grow f $N; source_of command 'command: cat, args: [f]'",
        "check", (3, "printed more than 16 MiB")),
    limit("a command's reply of small objects", &[300_000, 2 * MIB],
        r#"{ printf [; repeat $N '{"":0},'; echo 0]; } >f; source_of command 'command: cat, args: [f]'"#,
        "check", (3, TOO_MANY)),
    limit("a server's reply", &[16 * MIB + 1, HUGE],
        "grow f $N; source_of mcp_stdio 'command: cat, args: [f]'",
        "check", (3, "sent more than 16 MiB")),
    limit("a server's reply of small objects", &[300_000, 2 * MIB],
        r#"{ printf '{"a":['; repeat $N '{"":0},'; echo '0]}'; } >f; source_of mcp_stdio 'command: cat, args: [f]'"#,
        "check", (3, TOO_MANY)),
    limit("CSV row", &[16 * MIB + 9, HUGE], "echo id,body >f; grow f $N; source_of csv 'path: f'",
        "check", (3, "longer than the limit of 16 MiB")),
    limit("CSV columns", &[4096, 8 * MIB], "{ echo id; repeat $N ,; } >f; source_of csv 'path: f'",
        "check", (3, "more columns than the limit of 4096")),
    limit("JSON record", &[17 * MIB, 40 * MIB],
        r#"{ printf '{"id":"'; letters $N; } >f; source_of json 'path: f'"#,
        "check", (3, "longer than the limit of 16 MiB")),
    limit("JSON key above the records", &[17 * MIB],
        r#"{ printf '{"'; letters $N; } >f; source_of json 'path: f, records: /a'"#,
        "check", (3, "longer than the limit of 16 MiB")),
    limit("nesting in a JSON record", &[66, 20_000],
        r#"{ printf '{"id":'; repeat $N [; repeat $N ]; echo }; } >f; source_of json 'path: f'"#,
        "check", (3, "more than 64 levels")),
    limit("category names", &[5, 9],
        r#"{ echo id,c; for i in $(seq $N); do echo $i,$i$(letters 900000); done; } >f
        source_of csv 'path: f, category_column: c'"#,
        "check", (3, "too many different values")),

    limit("MCP request", &[8 * MIB + 1, 128 * MIB], "grow f $N",
        "meta mcp <f", (0, "past the limit of 8 MiB")),
    limit("MCP request of small objects", &[MIB],
        r#"{ printf '{"id":1,"method":"ping","params":['; repeat $N '{"":0},'; echo '0]}'; } >f"#,
        "meta mcp <f", (0, TOO_MANY)),
    long("public key", PAST_64_KIB, "meta signer add me f", TEXT_64_KIB),
    long("private key", PAST_64_KIB, "meta checkpoint --key f", TEXT_64_KIB),
    long("checkpoint", PAST_256_KIB, "meta verify --checkpoint f", TEXT_256_KIB),
    long("policy", PAST_256_KIB, "meta witness --policy f", TEXT_256_KIB),
    limit("committed policy", PAST_256_KIB, "mkdir config && grow config/ledger.policy $N", "meta status", (3, TEXT_256_KIB)),
    limit("suites", &[MIB + 1, HUGE], "mkdir config && grow config/suites.yaml $N", "meta test", (2, "limit of 1048576 bytes")),
    limit("suites in a pipe", &[0], "mkdir config && mkfifo config/suites.yaml", "meta test", (2, "not a regular file")),
    limit("an agent's settings", &[MIB + 1, HUGE], "mkdir .claude && grow .claude/settings.json $N",
        "meta setup --agent claude --dry-run", (2, "limit of 1048576 bytes")),
    limit("a manifest", &[MIB + 1], "grow package.json $N && echo 'test(\"a\", () => {})' >a.test.js",
        "meta setup --dry-run", (0, "package.json is over 1 MiB")),
    limit("an agent's input", &[0], "true", "meta hooks agent-stop --agent claude </dev/zero", (0, "past the limit")),
    limit("committed checkpoint", &[256 * KIB],
        r#"mkdir config && { printf '\357\273\277'; meta checkpoint; yes '' | head -n $N; } >config/ledger.checkpoint &&
        git add . && git commit -qm large"#,
        "meta verify --rev HEAD", (3, TEXT_256_KIB)),
    long("proof", &[2 * MIB + 1, HUGE], "meta verify-proof f", "longer than the limit of 2097152 bytes"),
    limit("hashes in a proof", &[65, 40_000],
        r#"{ printf 'c2sp.org/tlog-proof@v1\nextra \nindex 0\n'; yes $(repeat 43 A)= | head -n $N; } >f"#,
        "meta verify-proof f", (2, "too many hashes")),
];
