//! Random tables in two or three stores agree until one cell changes, and none of
//! their text reaches the ledger.

use fastrand::Rng;

use super::*;

/// Files, and programs that print them.
pub const STORES: [&str; 9] = [
    "csv",
    "json",
    "sqlite",
    "parquet",
    "xlsx",
    "gzip",
    "parts",
    "prints-csv",
    "prints-json",
];
const UNTYPED: [&str; 5] = ["csv", "xlsx", "gzip", "parts", "prints-csv"];

/// In every generated word, so that a leak can be searched for.
const MARK: &str = "zq";
const NAMES: [&str; 6] = ["body", "updated_at", "Amount", "state", "note", "v"];
/// Pairs of texts that a reader with no types could take for one value.
const TWINS: [[&str; 2]; 6] = [
    ["1.50", "1.5"],
    ["007", "7"],
    ["12E3", "12000"],
    ["true", "TRUE"],
    ["-0", "0"],
    ["[1, 2]", "[1,2]"],
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Real,
    Text,
}

#[derive(Clone)]
struct Table {
    /// The key comes first.
    columns: Vec<(&'static str, Kind)>,
    rows: Vec<Vec<Value>>,
}

fn value(kind: Kind, random: &mut Rng) -> Value {
    let word = format!("{MARK}{}", random.u32(..));
    match (kind, random.u8(..8)) {
        (_, 0) => Value::Null,
        (Kind::Integer, _) => random.i64(-99..i64::MAX).into(),
        (Kind::Real, _) => (f64::from(random.i32(..)) / 100.0).into(),
        (Kind::Text, 1..4) => random.choice(TWINS).unwrap()[random.usize(..2)].into(),
        (Kind::Text, 4) => "ID".into(),
        (Kind::Text, 5) => format!("{word}, \"é\"\n;").into(),
        (Kind::Text, _) => word.into(),
    }
}

fn table(random: &mut Rng) -> Table {
    let mut names = NAMES;
    random.shuffle(&mut names);
    let text_ids = random.bool();
    let mut columns = vec![("id", if text_ids { Kind::Text } else { Kind::Integer })];
    if random.bool() {
        columns.push(("part", Kind::Integer));
    }
    let keys = columns.len();
    for name in &names[..random.usize(1..=names.len())] {
        let kind = random.choice([Kind::Integer, Kind::Real, Kind::Text, Kind::Text]);
        columns.push((name, kind.unwrap()));
    }
    let rows = (0..random.usize(1..12)).map(|number| {
        let (part, number) = (json!(number % keys), number / keys);
        let id = match text_ids {
            true => json!(format!("{MARK}-{number}")),
            false => json!(number),
        };
        let content = columns[keys..].iter().map(|column| value(column.1, random));
        [id, part].into_iter().take(keys).chain(content).collect()
    });
    Table {
        rows: rows.collect(),
        columns,
    }
}

/// With `typed`, some store knows its text from its numbers, so a respelling is a change.
fn change_one_cell(table: &mut Table, typed: bool, random: &mut Rng) -> &'static str {
    let (row, column) = (
        random.usize(..table.rows.len()),
        random.usize(..table.columns.len()),
    );
    let cell = &mut table.rows[row][column];
    let twins_of = |cell: &Value| TWINS.into_iter().find(|it| it.iter().any(|it| cell == it));
    let before = cell.clone();
    match twins_of(&before) {
        Some(twins) if typed => *cell = twins[usize::from(before == twins[0])].into(),
        twins => {
            while *cell == before || twins.is_some() && twins_of(cell) == twins {
                *cell = value(table.columns[column].1, random);
            }
        }
    }
    table.columns[column].0
}

/// Takes a source's name, its kind of server, and the SQL that makes the table `name`.
type Server<'a> = &'a dyn Fn(&str, &str, &str) -> Value;

fn write(
    dir: &Dir,
    (name, store): (&str, &str),
    table: &Table,
    server: Server,
    random: &mut Rng,
) -> Value {
    let (file, mut rows) = (format!("{name}.{store}"), table.rows.clone());
    random.shuffle(&mut rows);
    let names = || table.columns.iter().map(|column| column.0);
    let literal = |cell: &Value, quote: char, null: &str| match cell {
        Value::Null => null.to_owned(),
        Value::String(text) => {
            format!(
                "{quote}{}{quote}",
                text.replace(quote, &format!("{quote}{quote}"))
            )
        }
        number => number.to_string(),
    };
    let line = |row: &Vec<Value>, quote, null| {
        Vec::from_iter(row.iter().map(|cell| literal(cell, quote, null))).join(",")
    };
    let csv = |rows: &[Vec<Value>]| {
        let lines = rows.iter().map(|row| line(row, '"', "") + "\n");
        Vec::from_iter(names()).join(",") + "\n" + &String::from_iter(lines)
    };
    let records = rows
        .iter()
        .map(|row| Value::from_iter(names().zip(row.clone())));
    let records = Value::from_iter(records);
    match store {
        "csv" | "prints-csv" => dir.write(&file, csv(&rows)),
        "json" | "prints-json" => dir.write(&file, records.to_string()),
        "gzip" => dir.write(&file, formats::gzip(csv(&rows).as_bytes())),
        "parts" => {
            let (first, rest) = rows.split_at(random.usize(..rows.len()));
            dir.write(&format!("{file}/1.csv"), csv(first));
            dir.write(&format!("{file}/2.csv"), csv(rest));
            return source(name, "csv", json!({"path": format!("{file}/*.csv")}));
        }
        "parquet" => dir.write(&file, formats::parquet(&records)),
        "xlsx" => {
            rows.insert(0, names().map(Value::from).collect());
            dir.write(&file, formats::xlsx(&json!(rows)));
        }
        _ => {
            let declared = table.columns.iter().map(|(name, kind)| {
                format!(
                    "{name} {}",
                    ["BIGINT", "DOUBLE PRECISION", "TEXT"][*kind as usize]
                )
            });
            let values = rows
                .iter()
                .map(|row| format!("({})", line(row, '\'', "NULL")));
            let sql = format!(
                "DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({}); INSERT INTO {name} VALUES {}",
                Vec::from_iter(declared).join(", "),
                Vec::from_iter(values).join(", ")
            );
            return match store {
                "sqlite" => with(database(dir, name, &sql), "table", name),
                _ => server(name, store, &sql),
            };
        }
    }
    match store.strip_prefix("prints-") {
        Some(rows) => source(
            name,
            "command",
            json!({"command": "cat", "args": [file], "rows": rows}),
        ),
        None => source(name, &store.replace("gzip", "csv"), json!({"path": file})),
    }
}

/// `also` sees each report, while the sources are as they were for it.
pub fn rounds(count: usize, kinds: &[&str], server: Server, also: &dyn Fn(&Dir, &Value)) {
    let (dir, random) = (Dir::ledger(), &mut Rng::with_seed(13));
    for round in 0..count {
        let mut table = table(random);
        let stores = ["a", "b", "c"].map(|name| (name, *random.choice(kinds).unwrap()));
        let stores = &stores[..random.usize(2..=3)];
        let sources = stores
            .iter()
            .map(|it| write(&dir, *it, &table, server, random));
        let key = table.columns.iter().map(|it| it.0);
        let key = Vec::from_iter(key.filter(|it| !NAMES.contains(it)));
        declare(&dir, json!({"identity_key": key}), &Vec::from_iter(sources));
        let unchanged = dir.meta(&["check", "--json"]);
        assert_eq!(
            unchanged.code,
            Some(0),
            "round {round} {stores:?}\n{unchanged}"
        );
        also(&dir, &unchanged.json());

        let typed = stores.iter().any(|it| !UNTYPED.contains(&it.1));
        let column = change_one_cell(&mut table, typed, random);
        let altered = *random.choice(stores).unwrap();
        write(&dir, altered, &table, server, random);
        let changed = dir.meta(&["check", "--detail", "--json"]);
        assert_eq!(changed.code, Some(1), "round {round} {stores:?}\n{changed}");
        let named = changed.json()["divergence"]["columns"].to_string();
        let is_named = named.eq_ignore_ascii_case(&json!([column]).to_string());
        assert!(
            is_named || key.contains(&column),
            "round {round}: {column}\n{changed}"
        );
        also(&dir, &changed.json());
    }
    let ledger = dir.meta(&["export"]).ok().never_says(MARK);
    assert_eq!(ledger.stdout.lines().count(), 2 * count + 1);
}

#[test]
#[ignore = "slow"]
fn one_changed_cell_is_always_found_and_no_text_is_recorded() {
    rounds(
        150,
        &STORES,
        &|_, kind, _| panic!("{kind} is no file"),
        &|_, _| (),
    );
}
