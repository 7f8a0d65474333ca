//! The history as one HTML page that needs nothing else.
//!
//! Each section has a limit, and says what that made it leave out.

mod axis;
mod banner;
mod chart;
mod difference;
mod entries;
mod guards;
mod literals;
mod objects;
mod suites;
mod text;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::Outcome;
use crate::status::Overview;
use crate::status::words::minute;

/// The page that `report` writes. Of a chain that does not verify, it shows only that.
pub fn render(overview: &Overview) -> String {
    // A browser hashes them after it has dropped the carriage returns of a checkout.
    let style = include_str!("style.css").replace('\r', "");
    let script = include_str!("filter.js").replace('\r', "");
    let policy = format!(
        "default-src 'none'; style-src {}; script-src {}; img-src data:; base-uri 'none'; form-action 'none'",
        hash_source(&style),
        hash_source(&script)
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Ledger report: " (banner::headline(overview)) }
                // Without one, a browser asks the server for an icon.
                link rel="icon" href="data:,";
                style { (PreEscaped(style)) }
            }
            body {
                (body(overview))
                script { (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}

fn body(overview: &Overview) -> Markup {
    let is_read = overview.verification.chain.ok;
    html! {
        header {
            h1 { span.brand { "git meta" } " Ledger report" }
            p.quiet { "Written " (minute(overview.now)) ". All times are UTC." }
        }
        main {
            (banner::section(overview))
            @if is_read {
                (suites::section(overview))
                @if guards::worst(overview) > objects::worst(overview).max(Some(Outcome::Holds)) {
                    (guards::section(overview)) (objects::section(overview))
                } @else {
                    (objects::section(overview)) (guards::section(overview))
                }
                (literals::section(overview))
                (entries::section(overview))
            }
        }
        footer.quiet {
            "This page is a picture of one moment, and proves nothing by itself. To check it, run "
            code { "git meta verify" } " in a clone."
        }
    }
}

fn hash_source(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}
