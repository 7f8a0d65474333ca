//! Random tables in two or three stores agree until one cell changes, and none of
//! their text reaches the ledger.

use fastrand::Rng;

use super::*;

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
    /// The id comes first.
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
    for name in &names[..random.usize(1..=names.len())] {
        let kind = random.choice([Kind::Integer, Kind::Real, Kind::Text, Kind::Text]);
        columns.push((name, kind.unwrap()));
    }
    let rows = (0..random.usize(1..12)).map(|number| {
        let id = match text_ids {
            true => json!(format!("{MARK}-{number}")),
            false => json!(number),
        };
        let content = columns[1..].iter().map(|column| value(column.1, random));
        [id].into_iter().chain(content).collect()
    });
    Table {
        rows: rows.collect(),
        columns,
    }
}

/// With `typed`, some store knows its text from its numbers, so a respelling is a change.
fn change_one_cell(table: &mut Table, typed: bool, random: &mut Rng) {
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
}

fn write(dir: &Dir, name: &str, store: &str, table: &Table, random: &mut Rng) -> Value {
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
    match store {
        "csv" => {
            let lines = rows.iter().map(|row| line(row, '"', ""));
            let header = Vec::from_iter(names()).join(",");
            dir.write(
                &file,
                format!("{header}\n{}\n", Vec::from_iter(lines).join("\n")),
            );
        }
        "json" => {
            let records = rows
                .into_iter()
                .map(|row| Value::from_iter(names().zip(row)));
            dir.write(&file, Value::from_iter(records).to_string());
        }
        _ => {
            let declared = table.columns.iter().map(|(name, kind)| {
                format!("{name} {}", ["BIGINT", "REAL", "TEXT"][*kind as usize])
            });
            let values = rows
                .iter()
                .map(|row| format!("({})", line(row, '\'', "NULL")));
            let sql = format!(
                "DROP TABLE IF EXISTS theories; CREATE TABLE theories ({}); INSERT INTO theories VALUES {}",
                Vec::from_iter(declared).join(", "),
                Vec::from_iter(values).join(", ")
            );
            return database(dir, name, &sql);
        }
    }
    source(name, store, json!({"path": file}))
}

#[test]
fn one_changed_cell_is_always_found_and_no_text_is_recorded() {
    let (dir, random) = (Dir::ledger(), &mut Rng::with_seed(13));
    for round in 0..100 {
        let mut table = table(random);
        let stores =
            ["a", "b", "c"].map(|name| (name, random.choice(["csv", "json", "sqlite"]).unwrap()));
        let stores = &stores[..random.usize(2..=3)];
        let sources = stores
            .iter()
            .map(|(name, store)| write(&dir, name, store, &table, random));
        declare(&dir, json!({}), &Vec::from_iter(sources));
        let unchanged = dir.meta(&["check"]);
        assert_eq!(unchanged.code, Some(0), "round {round}\n{unchanged}");

        change_one_cell(&mut table, stores.iter().any(|it| it.1 != "csv"), random);
        let (name, store) = random.choice(stores).unwrap();
        write(&dir, name, store, &table, random);
        let changed = dir.meta(&["check", "--detail"]);
        assert_eq!(changed.code, Some(1), "round {round}\n{changed}");
    }
    let ledger = dir.meta(&["export"]).ok().never_says(MARK);
    assert_eq!(ledger.stdout.lines().count(), 201);
}
