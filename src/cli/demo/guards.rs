//! The scene in which a test is bound, and then weakened.

use anyhow::Result;

use super::stage::Stage;

const FILE: &str = "tests/test_refunds.py";
const NAME: &str = "tests/test_refunds.py::test_refund_is_paid_once";
const TEST: &str = "\
from shop import Order


def test_refund_is_paid_once() -> None:
    order = Order(total=40)
    order.refund()
    order.refund()
    assert order.refunded == 40
";

pub fn weaken_a_test(stage: &mut Stage) -> Result<()> {
    stage.write(FILE, TEST)?;
    stage.quietly(&["add", FILE])?;
    stage.quietly(&["commit", "--quiet", "-m", "Test that a refund is paid once"])?;
    stage.say("The shop once paid a refund twice, and now has a test for that. Bind it.");
    stage.show(&["meta", "guard", "bind", FILE], 0, &["1 new binding"])?;

    stage.say("Someone in a hurry loosens the assertion. verify names the test, and the change.");
    stage.write(FILE, &TEST.replace("== 40", ">= 40"))?;
    let findings = ["DRIFTED", NAME, "== 40", ">= 40", "verdict: FAIL"];
    stage.show(&["meta", "verify"], 1, &findings)?;

    stage.say("Put the test back.");
    stage.show(&["checkout", "--quiet", "--", FILE], 0, &[])?;
    stage.show(&["meta", "verify"], 0, &["1 intact", "verdict: PASS"])?;
    Ok(())
}
