//! The page of `report`, in a real browser.

use std::path::Path;

use serde_json::json;

use crate::sandbox::Run;
use crate::status::hostile;

#[test]
#[ignore = "interop: needs Chromium and Playwright"]
fn the_page_filters_fits_a_phone_and_neither_complains_nor_asks_for_anything() {
    let (dir, tools) = (hostile(), super::tools());
    dir.meta(&["report", "-o", "page.html"]).ok();
    let build = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/page/build");
    Run::of(
        dir.command(build)
            .arg(".")
            .env("GIT_META_TEST_TOOLS", &tools),
    )
    .ok();

    let mut visit = dir.command("node");
    visit
        .arg("visit.mjs")
        .arg(tools.join("chromium/bin/chromium"));
    // The screenshots stay, for whoever changes the page.
    let visits = Run::of(visit.args(["page.html", "NEEDLE onerror", env!("CARGO_TARGET_TMPDIR")]));
    let visits = visits.ok().json();
    for seen in ["light", "dark", "phone"].map(|name| &visits[name]) {
        assert_eq!(seen["complaints"], json!([]));
        assert_eq!(seen["requests"], json!([]));
        assert_eq!(seen["overflows"], false);
        assert_eq!(seen["activeElements"], 1, "only the page's own script");
        assert_eq!(seen["all"], 9);
        assert_eq!(seen["announced"], "1 of 9 shown");
        assert_eq!(seen["byKind"], 1);
        let found = seen["byWords"].as_array().unwrap();
        assert_eq!(found.len(), 1);
        let text = found[0].as_str().unwrap();
        assert!(
            text.contains(r"</script><img src=x onerror=alert(1)>\u001b[2J\u202e"),
            "{text}"
        );
    }
    assert_ne!(visits["light"]["background"], visits["dark"]["background"]);
}
