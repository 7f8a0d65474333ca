//! The same rows in SQLite, CSV and JSON. The interop tests add PostgreSQL.

use serde_json::{Value, json};

use super::{check, declare, source};
use crate::sandbox::Dir;

#[derive(Clone)]
pub struct Item {
    id: i64,
    title: Option<String>,
    price: Option<f64>,
}

/// Writes the items under a name, and gives the source that reads them.
pub type Store<'a> = (&'a str, &'a dyn Fn(&Dir, &[Item]) -> Value);

fn items(count: i64) -> Vec<Item> {
    let pieces = [
        "plain",
        "Zoë",
        "e\u{301}",
        "日本語",
        "👩‍🔬",
        "\"",
        "'",
        ",",
        ";",
        "\n",
        "\r\n",
        "\t",
        " ",
        "\\",
        "NULL",
        "\\N",
        "1.10",
        "007",
        "true",
        "{}",
        "2024-01-02 03:04:05",
    ];
    let mut random = fastrand::Rng::with_seed(8);
    let item = |id| {
        let title = (0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]);
        let title: String = title.collect();
        let price = match random.u8(..4) {
            0 => f64::from(random.i32(..)),
            1 => f64::from(random.i32(..)) / 100.0,
            2 => random.f64() * 10f64.powi(random.i32(-30..30)),
            _ => f64::from_bits(random.u64(..0x7ff << 52)),
        };
        Item {
            id,
            title: (id % 11 != 0).then_some(title),
            price: (id % 13 != 0).then_some(price),
        }
    };
    (1..=count).map(item).collect()
}

pub fn sqlite(dir: &Dir, items: &[Item]) -> Value {
    let database = rusqlite::Connection::open(dir.path.join("items.db")).unwrap();
    let create = "BEGIN; DROP TABLE IF EXISTS items; CREATE TABLE items (title, id, price REAL)";
    database.execute_batch(create).unwrap();
    let mut insert = database
        .prepare("INSERT INTO items VALUES (?, ?, ?)")
        .unwrap();
    for Item { id, title, price } in items {
        insert.execute((title, id, price)).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
    source(
        "sqlite",
        "sqlite",
        json!({"path": "items.db", "table": "items"}),
    )
}

pub fn csv_text(items: &[Item]) -> String {
    let line = |Item { id, title, price }: &Item| {
        let title = title
            .as_ref()
            .map(|it| format!("\"{}\"", it.replace('"', "\"\"")));
        let price = price.map(|price| format!("{price:?}")).unwrap_or_default();
        format!("{id},{price},{}\n", title.unwrap_or_default())
    };
    format!(
        "ID,Price,Title\n{}",
        String::from_iter(items.iter().map(line))
    )
}

pub fn csv(dir: &Dir, items: &[Item]) -> Value {
    dir.write("items.csv", csv_text(items));
    source("csv", "csv", json!({"path": "items.csv"}))
}

pub fn json(dir: &Dir, items: &[Item]) -> Value {
    let record = |it: &Item| json!({"id": it.id, "title": it.title, "price": it.price});
    let records = Value::from_iter(items.iter().rev().map(record));
    dir.write("items.json", records.to_string());
    source("json", "json", json!({"path": "items.json"}))
}

/// The stores agree, and each in turn is caught with a changed, a missing and a doubled row.
pub fn agree_until_one_is_altered(stores: &[Store], count: i64) {
    let (dir, items) = (Dir::repo(), items(count));
    let sources: Vec<_> = stores
        .iter()
        .map(|(_, store)| store(&dir, &items))
        .collect();
    declare(&dir, json!({}), &sources);
    let report = check(&dir, &[]).ok().json();
    assert_eq!(report["sources"][0]["fingerprint"]["record_count"], count);

    let mut altered = items.clone();
    altered[6].price = altered[6].price.map(f64::next_up);
    altered.push(items[299].clone());
    altered.remove(41);
    for (name, store) in stores {
        store(&dir, &altered);
        let found = &check(&dir, &["--detail"]).exits(1).json()["divergence"];
        assert_eq!(found["changed"], json!([7, 300]), "{name}");
        let [changed, doubled] = [0, 1].map(|index| &found["changes"][index]);
        assert_eq!(
            changed["columns"].to_string().to_lowercase(),
            r#"["price"]"#
        );
        assert_eq!(doubled["columns"], json!([]));
        for (other, _) in stores {
            let (only, rows) = if other == name {
                (json!([]), 2)
            } else {
                (json!([42]), 1)
            };
            assert_eq!(found["only_in"][other], only, "{name}");
            assert_eq!(doubled["rows"][other], rows, "{name}");
        }
        store(&dir, &items);
    }
}

#[test]
fn typed_stores_agree_until_one_is_altered() {
    agree_until_one_is_altered(&[("sqlite", &sqlite), ("json", &json)], 500);
}

#[test]
fn a_csv_file_agrees_with_them_until_one_is_altered() {
    agree_until_one_is_altered(&[("sqlite", &sqlite), ("json", &json), ("csv", &csv)], 500);
}
