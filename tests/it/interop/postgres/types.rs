//! Each type against other stores, another server, and the table's own exports.

use serde_json::json;

use super::Server;
use crate::check::{check, database, declare, source, with};
use crate::sandbox::Dir;

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn the_common_types_agree_with_sqlite_and_with_the_servers_own_exports() {
    let (server, dir) = (Server::start(), Dir::repo());
    server.sql(
        r#"CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN amount AS numeric(12, 2);
        CREATE SCHEMA shop; ALTER DATABASE postgres SET TimeZone = 'Asia/Kolkata';
        CREATE VIEW shop."All Types" AS SELECT 9007199254740993 AS id, 7::int2 AS small,
          true AS yes, 0.1::real AS narrow, 471220.625::real AS tie, 'ab'::char(3) AS padded,
          1e23::float8 AS wide, 19.90::amount AS price,
          '\x00ff'::bytea AS raw, '2024-01-02 03:04:05.25+00'::timestamptz AS at,
          '9999-12-31 23:59:59'::timestamp AS never, '2024-01-02'::date AS day,
          '03:04:05'::time AS clock, '{"b": 1.0, "a": "é"}'::jsonb AS doc, 'calm'::mood AS mood,
          'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid AS "we""ird", NULL::int AS absent"#,
    );
    let copy = r#"CREATE TABLE theories AS SELECT 9007199254740993 AS id, 7 AS small, 1 AS yes,
        0.1 AS narrow, 471220.62 AS tie, 'ab ' AS padded,
        1e23 AS wide, 19.9 AS price, x'00ff' AS raw, '2024-01-02 03:04:05.250' AS at,
        '9999-12-31T23:59:59Z' AS never, '2024-01-02' AS day, '03:04:05' AS clock,
        '{"a":"\u00e9","b":1}' AS doc, 'calm' AS mood,
        'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' AS "we""ird", NULL AS absent"#;
    let view = r#"shop."All Types""#;
    dir.write(
        "a.json",
        server.sql(&format!("SELECT json_agg(t) FROM {view} t")),
    );
    dir.write(
        "a.csv",
        server.sql(&format!("COPY (TABLE {view}) TO STDOUT CSV HEADER")),
    );
    let sources = [
        server.source(view),
        database(&dir, "sqlite", copy),
        source("json", "json", json!({"path": "a.json"})),
        source("csv", "csv", json!({"path": "a.csv"})),
    ];
    for some in [&sources[..3], &sources] {
        declare(&dir, json!({}), some);
        check(&dir, &["--detail"]).ok();
    }

    server.sql(
        "CREATE VIEW more AS SELECT 1 AS id, ARRAY[1, 2] AS list, '\"a\"'::jsonb AS word,
         1.00000000000000000001 AS x",
    );
    declare(
        &dir,
        json!({}),
        &[server.source("more"), sources[2].clone()],
    );
    for (last, code) in [(1, 0), (2, 1)] {
        dir.write(
            "a.json",
            format!(r#"{{"id":1,"list":[1,2],"word":"a","x":1.0000000000000000000{last}}}"#),
        );
        check(&dir, &[]).exits(code);
    }
    dir.write(
        "a.csv",
        server.sql("COPY (TABLE more) TO STDOUT CSV HEADER"),
    );
    declare(
        &dir,
        json!({}),
        &[server.source("more"), sources[3].clone()],
    );
    check(&dir, &[]).ok();

    let mut twin = with(
        server.source("public.MORE"),
        "url",
        server.url().replace("127.0.0.1", "localhost"),
    );
    twin["name"] = "twin".into();
    declare(&dir, json!({}), &[server.source("more"), twin]);
    check(&dir, &[]).exits(3).says("the very same data");
}

/// A type, and two values of it that differ.
const TYPES: &str = r#"
    bool | t | f
    int2 | 1 | 2
    int4 | 1 | 2
    int8 | 9007199254740993 | 9007199254740992
    float4 | 0.1 | 1e30
    float8 | 0.1 | 1e-300
    numeric | 1.50 | 1.500000000000000000001
    money | 1234.5 | 1234.51
    text | a | A
    varchar(9) | 007 | 7
    char(3) | a | b
    "char" | a | b
    name | a | b
    bytea | \x00 | \x0000
    uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12
    json | {"a": 1} | {"a": 2}
    jsonb | {"a": 1} | [1]
    jsonpath | $.a | $.b
    xml | <?xml version="1.0"?><a>1</a> | <a>2</a>
    date | 0044-03-15 BC | infinity
    time(3) | 03:04:05.120 | 24:00
    timetz | 03:04:05+02 | 03:04:05+03
    timestamp(3) | 2024-01-02 03:04:05.120 | -infinity
    timestamp | 0044-03-15 12:00 BC | 12024-01-02 03:04
    timestamptz | 2024-01-02 03:04:05.5+00 | 12024-01-02 03:04+00
    interval | 1 year 2 days 03:00:00.5 | -2 hours
    inet | 10.0.0.1 | 10.0.0.1/8
    cidr | 10.0.0.0/8 | ::1
    macaddr | 08:00:2b:01:02:03 | 08:00:2b:01:02:04
    macaddr8 | 08:00:2b:01:02:03:04:05 | 08:00:2b:01:02:03:04:06
    bit(3) | 101 | 001
    varbit | 01 | 1
    point | (1.5,2) | (1.5,2.0000001)
    line | {1,2,3} | {1,2,4}
    lseg | [(0,0),(1,1)] | [(0,0),(1,2)]
    box | (1,1),(0,0) | (2,2),(1,1)
    path | [(0,0),(1,1)] | ((0,0),(1,1))
    polygon | ((0,0),(1,1),(1,0)) | ((0,0),(1,2),(1,0))
    circle | <(0,0),1> | <(0,1),1>
    int4range | [1,3) | empty
    int8range | [1,3) | [1,)
    numrange | [1.50,2] | [1.50,2)
    daterange | [2024-01-02,2024-01-05) | [2024-01-02,)
    tsrange | [2024-01-02,2024-01-05) | [2024-01-02,)
    tstzrange | [2024-01-02 00:00+00,) | [2024-01-02 00:00+01,)
    int4multirange | {[1,3),[5,7)} | {}
    tstzmultirange | {[2024-01-02 00:00+00,)} | {}
    tsvector | a:1 b:2 | a:1 b:3
    tsquery | a & b | a & !b
    oid | 1 | 2
    regclass | pg_class | pg_type
    regtype | int4 | int8
    xid | 1 | 2
    xid8 | 1 | 2
    tid | (0,1) | (0,2)
    pg_lsn | 0/1 | 0/2
    pg_snapshot | 10:20:11 | 10:20:12
    int2vector | 1 2 | 1 3
    aclitem | postgres=r/postgres | postgres=w/postgres
    mood | calm | cross
    span | 1 day | 2 days
    pair | (1,"a b",2024-01-02 00:00+00) | (,,)
    floats | [1.5,2) | [1.5,3)"#;

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn every_type_and_its_array_agree_with_a_copy_and_with_exports_until_a_value_changes() {
    let ([server, copy], dir) = ([Server::start(), Server::start()], Dir::repo());
    let (mut names, mut rows) = (Vec::new(), [Vec::new(), Vec::new(), Vec::new()]);
    for (index, line) in TYPES.trim().lines().enumerate() {
        let [kind, a, b] = Vec::from_iter(line.trim().split(" | "))[..] else {
            panic!("{line}");
        };
        let [a, b] = [a, b].map(|value| format!("'{value}'::{kind}"));
        names.extend([format!("one_{index:02}"), format!("many_{index:02}")]);
        rows[0].extend([a.clone(), format!("ARRAY[{a}]")]);
        rows[1].extend([b.clone(), format!("ARRAY[{b}, {a}]")]);
        rows[2].extend(["NULL".to_owned(), "NULL".to_owned()]);
    }
    let [a, b, nulls] = rows.map(|row| row.join(", "));
    let create = format!(
        "CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE DOMAIN span AS interval;
         CREATE TYPE pair AS (n int, s text, at timestamptz);
         CREATE TYPE floats AS RANGE (subtype = float8);
         CREATE TABLE t (id, {}) AS VALUES (1, {a}), (2, {b}), (3, {nulls})",
        names.join(", ")
    );
    server.sql(&create);
    copy.sql(&create);
    server.sql(
        "ALTER DATABASE postgres SET TimeZone = 'Asia/Kolkata';
         ALTER DATABASE postgres SET IntervalStyle = iso_8601",
    );
    dir.write("t.csv", server.sql(r"\copy t TO STDOUT CSV HEADER"));
    dir.write("t.json", server.sql("SELECT json_agg(t) FROM t"));
    dir.write("t.jsonl", server.sql("SELECT row_to_json(t) FROM t"));
    let others = [
        source("copy", "postgres", json!({"url": copy.url(), "table": "t"})),
        source("csv", "csv", json!({"path": "t.csv"})),
        source("json", "json", json!({"path": "t.json"})),
        source("lines", "json", json!({"path": "t.jsonl"})),
    ];
    let against = |other: &serde_json::Value, columns: &[String]| {
        let pair = [server.source("t"), other.clone()].map(|it| with(it, "columns", columns));
        declare(&dir, json!({}), &pair);
        check(&dir, &["--detail"])
    };
    for other in &others {
        against(other, &names).ok();
    }
    server.sql("UPDATE t SET id = 3 - id WHERE id < 3");
    for other in &others[..3] {
        for name in names.chunks(1) {
            against(other, name).exits(1);
        }
    }
}
